//! Keys whose values are valid, but hardly what was meant.

use super::text::Short;
use crate::case::Setup;
use crate::model::{Condition, Flux, Gas, Limits, Model, Numerics, Problem, Reconstruction, Turbulence};

/// In kelvin. Even a cryogenic tunnel has a warmer reservoir, and air condenses above the second.
const COLDEST_TOTAL: f64 = 100.0;
const COLDEST_AIR: f64 = 35.0;
/// The reference temperatures of NASA's codes and of the standard atmosphere, in degrees Rankine.
const USUAL_RANKINE: [f64; 5] = [460.0, 518.7, 520.0, 530.0, 540.0];
/// Below this Mach number, the false drag of JST's dissipation grows quickly.
const SLOWEST_FOR_JST: f64 = 0.15;
/// No wind tunnel has this turbulence intensity, but many have as many percent.
const STORMY: f64 = 0.1;
/// Above this intensity, transition bypasses the growth of waves that the e^N method follows.
const BYPASS: f64 = 0.01;
const FULLY_TURBULENT: &str = ", which unlike \"sa-neg-aft\" predicts no transition";

pub(super) fn warnings(setup: &Setup) -> impl Iterator<Item = String> {
    [temperature(&setup.problem), scheme(&setup.problem), intensity(setup)].into_iter().flatten().chain(unused(setup))
}

fn temperature(Problem { flow, gas, .. }: &Problem) -> Option<String> {
    let given = flow.temperature;
    let is_frozen = given * gas.total_temperature_ratio(flow.mach) < COLDEST_TOTAL
        || (given < COLDEST_AIR && gas.gamma == Gas::default().gamma);
    let (unit, kelvin) = if is_frozen {
        ("Celsius", given + 273.15)
    } else {
        USUAL_RANKINE.iter().find(|usual| (given - *usual).abs() < 0.5).map(|_| ("Rankine", given / 1.8))?
    };
    Some(format!("`flow.temperature` is in kelvin: if {given} is in degrees {unit}, write {kelvin:.2}"))
}

fn scheme(Problem { flow, numerics, .. }: &Problem) -> Option<String> {
    (numerics.flux == Flux::Jst && flow.mach < SLOWEST_FOR_JST).then(|| {
        format!(
            "the `jst` flux has no low-Mach scaling, so at Mach {} its dissipation adds false drag: below Mach \
             {SLOWEST_FOR_JST}, write `numerics.flux = \"roe\"`",
            flow.mach
        )
    })
}

fn intensity(Setup { grid, problem, .. }: &Setup) -> Option<String> {
    let is_external = grid.boundaries.iter().any(|boundary| boundary.condition == Condition::Farfield);
    let (given, model) = (problem.turbulence.intensity?, problem.flow.model.properties());
    let in_percent =
        format!("`turbulence.intensity` is a fraction: if {given} is in percent, write {}", Short(given / 100.0));
    if model.predicts_transition && given > BYPASS {
        return Some(format!("{in_percent}. Above {BYPASS}, transition is by bypass, which this model only imitates"));
    }
    (given >= STORMY && is_external && model.free_stream_keys.contains(&"intensity")).then_some(in_percent)
}

/// A key at its default is passed over, since a resolved case has them all. So are the free stream's Reynolds number and
/// temperature, with which any case can be run as an inviscid one.
fn unused(Setup { grid, problem, .. }: &Setup) -> impl Iterator<Item = String> {
    let Problem { flow, gas, turbulence, numerics, limits, time, .. } = problem;
    let (air, usual, scheme) = (Gas::default(), Turbulence::usual(flow.model), Numerics::default());
    let has = |wanted: fn(Condition) -> bool| grid.boundaries.iter().any(|boundary| wanted(boundary.condition));
    let (model, name) = (flow.model, serde_json::json!(flow.model));
    let with_model = |is_used: bool, cure: &str| (!is_used).then(|| format!("with `model = {name}`{cure}"));
    let unless = |is_used: bool, reason: &str| (!is_used).then(|| reason.to_owned());
    let (levels, is_viscous) = (model.properties().free_stream_keys, model != Model::Euler);
    let cure = match levels {
        [] => String::new(),
        [key] => format!(", whose free stream `{key}` sets"),
        _ => format!(", whose free stream `{}` set", levels.join("` and `")),
    };
    let of_level = |key| with_model(levels.contains(&key), &cure);
    let (of_turbulent, of_viscous) = (with_model(model.is_turbulent(), ""), with_model(is_viscous, ""));
    let keys = [
        ("`turbulence.n_crit`", turbulence.n_crit.is_some(), with_model(levels.contains(&"n_crit"), FULLY_TURBULENT)),
        ("`turbulence.intensity`", turbulence.intensity.is_some(), of_level("intensity")),
        (
            "`turbulence.viscosity_ratio`",
            turbulence.viscosity_ratio != usual.viscosity_ratio,
            of_level("viscosity_ratio"),
        ),
        ("`turbulence.nu_tilde_ratio`", turbulence.nu_tilde_ratio != usual.nu_tilde_ratio, of_level("nu_tilde_ratio")),
        ("`numerics.turbulence_order`", numerics.turbulence_order != scheme.turbulence_order, of_turbulent.clone()),
        ("`gas.turbulent_prandtl`", gas.turbulent_prandtl != air.turbulent_prandtl, of_turbulent),
        ("`gas.prandtl`", gas.prandtl != air.prandtl, of_viscous.clone()),
        ("`gas.sutherland_temperature`", gas.sutherland_temperature != air.sutherland_temperature, of_viscous.clone()),
        ("a wall's `velocity`", has(|condition| matches!(condition, Condition::MovingWall { .. })), of_viscous),
        (
            "`numerics.reconstruction`",
            numerics.reconstruction == Reconstruction::Weno5Z,
            unless(numerics.flux != Flux::Jst, "on JST, which is of second order"),
        ),
        (
            "`numerics.point_vortex`",
            numerics.point_vortex,
            unless(has(|condition| condition == Condition::Farfield), "on a grid with no `farfield` boundary"),
        ),
        (
            "`solver.residual_drop`",
            limits.residual_drop != Limits::default().residual_drop,
            unless(time.is_none(), "on a run in time, whose dual steps `time.inner_drop` governs"),
        ),
    ];
    let given = keys.into_iter().filter(|(_, is_given, _)| *is_given);
    given.filter_map(|(key, _, reason)| Some(format!("{key} has no effect {}: remove it", reason?)))
}
