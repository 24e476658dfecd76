//! A starting flow from the case's formulas.

use glam::DVec3;
use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::grid::Point;
use crate::model::InitialFlow;

#[derive(Clone, Serialize, Deserialize)]
pub struct Initial {
    pub flow: InitialFlow,
    /// The file's coordinate axis for each of the solver's.
    pub axes: [usize; 3],
}

impl Initial {
    /// Replaces the flow's unknowns in `values`, which holds one unknown after another for the cells at these centres.
    /// Gives the first centre, in the file's axes, at which the formulas describe no gas.
    pub fn write(&self, scales: &Scales, centres: &[Point], values: &mut [f64]) -> Option<Point> {
        const BATCH: usize = 1 << 12;
        let (gas, flow_unknowns) = (&scales.gas, scales.equations.dimensions + 2);
        let state = |centre: &Point| {
            let mut variables = [0.0, 0.0, 0.0, gas.speed, gas.gamma];
            self.axes.iter().zip(centre).for_each(|(&axis, &coordinate)| variables[axis] = coordinate);
            let [pressure, thermal] = [&self.flow.pressure, &self.flow.thermal].map(|formula| formula.at(&variables));
            let temperature = if self.flow.gives_density { pressure / thermal } else { thermal };
            let velocity = self.flow.velocity.as_ref();
            let velocity =
                velocity.map_or(scales.stream, |formulas| DVec3::from(self.axes.map(|a| formulas[a].at(&variables))));
            let is_gas = pressure > 0.0 && temperature > 0.0 && (velocity * pressure * temperature).is_finite();
            is_gas
                .then(|| scales.state(pressure, velocity * gas.speed, temperature))
                .ok_or([0, 1, 2].map(|a| variables[a]))
        };
        let shape = (scales.equations.unknowns(), centres.len());
        let mut values = ArrayViewMut2::from_shape(shape, values).expect("every cell has its unknowns");
        let batches = values.axis_chunks_iter_mut(Axis(1), BATCH).into_par_iter().zip(centres.par_chunks(BATCH));
        batches.find_map_first(|(mut values, centres)| {
            let write = |(cell, centre)| {
                state(centre).map(|state| (0..flow_unknowns).for_each(|v| values[[v, cell]] = state[v]))
            };
            centres.iter().enumerate().try_for_each(write).err()
        })
    }
}
