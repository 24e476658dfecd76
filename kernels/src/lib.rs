//! All that Fulmar runs per cell, and the two back ends that run it.
//!
//! The physics is written once, over the number types of `real`. Kernels (`stencil`, `algebra`) apply it to fields
//! through the contexts of `launch`. The `cpu` back end runs a kernel in SIMD lanes; the `cuda` back end records it on a
//! `tape`, and prints that as CUDA C. The entry points are not generic, so an edit in a crate that uses them does not
//! recompile the physics.

mod algebra;
mod allocation;
pub mod cache;
mod cpu;
mod cuda;
mod device;
mod dispatch;
mod domain;
mod equations;
mod halo;
mod launch;
mod mailbox;
mod memory;
mod physics;
mod probe;
mod real;
mod shared_memory;
mod stencil;
mod store;
mod tape;
mod traffic;
mod transport;

pub use algebra::{Aggregates, Connectivity, KrylovVector, LineSet, Matrix, Workspace};
pub use allocation::take_peak_bytes;
pub use cpu::{HugePageAllocator, release_freed_memory};
pub use cuda::{GpuIdentity, GpuUnavailable, compile_for_test};
pub use device::{Device, Error, LaunchGraph, Result, Slowdown};
pub use domain::{MOST_GHOSTS, Part};
pub use equations::{Equations, FluxScheme, Marching, Scheme, Sst, Turbulence};
pub use halo::Neighbour;
pub use physics::boundary::BoundaryKind;
pub use physics::{MACH_CUTOFF, PerfectGas};
pub use probe::{LinkSpeeds, Speeds};
pub use shared_memory::SharedHostMemory;
pub use stencil::{
    BoundaryFace, BoundaryGroup, CellGeometry, CellSampler, Change, DeviceGrid, ExplicitFlow, FaceGeometry, FlowField,
    Interfaces, LoadFace, MeshTables, Norms, Rotated, RungeKuttaStage, Snapshot, Statistics, StepOrigin, StepSize,
    Totals, WallGroup, WallLoad, WallTotals,
};
pub use traffic::{Copied, Transfers};
pub use transport::{Cluster, ExchangePhase, Message, Transport};
