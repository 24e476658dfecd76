//! The values that follow from a case's keys, and those that it leaves out.

use crate::case::fault::{Fault, require};
use crate::case::{InitialTable, ReferenceTable, Settings};
use crate::model::{Flow, List, Model, Problem, Reference, SEA_LEVEL};

/// The Reynolds number per unit grid length. A generated section has a chord of 1.
pub(super) fn unit_reynolds(Settings { flow, reference, .. }: &Settings) -> Result<f64, Fault> {
    let Some(reynolds) = flow.reynolds.filter(|_| flow.model != Model::Euler) else { return Ok(f64::INFINITY) };
    let unit_reynolds = reynolds / flow.reynolds_length.or(reference.length).unwrap_or(1.0);
    require(unit_reynolds.is_normal(), "flow.reynolds", "the Reynolds number per unit grid length is out of range")?;
    Ok(unit_reynolds)
}

/// Fills in the remaining defaults, taking from `supplied` the reference values that the case leaves out.
pub(super) fn resolve(settings: &mut Settings, supplied: Reference) -> Result<Problem, Fault> {
    let ReferenceTable { area, length, moment_center, .. } = &mut settings.reference;
    let reference = Reference {
        area: *area.get_or_insert(supplied.area),
        length: *length.get_or_insert(supplied.length),
        moment_center: moment_center.get_or_insert(List(supplied.moment_center)).0,
    };
    if settings.flow.reynolds.is_some() {
        settings.flow.reynolds_length.get_or_insert(reference.length);
    }
    settings.boundary.iter_mut().for_each(|table| table.fill_defaults());
    let flow = Flow {
        model: settings.flow.model,
        mach: settings.flow.mach,
        alpha: settings.flow.alpha,
        beta: settings.flow.beta,
        unit_reynolds: unit_reynolds(settings)?,
        target_cl: settings.flow.target_cl,
        temperature: *settings.flow.temperature.get_or_insert(SEA_LEVEL[0]),
    };
    match &mut settings.time {
        Some(time) => time.fill_defaults(flow.model),
        None => settings.solver.max_iterations = Some(settings.solver.max_iterations(false)),
    }
    if flow.model.properties().predicts_transition && settings.turbulence.intensity.is_none() {
        settings.turbulence.n_crit = Some(settings.turbulence.critical_amplification());
    }
    let initial = settings.initial.as_ref().map(InitialTable::flow).transpose()?.flatten();
    let Settings { gas, turbulence, numerics, solver: limits, .. } = *settings;
    Ok(Problem { flow, gas, turbulence, numerics, time: settings.time.clone(), initial, reference, limits })
}
