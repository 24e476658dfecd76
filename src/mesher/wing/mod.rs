//! A half wing with a rounded tip, from sections and a planform.
//!
//! Each spanwise row of nodes has a 2-D O-grid round its section (`plane`), and the tip is the last of those turned
//! about its chord. The nodes sample that solid of revolution as a cubed sphere does (`lattice`), so there is no pole.
//! Every node is an explicit function of its indices: nothing is marched, and the grids of a family are nested.

mod lattice;
mod plane;
mod planform;
mod ring;
mod rows;

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::airfoil::viscous_pitch;
use super::error::{FARFIELD_LIMITS, REYNOLDS_LIMITS};
use super::generator::{Context, Generator};
use super::limits::{counts, node_limit, positive, refusal, require, within};
use super::mesh::{WALL, boundary, side};
use super::section::{Section, SectionSpec};
use super::spacing::{position, scale_for};
use super::stretch::sample;
use super::{Mesh, MeshError};
use crate::model::{Condition, Reference};
use lattice::Lattice;
use planform::Planform;
use rows::Rows;

pub use planform::Station;

/// The stream is along x, the span along y from the symmetry plane y = 0, and z is up.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Wing {
    /// The section of every station that has none of its own.
    pub section: Option<SectionSpec>,
    /// Two or more stations, from the root to the tip. Straight lines join them.
    pub station: Vec<Station>,
    /// Cells round the section, from the root to the tip's cap, and from the wall to the far field.
    #[serde(default = "default_cells")]
    #[schemars(inner(range(min = 1)))]
    pub cells: Vec<usize>,
    /// The distance to the far field, in mean aerodynamic chords.
    #[serde(default = "default_farfield")]
    pub farfield: f64,
    /// The height of the first cell; by default it follows the Reynolds number.
    pub wall_spacing: Option<f64>,
}

fn default_cells() -> Vec<usize> {
    vec![128, 40, 80]
}

fn default_farfield() -> f64 {
    100.0
}

const LEAST_CELLS: [usize; 3] = [32, 8, 16];
const MOST_CELLS: usize = 2048;
/// The height of the first cell, in mean aerodynamic chords.
const WALL_SPACING_LIMITS: RangeInclusive<f64> = 1e-10..=0.1;

impl Generator for Wing {
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>) {
        (&mut self.cells, self.wall_spacing.as_mut())
    }

    fn reference(&self) -> Result<Reference, MeshError> {
        Ok(Planform::new(&self.station)?.reference())
    }

    fn build(&self, context: &Context) -> Result<Mesh, MeshError> {
        let (lattice, layers) = self.lattice()?;
        let planform = Planform::new(&self.station)?;
        let reference = planform.reference();
        let farfield = within("wing.farfield", self.farfield, FARFIELD_LIMITS)?;
        let sections = self.sections(context)?;

        let pitch = self.pitch(context, &planform, &sections, lattice.side, layers)?;
        let scale = scale_for(layers_below, farfield, pitch / reference.length);
        let heights = sample(layers, |part| reference.length * position(|up| layers_below(up, scale), farfield, part));
        let rings = ring::rings(&sections, lattice.side);
        let rows = Rows::new(&planform, &rings, [lattice.side, lattice.rows - lattice.shoulder])?;

        let both = |high| [side(0, 2, high), side(1, 2, high)];
        let boundaries = vec![
            boundary("wing", WALL, both(false)),
            boundary("farfield", Condition::Farfield, both(true)),
            boundary("root", Condition::Symmetry, [side(0, 1, false)]),
        ];
        Ok(Mesh { blocks: lattice.blocks(&rows, &heights, planform.tip().chord), boundaries, reference, up: Some(2) })
    }
}

/// In proportion to the number of layers under a height in chords. They grow by a constant ratio, but are half as dense
/// again from the outer boundary layer on, and a third as dense as that beyond a chord.
fn layers_below(height: f64, scale: f64) -> f64 {
    [(0.0, 1.0), (0.002, 0.5), (1.0, -1.0)].iter().map(|(onset, gain)| gain * (height / (scale + onset)).ln_1p()).sum()
}

impl Wing {
    /// The surface's cells, and the number of layers.
    fn lattice(&self) -> Result<(Lattice, usize), MeshError> {
        let [around, rows, layers] = counts("wing.cells", &self.cells, LEAST_CELLS)?;
        require(
            around.max(rows).max(layers) <= MOST_CELLS,
            "wing.cells",
            format!("must be at most {MOST_CELLS} each"),
        )?;
        require(around % 2 == 0, "wing.cells", "must start with an even number, for the two sides")?;
        let lattice = Lattice::new(around / 2, rows);
        let least = 2 * lattice.shoulder;
        require(rows >= least, "wing.cells", format!("needs {least} or more along the span, with {around} round it"))?;
        node_limit("wing.cells", lattice.surface_nodes() * (layers + 1))?;
        Ok((lattice, layers))
    }

    fn sections(&self, context: &Context) -> Result<Vec<Section>, MeshError> {
        let load = |(station, number): (&Station, usize)| {
            let own = format!("wing.station.{number}.section");
            let (key, spec) = match (&station.section, &self.section) {
                (Some(spec), _) => (own, spec),
                (None, Some(spec)) => ("wing.section".to_owned(), spec),
                (None, None) => return Err(refusal(&own, "is needed, unless [wing] has a `section`")),
            };
            let refused = |error: MeshError| MeshError::Recipe { key: key.clone(), message: error.to_string() };
            let section = Section::load(spec, context.folder).map_err(refused)?;
            let [lower, upper] = section.trailing_tangents();
            require(lower.dot(upper) > 0.0, &key, "has a round trailing edge: a wing's must be sharp or cut square")?;
            Ok(section)
        };
        self.station.iter().zip(1..).map(load).collect()
    }

    /// The height of the first cells, times the number of layers.
    fn pitch(
        &self,
        context: &Context,
        planform: &Planform,
        sections: &[Section],
        side: usize,
        layers: usize,
    ) -> Result<f64, MeshError> {
        let chord = planform.reference().length;
        if let Some(spacing) = self.wall_spacing {
            let fits = WALL_SPACING_LIMITS.contains(&(positive("wing.wall_spacing", spacing)? / chord));
            require(fits, "wing.wall_spacing", "must be from 1e-10 to 0.1 mean aerodynamic chords")?;
            return Ok(spacing * layers as f64);
        }
        let reynolds = context.unit_reynolds()? * chord;
        if reynolds.is_finite() && !REYNOLDS_LIMITS.contains(&reynolds) {
            return Err(MeshError::Reynolds(reynolds));
        }
        let radius = sections.iter().map(Section::nose_radius).fold(f64::INFINITY, f64::min);
        let square = ring::nose_spacing(radius, side) * layers as f64;
        Ok(chord * if reynolds.is_finite() { square.min(viscous_pitch(reynolds, radius)) } else { square })
    }
}
