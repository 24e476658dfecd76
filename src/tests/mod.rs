//! Tests that span several modules.

mod solver;
mod wall_distance_at_scale;
