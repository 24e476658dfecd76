//! The names of the values that each cell has, in the order in which they travel.

use super::restart::RestartState;
use super::scales::Scales;
use crate::grid::Grid;
use crate::model::{Method, Problem};

/// Each cell's factor on the CFL number.
const CFL_FACTOR: &str = "caution";

/// What a problem has in each cell, in the solver's axes.
///
/// Free-stream density, sound speed and temperature are 1, so free-stream pressure is 1/gamma and density is
/// gamma p/T.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantities {
    /// `pressure`, `velocity_x`, `velocity_y`, (3-D) `velocity_z`, `temperature`, and those of the turbulence model:
    /// for SA-neg `nu_tilde`, which is over the free stream's kinematic viscosity; for SST `k`, and `omega` times that
    /// viscosity.
    pub unknowns: Vec<&'static str>,
    /// In a turbulent run, the eddy viscosity over the free stream's molecular one, and the wall distance. Then the
    /// vorticity, of which a 2-D flow has only `vorticity_z`, and `q_criterion`, both for the grid's unit of length.
    pub derived: Vec<&'static str>,
    /// In a run that averages in time, `mean_` and then `variance_` of each unknown.
    pub moments: Vec<String>,
}

impl Quantities {
    pub fn new(grid: &Grid, problem: &Problem) -> Self {
        let scales = Scales::new(grid, problem);
        let mut derived = scales.equations.turbulence.map_or(Vec::new(), |_| vec!["eddy_viscosity", "wall_distance"]);
        derived.extend(&["vorticity_x", "vorticity_y", "vorticity_z", "q_criterion"][2 * (3 - grid.dimensions)..]);
        let (unknowns, averages) =
            (scales.unknowns(), problem.time.as_ref().is_some_and(|time| time.average_from.is_some()));
        Self { moments: moments(&unknowns).filter(|_| averages).collect(), unknowns, derived }
    }

    /// What a state holds after its unknowns. A steady run has the factor on the CFL number; then, if the next step
    /// would reuse the preconditioner, the unknowns and the factor that it was built from; or the linear solver's recycled
    /// vectors. Dual time stepping has the factor, and the unknowns of the step before. Means and variances come last.
    pub fn memory(&self, restart: &RestartState) -> Vec<String> {
        let Some((_, method, averaged)) = restart.in_time() else {
            let lagged = self.unknowns.iter().chain(&[CFL_FACTOR]).map(|name| format!("lagged_{name}"));
            let recycled = (1..=restart.recycled_vectors())
                .flat_map(|number| self.unknowns.iter().map(move |name| format!("recycled_{number}_{name}")));
            return [CFL_FACTOR.into()]
                .into_iter()
                .chain(lagged.filter(|_| restart.is_lagged()))
                .chain(recycled)
                .collect();
        };
        let dual = [CFL_FACTOR.into()].into_iter().chain(self.unknowns.iter().map(|name| format!("previous_{name}")));
        dual.filter(|_| method == Method::Dual).chain(moments(&self.unknowns).filter(|_| averaged)).collect()
    }

    /// Of the unknowns and the memory together.
    pub fn state_count(&self, restart: &RestartState) -> usize {
        self.unknowns.len() + self.memory(restart).len()
    }

    /// What a run shows: the unknowns, what is derived from them, and their moments.
    pub fn results(&self) -> Vec<&str> {
        self.unknowns.iter().chain(&self.derived).copied().chain(self.moments.iter().map(String::as_str)).collect()
    }
}

fn moments(unknowns: &[&str]) -> impl Iterator<Item = String> {
    ["mean", "variance"].into_iter().flat_map(move |moment| unknowns.iter().map(move |name| format!("{moment}_{name}")))
}
