//! The flow along a grid line that leaves a wall, and its integral thicknesses.

use glam::DVec3;
use ndarray::{ArrayView1, Axis};

use crate::case::Setup;
use crate::grid::{Face, Grid, PatchKind};
use crate::output::arrays::Fetch;
use crate::solver::{Quantities, Slab, WallFace};

/// A boundary layer ends where the vorticity times the height falls below this share of the speed. Blasius's has 99.8% of
/// its edge's speed there.
const EDGE_SHEAR: f64 = 0.02;
/// The eddy viscosity of an equilibrium turbulent layer, over its edge's speed and its displacement thickness.
const CLAUSER: f64 = 0.0168;

/// Speeds are over the free stream's, and lengths in the grid's unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Integrals {
    pub edge_speed: f64,
    pub displacement: f64,
    pub momentum: f64,
    /// The greatest in the layer, if the model has one.
    pub amplification: Option<f64>,
    /// The greatest eddy viscosity, over the greater of the molecular one and half of Clauser's. It passes 1 at transition.
    pub turbulence: f64,
}

/// A cell of the line. Speeds are over the free stream's, and pressure over its density times its squared speed.
#[derive(Clone, Copy)]
struct Level {
    height: f64,
    /// Along the wall.
    velocity: DVec3,
    density: f64,
    pressure: f64,
    vorticity: f64,
    eddy_viscosity: f64,
    amplification: Option<f64>,
}

pub(super) struct Profiles<'a> {
    setup: &'a Setup,
    /// Where these are among the solver's results.
    eddy_viscosity: Option<usize>,
    amplification: Option<usize>,
    vorticity: Vec<usize>,
}

impl<'a> Profiles<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let quantities = Quantities::new(&setup.grid, &setup.problem);
        let names = quantities.results();
        let [eddy_viscosity, amplification] =
            ["eddy_viscosity", "amplification"].map(|name| names.iter().position(|own| *own == name));
        let vorticity = (0..names.len()).filter(|&n| names[n].starts_with("vorticity")).collect();
        Self { setup, eddy_viscosity, amplification, vorticity }
    }

    /// Of the layer that runs over a face in the direction `downstream`; nothing if it has no edge, as in a developed duct flow.
    pub fn integrals(&self, wall: &WallFace, downstream: DVec3, fetch: Fetch) -> Option<Integrals> {
        let (grid, mut levels) = (&self.setup.grid, Vec::new());
        let mut start = Some((wall.block, wall.cell, Face { high: !wall.face.high, ..wall.face }));
        // A line could run round a ring of blocks for ever.
        for _ in 0..2 * grid.blocks.len() {
            let (block, mut cell, onward) = start?;
            let mut slab = Slab { block, cells: cell.map(|index| index..index + 1) };
            let (first, count) = (cell[onward.axis], grid.blocks[block].cells()[onward.axis]);
            slab.cells[onward.axis] = if onward.high { first..count } else { 0..first + 1 };
            let values = fetch(&slab);
            let mut line = Vec::from_iter(values.lanes(Axis(0)).into_iter().zip(slab.cells[onward.axis].clone()));
            if !onward.high {
                line.reverse();
            }
            for (values, index) in line {
                cell[onward.axis] = index;
                let level = self.level(wall, grid.blocks[block].centre(cell).into(), values);
                levels.push(level);
                if level.velocity.dot(downstream) > 0.0
                    && level.vorticity * level.height < EDGE_SHEAR * level.velocity.length()
                {
                    return integrate(&levels, self.setup.problem.flow.unit_reynolds);
                }
            }
            start = beyond(grid, block, cell, onward);
        }
        None
    }

    fn level(&self, wall: &WallFace, centre: DVec3, values: ArrayView1<f64>) -> Level {
        let (Setup { grid, problem, .. }, normal) = (self.setup, DVec3::from(wall.area).normalize_or_zero());
        let velocity = DVec3::from(std::array::from_fn(|a| if a < grid.dimensions { values[1 + a] } else { 0.0 }));
        Level {
            height: (centre - DVec3::from(wall.center)).dot(normal),
            velocity: velocity.reject_from_normalized(normal) / problem.flow.mach,
            density: problem.gas.gamma * values[0] / values[grid.dimensions + 1],
            pressure: values[0] / problem.flow.mach.powi(2),
            vorticity: self.vorticity.iter().map(|&n| values[n].powi(2)).sum::<f64>().sqrt() / problem.flow.mach,
            eddy_viscosity: self.eddy_viscosity.map_or(0.0, |n| values[n]),
            amplification: self.amplification.map(|n| values[n]),
        }
    }
}

/// The block, the cell and the direction in which a line goes on past the side of a block; not across a period.
fn beyond(grid: &Grid, block: usize, cell: [usize; 3], face: Face) -> Option<(usize, [usize; 3], Face)> {
    let mut patches = grid.patches.iter().filter(|patch| patch.block == block && patch.face == face);
    let PatchKind::Interface(map) = patches.find(|patch| (0..3).all(|a| patch.cells[a].contains(&cell[a])))?.beyond
    else {
        return None;
    };
    let (next, met) = (map.apply(face.beyond(cell)).map(isize::cast_unsigned), map.meets(face));
    (map.motion == 0).then_some((map.block, next, Face { high: !met.high, ..met }))
}

/// By the trapezoidal rule, along the edge's direction. The defects are from the speed that the edge's fluid would have at
/// each height's pressure, since that varies across a layer on a curved wall.
fn integrate(levels: &[Level], unit_reynolds: f64) -> Option<Integrals> {
    let edge = levels.last().filter(|_| levels.len() > 2)?;
    let (direction, edge_speed) = edge.velocity.normalize_and_length();
    let defects = |level: &Level, speed: f64| {
        let ideal = (edge_speed.powi(2) + 2.0 * (edge.pressure - level.pressure) / edge.density).max(0.0).sqrt();
        let mass_flux = level.density / edge.density * speed;
        [(ideal - mass_flux) / edge_speed, mass_flux * (ideal - speed) / edge_speed.powi(2)]
    };
    let (mut sums, mut below) = ([0.0; 2], (0.0, defects(&levels[0], 0.0)));
    for level in levels {
        let here = defects(level, level.velocity.dot(direction));
        sums = [0, 1].map(|n| sums[n] + 0.5 * (here[n] + below.1[n]) * (level.height - below.0));
        below = (level.height, here);
    }
    let ([displacement, momentum], greatest) =
        (sums, levels.iter().map(|level| level.eddy_viscosity).fold(0.0, f64::max));
    let equilibrium = CLAUSER * edge.density * edge_speed * displacement * unit_reynolds;
    Some(Integrals {
        edge_speed,
        displacement,
        momentum,
        amplification: levels.iter().filter_map(|level| level.amplification).reduce(f64::max),
        turbulence: greatest / (0.5 * equilibrium).max(1.0),
    })
}
