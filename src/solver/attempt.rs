//! The work on one grid: which stage it is in, and when that ends.

use fulmar_kernels::{FlowField, KrylovVector};
use serde::{Deserialize, Serialize};

use super::Result;
use super::defect_correction::{self, DefectCorrection};
use super::multigrid::Multigrid;
use super::newton::{FIRST_CFL, Newton};
use super::progress::{Progress, Record};
use super::results::{Stage, Status};
use super::setting::Setting;

/// Defect correction leaves a grid at this relative residual.
const HANDOVER: f64 = 3e-4;
/// Below this CFL number, steps have failed too often to go on.
const LOWEST_CFL: f64 = 1e-3;

pub struct Attempt {
    method: Method,
    pub progress: Progress,
    change: KrylovVector,
}

enum Method {
    DefectCorrection(DefectCorrection),
    Newton(Newton),
}

/// All that the solver carries from step to step, but for fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// 0 on the user's grid.
    pub(super) level: usize,
    stage: StageControls,
    record: Record,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StageControls {
    DefectCorrection(defect_correction::Controls),
    Newton { cfl: f64 },
}

impl Attempt {
    /// Starts from the free stream, whose residual is the measure of all later ones.
    pub fn new(flow: &mut FlowField, setting: &Setting, cells: usize) -> Result<Self> {
        flow.fill(&setting.scales.free_stream())?;
        let progress = Progress::new(flow.evaluate(false)?, setting.residual_drop, cells, setting.scales.gas.speed);
        let method = Method::DefectCorrection(DefectCorrection::new(flow, defect_correction::Controls::cold())?);
        Ok(Self { method, progress, change: flow.weighted_residual().sibling()? })
    }

    /// Starts instead from the state that the flow has been given.
    pub fn warm_up(&mut self, flow: &mut FlowField, finest: bool) -> Result<()> {
        if let Method::DefectCorrection(method) = &mut self.method {
            method.controls = defect_correction::Controls::warm(finest);
        }
        self.progress.update(flow.evaluate(false)?);
        Ok(())
    }

    /// Goes on instead from what [`save`](Self::save) gave.
    pub fn resume(
        &mut self,
        flow: &mut FlowField,
        multigrid: &mut Multigrid,
        controls: &Controls,
        values: &[f64],
    ) -> Result<()> {
        let (present, linearised) = values.split_at((flow.unknowns() + 1) * flow.cell_count());
        self.method = match controls.stage {
            StageControls::DefectCorrection(controls) => {
                Method::DefectCorrection(DefectCorrection::resume(flow, multigrid, controls, linearised)?)
            }
            StageControls::Newton { cfl } => Method::Newton(Newton::new(cfl)),
        };
        flow.recall(present)?;
        self.progress.update(flow.evaluate(false)?);
        self.progress.record = controls.record;
        Ok(())
    }

    /// The controls; and each cell's state and caution, now and, if that is needed, when the preconditioner was built.
    pub fn save(&self, flow: &FlowField, level: usize) -> Result<(Controls, Vec<f64>)> {
        let mut values = flow.remember()?.read()?;
        let stage = match &self.method {
            Method::DefectCorrection(method) => {
                values.extend(method.linearised().map(|memento| memento.read()).transpose()?.unwrap_or_default());
                StageControls::DefectCorrection(method.controls)
            }
            Method::Newton(method) => StageControls::Newton { cfl: method.cfl },
        };
        Ok((Controls { level, stage, record: self.progress.record }, values))
    }

    /// Takes a step, unless the flow has converged.
    pub fn step(&mut self, flow: &mut FlowField, multigrid: &mut Multigrid) -> Result<()> {
        if !self.progress.has_converged() {
            let norms = match &mut self.method {
                Method::DefectCorrection(method) => method.step(flow, multigrid, &mut self.change)?,
                Method::Newton(method) => method.step(flow, multigrid, &mut self.change, &self.progress)?,
            };
            self.progress.update(norms);
        }
        Ok(())
    }

    /// Frees what a further step would allocate again.
    pub fn free_scratch(&mut self) {
        if let Method::Newton(method) = &mut self.method {
            *method = Newton::new(method.cfl);
        }
    }

    pub fn begin_newton(&mut self) {
        self.method = Method::Newton(Newton::new(FIRST_CFL));
        self.progress.record = Record::default();
    }

    /// The kind of the next step, and its CFL number.
    pub fn stage(&self) -> (Stage, f64) {
        match &self.method {
            Method::DefectCorrection(method) => (Stage::DefectCorrection, method.controls.cfl),
            Method::Newton(method) => (Stage::Newton, method.cfl),
        }
    }

    /// How the work has ended, if it has.
    pub fn verdict(&self) -> Option<Status> {
        let (stage, cfl) = self.stage();
        if self.progress.has_converged() {
            Some(Status::Converged)
        } else if self.progress.has_blown_up() || (cfl < LOWEST_CFL && stage == Stage::DefectCorrection) {
            Some(Status::Diverged)
        } else {
            (self.progress.has_stalled() || cfl < LOWEST_CFL).then_some(Status::Stalled)
        }
    }

    /// Whether defect correction has done what it can.
    pub fn is_spent(&self) -> bool {
        let Method::DefectCorrection(method) = &self.method else { return false };
        self.progress.relative() < HANDOVER || method.controls.is_spent() || self.verdict().is_some()
    }
}

impl Controls {
    /// Whether the values that go with them include those that the preconditioner was built from.
    pub(super) fn is_lagged(&self) -> bool {
        matches!(&self.stage, StageControls::DefectCorrection(controls) if controls.is_lagged())
    }
}
