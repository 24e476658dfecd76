//! Reading, connecting and checking grids.

mod broken;
mod cgns;
#[path = "../common/mod.rs"]
mod common;
mod conditions;
mod interfaces;
mod maps;
mod overlap;
mod periodic;
mod planar;
mod plot3d;
mod reference;
mod store;
mod support;
mod writers;
