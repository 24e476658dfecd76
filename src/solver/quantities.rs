//! The names of the values that each cell has, in the order in which they travel.

use super::attempt::Controls;
use super::scales::Scales;
use crate::case::Problem;
use crate::grid::Grid;

/// Each cell's factor on the CFL number.
const CAUTION: &str = "caution";

/// What a problem has in each cell, in the solver's axes.
///
/// Free-stream density, sound speed and temperature are 1, so free-stream pressure is 1/gamma and density is
/// gamma p/T.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantities {
    /// `pressure`, `velocity_x`, `velocity_y`, (3-D) `velocity_z`, `temperature`, and those of the turbulence model:
    /// for SA-neg `nu_tilde`, which is over the free stream's kinematic viscosity.
    pub unknowns: Vec<&'static str>,
    /// In a turbulent run, the eddy viscosity over the free stream's molecular one, and the wall distance.
    pub derived: Vec<&'static str>,
}

impl Quantities {
    pub fn new(grid: &Grid, problem: &Problem) -> Self {
        Self::of(&Scales::new(grid, problem))
    }

    pub(super) fn of(scales: &Scales) -> Self {
        let derived = if scales.equations.turbulent { vec!["eddy_viscosity", "wall_distance"] } else { Vec::new() };
        Self { unknowns: scales.unknowns(), derived }
    }

    /// What a state holds after its unknowns: the factor on the CFL number; then, if the next step would reuse the
    /// preconditioner, the unknowns and the factor that it was built from.
    pub fn memory(&self, controls: &Controls) -> Vec<String> {
        let lagged = self.unknowns.iter().chain(&[CAUTION]).map(|name| format!("lagged_{name}"));
        [CAUTION.into()].into_iter().chain(lagged.filter(|_| controls.is_lagged())).collect()
    }

    /// Of the unknowns and the memory together.
    pub fn state_count(&self, controls: &Controls) -> usize {
        self.unknowns.len() + self.memory(controls).len()
    }

    /// What a run that has ended holds.
    pub fn results(&self) -> Vec<&'static str> {
        [&self.unknowns[..], &self.derived].concat()
    }
}
