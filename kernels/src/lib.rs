//! All that Fulmar runs per cell, and the two back ends that run it.
//!
//! The physics is written once, over the number types of `real`. Kernels (`stencil`, `algebra`) apply it to fields
//! through the contexts of `launch`. The `cpu` back end runs a kernel in SIMD lanes; the `cuda` back end records it on a
//! `tape`, and prints that as CUDA C. The entry points are not generic, so an edit in a crate that uses them does not
//! recompile the physics.

mod algebra;
mod backend;
pub mod cache;
mod comm;
mod device;
mod equations;
mod error;
mod halo;
mod launch;
mod linear_map;
mod memory;
mod physics;
mod real;
mod stencil;
mod tape;

pub use algebra::{Aggregates, Connectivity, KrylovVector, LineSet, Matrix, ReverseLinks, Workspace};
pub use backend::Message;
pub use backend::cpu::{HugePageAllocator, release_freed_memory};
pub use backend::cuda::{GpuIdentity, GpuOptions, GpuUnavailable, LaunchSettings, Tuner, compile_for_test};
pub use comm::shared_memory::SharedHostMemory;
pub use comm::transport::{Cluster, ExchangePhase, Neighbour, Transport};
pub use device::{Device, LaunchGraph, LinkSpeeds, Slowdown, Speeds};
pub use equations::Equations;
pub use error::{Error, Result};
pub use launch::{MOST_GHOSTS, Part};
pub use linear_map::Direction;
pub use memory::allocation::take_peak_bytes;
pub use memory::transfers::{Copied, Transfers};
pub use physics::boundary::BoundaryKind;
pub use physics::turbulence::{FreeStreamTurbulence, MOST_TURBULENCE_EQUATIONS, Model, ModelProperties};
pub use physics::{
    DEFAULT_N_CRIT, FluxScheme, MACH_CUTOFF, Marching, PerfectGas, Scheme, isentropic_pressure_ratio, sutherland,
};
pub use stencil::{
    BoundaryFace, BoundaryGroup, CellGeometry, CellSampler, CellVector, Change, DeviceGrid, ExplicitFlow, FaceGeometry,
    FlowField, Interfaces, Linearisation, LoadFace, MeshDerivatives, MeshTables, Norms, Rotated, RungeKuttaStage,
    Snapshot, Statistics, StepOrigin, StepSize, Totals, WallGroup, WallLoad, WallTotals,
};
