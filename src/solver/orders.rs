//! What the master tells every rank to do, and what the ranks answer.

use fulmar_kernels::Transfers;
use ndarray::Array4;
use serde::{Deserialize, Serialize};

use super::controls::Controls;
use super::course::Findings;
use super::device::{DeviceChoice, GpuLimits, Seat};
use super::results::{Iteration, Status};
use super::setting::Setting;
use crate::exchange::Ranks;
use crate::grid::GridError;
use crate::partition::{Deal, Nodes, Outline, Slab};
use crate::schedule::Abilities;

/// What the values that have been dealt to the ranks are for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Purpose {
    /// What a unit volume gains in the balance of each unknown, in the unknowns' units and the grid's length.
    Sources,
    /// Unknowns to start from on the user's grid, instead of from the free stream on the coarsest.
    Start,
    /// A frozen state of the same case. With the same ranks and devices, the run takes the same steps from there.
    Resume(Controls),
}

/// `Put`, `Fetch` and `Echo` go only to the ranks that they concern, and the rest to all.
#[derive(Serialize, Deserialize)]
pub enum Order {
    Open(DeviceChoice, GpuLimits),
    Probe {
        afresh: bool,
    },
    /// So many messages.
    Echo(usize),
    /// From the next start on, with the bytes of its GPU that a rank must stream its fields through, if it must.
    Limit(Option<u64>),
    /// A frozen copy outlasts this, for as long as only `Fetch` and `Put` follow.
    Start(Box<(Setting, Outline, Nodes)>),
    Put(Vec<(Slab, Array4<f64>)>),
    TakeUp(Purpose),
    Step,
    Freeze,
    Fetch(Vec<Slab>),
    Release,
    /// With a status, the run ends.
    Show(Option<Status>),
    Measure,
    /// Until the next `Open`, the rank works alone.
    Detach,
    /// A whole steady point, within so many seconds.
    Solve {
        setting: Box<Setting>,
        continues: bool,
        seconds: Option<f64>,
    },
    /// With the job's exit status.
    Quit(u8),
}

impl Order {
    /// The ranks before this one may already be at work, and cannot be called back, so a failure ends the `job`.
    pub(super) fn start(setting: &Setting, deal: &Deal, rank: usize, job: Ranks) -> Self {
        let nodes = deal.nodes(rank).unwrap_or_else(|error| job.abort(GridError::from(error)));
        Self::Start(Box::new((setting.clone(), deal.outline.clone(), nodes)))
    }
}

/// A rank's answer.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Done,
    Stepped(Iteration, Option<Status>),
    Frozen(Controls),
    Opened(std::result::Result<Seat, String>),
    Fetched(Vec<Array4<f64>>),
    Shown(Box<Findings>),
    /// With whether the point had a warm start, and its steps.
    Solved(Status, bool, Vec<Iteration>, Box<Findings>),
    Probed(Box<Abilities>),
    /// The most bytes of the host's memory so far, and what a GPU has copied.
    Measured(Option<u64>, Transfers),
}

impl Reply {
    /// Whether all ranks have the same one, so that none is sent.
    pub(super) fn is_agreed(&self) -> bool {
        matches!(self, Self::Done | Self::Stepped(..) | Self::Frozen(_))
    }
}
