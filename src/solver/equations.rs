//! The equations and scheme that a case asks for, and the safeguards that its flow calls for.

use fulmar_kernels::{Equations, FluxScheme, MACH_CUTOFF, Marching, Scheme};

use crate::grid::Grid;
use crate::model::{Condition, Flux, Method, Problem, Reconstruction};

/// Boundaries whose pressures differ by this factor can drive a supersonic flow.
const CHOKING: f64 = 2.0;

pub fn choose(grid: &Grid, problem: &Problem) -> Equations {
    let (Problem { flow, numerics, time, .. }, model) = (problem, problem.flow.model);
    let marching = match time.as_ref().map(|time| time.method(model)) {
        None => Marching::Steady,
        Some(Method::Dual) => Marching::DualTime,
        Some(Method::SspRk3 | Method::Rk4) => Marching::Explicit,
    };
    let flux = match numerics.flux {
        Flux::Roe => FluxScheme::Roe,
        Flux::Hllc => FluxScheme::Hllc,
        Flux::AusmUp => FluxScheme::AusmUp,
        Flux::Jst => FluxScheme::Jst,
        Flux::Central => FluxScheme::Central,
    };
    let strong_shocks = may_have_strong_shocks(grid, problem);
    let scheme = Scheme {
        flux,
        weno: numerics.reconstruction == Reconstruction::Weno5Z,
        second_order_turbulence: numerics.turbulence_order == 2 && model.is_turbulent(),
        marching,
        // Sound that is slowed for one term is quickened for another, which an explicit step could not bear.
        low_mach: flow.mach < MACH_CUTOFF && marching != Marching::Explicit && flux != FluxScheme::Jst,
        strong_shocks,
        steady_limiter: marching == Marching::DualTime && flow.unit_reynolds.is_finite() && !strong_shocks,
    };
    Equations { tripped: problem.turbulence.has_trip(), ..Equations::new(model, grid.dimensions, scheme) }
}

/// Whether the stream is supersonic, the boundaries can make it so, or the first state of a run in time might. A steady
/// solution must not depend on its start.
fn may_have_strong_shocks(grid: &Grid, Problem { flow, gas, initial, time, .. }: &Problem) -> bool {
    let pressures = grid.boundaries.iter().map(|boundary| match boundary.condition {
        Condition::Outflow { pressure_ratio } => pressure_ratio,
        other => other.totals(gas, flow.mach).map_or(1.0, |[pressure, _]| pressure),
    });
    let (low, high) = pressures.fold((1f64, 1f64), |(low, high), ratio| (low.min(ratio), high.max(ratio)));
    flow.mach > 1.0
        || high > CHOKING * low
        || time.is_some() && initial.as_ref().is_some_and(|initial| !initial.is_smooth)
}
