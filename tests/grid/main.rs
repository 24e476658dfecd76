//! Reading, connecting and checking grids.

mod broken;
#[path = "../common/mod.rs"]
mod common;
mod conditions;
mod interfaces;
mod maps;
mod planar;
mod plot3d;
mod reference;
mod store;
mod support;
