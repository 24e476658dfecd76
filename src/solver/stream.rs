//! The free stream on one grid, which can be changed without setting the grid up again.

use fulmar_kernels::{FlowField, Grid};

use super::Result;
use super::forces::Surface;
use super::setting::Setting;
use super::vortex::Vortex;

/// A lift that is this near its target has met it.
pub const LIFT_TOLERANCE: f64 = 1e-8;
/// Defect correction turns the stream by this share of what would meet the target, and by at most so many degrees.
const GAIN: f64 = 0.25;
const STEADIEST: f64 = 0.5;
/// The most degrees from the first guess.
const FARTHEST: f64 = 45.0;
/// A flow with no larger a separated fraction has not stalled. Up to half of this lies between the stagnation point and
/// the nose.
pub const ATTACHED: f64 = 0.08;

/// The angles of attack that a case with a target lift may take, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Incidence {
    /// Any at which the flow is attached.
    Attached,
    /// Those between two, in either order.
    Between(f64, f64),
    /// One, whatever lift it gives.
    Held(f64),
}

pub struct Stream {
    /// At the case's own angle of attack.
    setting: Setting,
    /// The present one, in degrees.
    pub alpha: f64,
    pub incidence: Incidence,
    groups: Vec<Given>,
    pub vortex: Option<Vortex>,
}

/// What the given states of a group of boundary faces are made from.
pub struct Given {
    /// One of its boundaries.
    pub boundary: usize,
    pub faces: usize,
    /// At a wall of Menter's model, this takes the place of the last unknown.
    pub closeness: Vec<f64>,
}

impl Given {
    pub fn states(&self, setting: &Setting) -> Vec<f64> {
        let given = setting.conditions[self.boundary].given.iter();
        let mut states: Vec<f64> = given.flat_map(|&value| std::iter::repeat_n(value, self.faces)).collect();
        states.truncate(states.len() - self.closeness.len());
        [states, self.closeness.clone()].concat()
    }
}

impl Stream {
    pub fn new(setting: &Setting, groups: Vec<Given>, vortex: Option<Vortex>) -> Self {
        Self { setting: setting.clone(), alpha: setting.alpha, incidence: Incidence::Attached, groups, vortex }
    }

    pub fn has_target(&self) -> bool {
        self.setting.target_cl.is_some()
    }

    /// Nothing while the angle is held.
    pub fn target(&self) -> Option<f64> {
        self.setting.target_cl.filter(|_| !matches!(self.incidence, Incidence::Held(_)))
    }

    /// The setting at the present angle.
    fn setting(&self) -> Setting {
        self.setting.at_incidence(self.alpha)
    }

    /// Takes a setting that the first [can become](Setting::can_become).
    pub fn change(&mut self, setting: &Setting, flow: &mut FlowField, surface: &mut Surface) -> Result<()> {
        (self.setting, self.alpha) = (setting.clone(), setting.alpha);
        flow.grid.set_gas(setting.scales.gas);
        flow.forget_caution()?;
        self.impose(&mut flow.grid, surface, true)
    }

    pub fn turn_to(&mut self, alpha: f64, grid: &mut Grid, surface: &mut Surface) -> Result<()> {
        self.alpha = match self.incidence {
            Incidence::Attached => alpha.clamp(self.setting.alpha - FARTHEST, self.setting.alpha + FARTHEST),
            Incidence::Between(a, b) => alpha.clamp(a.min(b), a.max(b)),
            Incidence::Held(alpha) => alpha,
        };
        self.impose(grid, surface, false)
    }

    /// A cautious angle for a flow whose lift is short by `miss`.
    pub fn steered(&self, miss: f64, surface: &Surface) -> f64 {
        self.alpha + (GAIN * miss / surface.thin_wing_slope()).clamp(-STEADIEST, STEADIEST)
    }

    fn impose(&mut self, grid: &mut Grid, surface: &mut Surface, on_all: bool) -> Result<()> {
        let setting = self.setting();
        surface.face(&setting);
        self.vortex.iter_mut().for_each(|vortex| vortex.follow(&setting));
        let changed = self
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| on_all || setting.conditions[group.boundary].follows_stream);
        Ok(changed.into_iter().try_for_each(|(number, group)| grid.give(number, &group.states(&setting)))?)
    }
}
