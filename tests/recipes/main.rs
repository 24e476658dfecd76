//! Recipes: the simple grids, the wing, and `fulmar mesh`.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod simple;
mod support;
mod wing;
