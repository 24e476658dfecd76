//! How far from the wall and the wake each layer of nodes lies.

use super::DEFAULT_CELLS;
use crate::mesher::spacing::{position, scale_for};

/// Cells grow by a constant ratio, except that they are denser by this part beyond a height, in chords, where the
/// flow turns round the nose and the boundary layer ends ...
const NEAR_FIELD: f64 = 0.002;
const NEAR_FIELD_GAIN: f64 = 1.2;
/// ... and keep only this part of that density in the far field, which adds little to the error in the forces.
const FAR_FIELD: f64 = 0.25;
const FAR_FIELD_DENSITY: f64 = 0.24;

/// The slope at which the layers fan out behind the trailing edge, summed over all of them.
const FAN: f64 = 0.05;

/// The height of the cells on a viscous wall, in chords, times the number of layers.
///
/// With the default count, the height is one wall unit where friction peaks near stall, so that the first centre has y+
/// of about a half there. That peak is laminar and lies on the nose, unless the Reynolds number is so high that turbulent
/// friction passes it. The constants follow from Cf = 0.053 on a NACA 0012 at 15 degrees and a Reynolds number of 6e6.
pub fn viscous_pitch(reynolds: f64, nose_radius: f64) -> f64 {
    let wall_unit = nose_radius.powf(0.25) * (0.34 * reynolds.powf(-0.75)).min(4.0 * reynolds.powf(-0.9));
    wall_unit * DEFAULT_CELLS[1] as f64
}

/// The heights of the layers, each of which is named by the fraction of the cells that lies below it.
pub struct Layers {
    scale: f64,
    farfield: f64,
}

impl Layers {
    /// `pitch` is the height of the first cells times the number of layers.
    pub fn new(pitch: f64, farfield: f64) -> Self {
        Self { scale: scale_for(count, farfield, pitch), farfield }
    }

    /// The height over the wall.
    pub fn height(&self, fraction: f64) -> f64 {
        position(|height| count(height, self.scale), self.farfield, fraction)
    }

    pub fn fraction_below(&self, height: f64) -> f64 {
        count(height, self.scale) / count(self.farfield, self.scale)
    }

    /// What a layer's `height` becomes `behind_edge` chords down the wake.
    ///
    /// The fan is added rather than scaled in, which bounds its slope. It starts smoothly, over a distance like the
    /// layer's own height, and dies out at the far field.
    pub fn fanned(&self, fraction: f64, height: f64, behind_edge: f64) -> f64 {
        if behind_edge == 0.0 {
            return height;
        }
        let run = behind_edge * behind_edge / (behind_edge + height);
        height + FAN * fraction * run * (1.0 - height / self.farfield)
    }
}

fn count(height: f64, scale: f64) -> f64 {
    let beyond = |onset: f64| (height / (scale + onset)).ln_1p();
    let thinning = (1.0 + NEAR_FIELD_GAIN) * (1.0 - FAR_FIELD_DENSITY);
    beyond(0.0) + NEAR_FIELD_GAIN * beyond(NEAR_FIELD) - thinning * beyond(FAR_FIELD)
}
