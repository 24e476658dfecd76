//! The named arrays that users see in the cells, in the file's axes.

use std::borrow::Cow;

use glam::{DMat3, DVec3};
use ndarray::Array4;
use rayon::prelude::*;

use super::layout::{Layout, component};
use crate::case::Setup;
use crate::model::Problem;
use crate::solver::{Quantities, Slab};

/// The arrays that every volume begins with. The solver's other results follow as they are.
const COMMON: [&str; 6] = ["density", "velocity", "pressure", "temperature", "mach", "cp"];

/// Gives a slab's values of [`Quantities::results`].
pub(crate) type Fetch<'a> = &'a mut dyn FnMut(&Slab) -> Array4<f64>;

pub(crate) struct Arrays<'a> {
    pub names: Vec<String>,
    problem: &'a Problem,
    /// For each of the solver's results: its array, and its axis if that is a vector.
    slots: Vec<(String, Option<usize>)>,
    /// -1 if the file's axes mirror the solver's, which turns a rotation round.
    handedness: f64,
}

impl<'a> Arrays<'a> {
    pub fn new(Setup { grid, problem, .. }: &'a Setup, has_moments: bool) -> Self {
        let mut quantities = Quantities::new(grid, problem);
        quantities.moments.retain(|_| has_moments);
        let slot = |name: &str| {
            component(grid, name).map_or((name.into(), None), |(vector, axis)| (vector.into(), Some(axis)))
        };
        let slots: Vec<(String, _)> = quantities.results().into_iter().map(slot).collect();
        let further = slots.iter().map(|(name, _)| name.as_str()).filter(|name| !COMMON.contains(name));
        let mut names: Vec<String> = COMMON.into_iter().chain(further).map(String::from).collect();
        names.dedup();
        let [x, y, z] = grid.frame.axes.map(|axis| DVec3::AXES[axis]);
        Self { names, problem, slots, handedness: DMat3::from_cols(x, y, z).determinant() }
    }

    /// 3 for a vector, and else 1.
    pub fn width(name: &str) -> usize {
        if name.ends_with("velocity") || name == "vorticity" { 3 } else { 1 }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| own == name)
    }

    /// Each array in a slab's cells, in the file's order.
    pub fn in_slab(&self, layout: Layout, slab: &Slab, fetch: Fetch) -> Vec<Vec<f64>> {
        self.of(&Vec::from_iter(fetch(slab).outer_iter().map(|values| layout.flatten(values))))
    }

    /// Each array in some cells of a block, which should be near one another.
    pub fn in_cells(&self, block: usize, cells: &[[usize; 3]], fetch: Fetch) -> Vec<Vec<f64>> {
        let along = |axis: usize| cells.iter().map(move |cell| cell[axis]);
        let first = [0, 1, 2].map(|axis| along(axis).min().unwrap_or(0));
        let values =
            fetch(&Slab { block, cells: [0, 1, 2].map(|axis| first[axis]..along(axis).max().unwrap_or(0) + 1) });
        let places = || cells.iter().map(|cell| [2, 1, 0].map(|axis| cell[axis] - first[axis]));
        self.of(&Vec::from_iter(values.outer_iter().map(|values| places().map(|place| values[place]).collect())))
    }

    fn of(&self, results: &[Cow<[f64]>]) -> Vec<Vec<f64>> {
        let stored = |name: &str, axis| {
            self.slots.iter().position(|slot| slot.0 == name && slot.1 == axis).map(|number| &*results[number])
        };
        let scalar = |name: &str| stored(name, None).expect("the solver gives this");
        let vector = |name: &str| {
            let components = [0, 1, 2].map(|axis| stored(name, Some(axis)));
            move |cell: usize| DVec3::from(components.map(|values| values.map_or(0.0, |values| values[cell])))
        };
        let (pressure, temperature, velocity) = (scalar("pressure"), scalar("temperature"), vector("velocity"));
        let (gamma, dynamic_pressure) = (self.problem.gas.gamma, 0.5 * self.problem.flow.mach.powi(2));
        let array = |name: &String| -> Vec<f64> {
            let cells = 0..pressure.len();
            match name.as_str() {
                "density" => cells.map(|cell| gamma * pressure[cell] / temperature[cell]).collect(),
                "mach" => cells.map(|cell| (velocity(cell).length_squared() / temperature[cell]).sqrt()).collect(),
                "cp" => cells.map(|cell| (pressure[cell] - 1.0 / gamma) / dynamic_pressure).collect(),
                name if Self::width(name) == 1 => scalar(name).to_vec(),
                name => {
                    let sign = if name == "vorticity" { self.handedness } else { 1.0 };
                    Vec::from_iter(cells.map(vector(name)).map(|vector| (vector * sign).to_array())).into_flattened()
                }
            }
        };
        self.names.par_iter().map(array).collect()
    }
}
