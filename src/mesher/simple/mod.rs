//! The grids that validation needs, and the extrusion of a 2-D grid into 3-D.

mod airfoil;
mod channel;
mod cuboid;
mod cylinder;
mod ramp;
mod span;

use super::MeshError;
use super::generator::Context;
use super::limits::positive;
use super::stretch::wall_unit;

pub use airfoil::Airfoil;
pub use channel::{Bump, Plate};
pub use cuboid::Cuboid;
pub use cylinder::Cylinder;
pub use ramp::Ramp;
pub use span::Span;

/// The count of layers at which a wall spacing from the Reynolds number is one wall unit.
const USUAL_LAYERS: f64 = 96.0;

/// The sum of `layers` cells as high as the first, on a body of unit length; infinite if the wall needs no clustering.
fn wall_slope(key: &str, wall_spacing: Option<f64>, layers: usize, context: &Context) -> Result<f64, MeshError> {
    if let Some(spacing) = wall_spacing {
        return Ok(positive(key, spacing)? * layers as f64);
    }
    let unit_reynolds = context.unit_reynolds()?;
    Ok(if unit_reynolds.is_finite() { USUAL_LAYERS * wall_unit(unit_reynolds, 1.0) } else { f64::INFINITY })
}
