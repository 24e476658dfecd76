//! Inflows whose totals or direction contradict the rest of the case.

use std::array::from_fn;

use glam::DVec3;

use crate::case::Setup;
use crate::grid::{Grid, Patch, PatchKind};
use crate::model::{Condition, Problem};

/// Totals differ from the free stream's if the impact pressure is off by this share, or the temperature by this.
const PRESSURE_TOLERANCE: f64 = 0.02;
const TEMPERATURE_TOLERANCE: f64 = 0.01;
/// Two totals are those of one stream if the Mach numbers that they stand for agree to this share.
const MACH_TOLERANCE: f64 = 0.015;
/// A tunnel's exit is at the free stream's pressure, to this share of the impact pressure.
const EXIT_TOLERANCE: f64 = 0.25;
/// In degrees: how far an inflow may point from the far field's stream, and across a duct.
const FROM_STREAM: f64 = 0.5;
const ACROSS_DUCT: f64 = 5.0;

pub(super) fn warnings(Setup { grid, problem, .. }: &Setup) -> Vec<String> {
    let stream = DVec3::from(problem.flow.wind_axes(grid.frame.up)[0]);
    let mut warnings = Vec::new();
    for (boundary, patches) in grid.boundaries.iter().zip(grid.patches_by_boundary()) {
        let (Condition::Inflow { direction, .. }, Some(totals)) =
            (boundary.condition, boundary.condition.totals(&problem.gas, problem.flow.mach))
        else {
            continue;
        };
        let rim = patches.iter().flat_map(|patch| adjoining(grid, patch)).collect();
        let inflow = Inflow { grid, problem, totals, direction: direction.map_or(stream, DVec3::from), patches, rim };
        let faults = [inflow.wrong_totals(), inflow.off_the_stream(stream), inflow.across_its_duct()];
        warnings.extend(faults.into_iter().flatten().map(|fault| format!("the inflow `{}` {fault}", boundary.name)));
    }
    warnings
}

struct Inflow<'a> {
    grid: &'a Grid,
    problem: &'a Problem,
    /// Of pressure and temperature.
    totals: [f64; 2],
    direction: DVec3,
    patches: Vec<&'a Patch>,
    /// The other boundary faces of its cells.
    rim: Vec<(Condition, Patch)>,
}

impl Inflow<'_> {
    /// Totals are meant to be the free stream's beside a far field, and in a tunnel. Elsewhere they drive a duct or a jet.
    fn wrong_totals(&self) -> Option<String> {
        let (Problem { flow, gas, .. }, [pressure, temperature]) = (self.problem, self.totals);
        let expected = [gas.total_pressure_ratio(flow.mach), gas.total_temperature_ratio(flow.mach)];
        let differs = (pressure - expected[0]).abs() > PRESSURE_TOLERANCE * (expected[0] - 1.0)
            || (temperature - expected[1]).abs() > TEMPERATURE_TOLERANCE * expected[1];
        let mach = gas.mach_of_total_pressure(pressure).unwrap_or(0.0);
        (differs && (self.meets_far_field() || self.feeds_tunnel(mach))).then(|| {
            format!(
                "has total pressure and temperature ratios of {pressure:.5} and {temperature:.5}, which drive a flow at \
                 Mach {mach:.3}, but the free stream's at Mach {} are {:.5} and {:.5}: leave out \
                 `total_pressure_ratio` and `total_temperature_ratio` to take those",
                flow.mach, expected[0], expected[1]
            )
        })
    }

    fn meets_far_field(&self) -> bool {
        self.rim.iter().any(|(condition, _)| *condition == Condition::Farfield)
    }

    /// Whether the totals and the exits are all those of a free stream at this subsonic Mach number.
    fn feeds_tunnel(&self, mach: f64) -> bool {
        let (gas, [pressure, temperature]) = (&self.problem.gas, self.totals);
        let [low, high] = [-1.0, 1.0].map(|sign| gas.total_temperature_ratio(mach * (1.0 + sign * MACH_TOLERANCE)));
        let suits = |condition| match condition {
            Condition::Outflow { pressure_ratio } => (pressure_ratio - 1.0).abs() <= EXIT_TOLERANCE * (pressure - 1.0),
            Condition::Farfield | Condition::MassOutflow { .. } | Condition::SupersonicOutflow => false,
            _ => true,
        };
        mach < 1.0
            && (low..high).contains(&temperature)
            && self.grid.boundaries.iter().all(|boundary| suits(boundary.condition))
    }

    fn off_the_stream(&self, stream: DVec3) -> Option<String> {
        let degrees = self.direction.angle_between(stream).to_degrees();
        (degrees > FROM_STREAM && self.meets_far_field()).then(|| {
            format!(
                "points {degrees:.1} degrees away from the free stream of the far field that it meets: leave out \
                 `direction` to follow `flow.alpha` and `flow.beta`"
            )
        })
    }

    /// Flow that heads into one wall and away from another. In a duct that narrows or widens it does only one of these.
    fn across_its_duct(&self) -> Option<String> {
        let normal = |patch: &Patch| self.grid.outward_area(patch).normalize_or_zero();
        let walls = self.rim.iter().filter(|(condition, _)| !condition.is_open());
        let sines = walls.map(|(_, face)| self.direction.dot(normal(face)));
        let (towards, away) = sines.fold((0f64, 0f64), |(towards, away), sine| (towards.max(sine), away.max(-sine)));
        let degrees = towards.min(away).min(1.0).asin().to_degrees();
        (degrees > ACROSS_DUCT).then(|| {
            let area: DVec3 = self.patches.iter().map(|patch| self.grid.outward_area(patch)).sum();
            let inward = self.grid.frame.to_file((-area.normalize_or_zero()).into());
            format!(
                "lets the flow in at {degrees:.0} degrees to the walls of its duct, which loses total pressure: give it a \
                 `direction` along the duct; the normal of its faces is {:?}",
                inward.map(|component| (component * 1e4).round() / 1e4 + 0.0)
            )
        })
    }
}

/// The boundary faces that a patch's cells have across their other axes.
fn adjoining(grid: &Grid, patch: &Patch) -> Vec<(Condition, Patch)> {
    let mut faces = Vec::new();
    for other in grid.patches.iter().filter(|other| other.block == patch.block && other.face.axis != patch.face.axis) {
        let PatchKind::Boundary(boundary) = other.beyond else { continue };
        let cells =
            from_fn(|a| patch.cells[a].start.max(other.cells[a].start)..patch.cells[a].end.min(other.cells[a].end));
        let shared = Patch { cells, ..other.clone() };
        faces.extend(shared.single_faces().map(|face| (grid.boundaries[boundary].condition, face)));
    }
    faces
}
