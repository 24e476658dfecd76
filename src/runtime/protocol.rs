//! What the master tells every rank to do, and what the ranks answer.

use fulmar_kernels::Transfers;
use ndarray::Array4;
use serde::{Deserialize, Serialize};

use super::DeviceProfile;
use super::devices::{DeviceChoice, DeviceInfo, GpuLimits};
use crate::exchange::Comm;
use crate::grid::GridError;
use crate::partition::{Decomposition, GlobalTopology, Nodes, Slab};
use crate::solver::config::SolverConfig;
use crate::solver::driver::RankResults;
use crate::solver::restart::RestartState;
use crate::solver::results::{Iteration, Status};

/// What the values that have been dealt to the ranks are for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Purpose {
    /// What a unit volume gains in the balance of each unknown, in the unknowns' units and the grid's length.
    Sources,
    /// Unknowns to start from on the user's grid, instead of from the free stream on the coarsest.
    Start,
    /// A frozen state of the same case. With the same ranks and devices, the run takes the same steps from there.
    Resume(RestartState),
}

/// `Put`, `Fetch` and `Echo` go only to the ranks that they concern, and the rest to all.
#[derive(Serialize, Deserialize)]
pub enum Command {
    Open(DeviceChoice, GpuLimits),
    Probe {
        afresh: bool,
    },
    /// So many messages.
    Echo(usize),
    /// From the next start on, with the bytes of its GPU that a rank must stream its fields through, if it must.
    Limit(Option<u64>),
    /// A frozen copy outlasts this, for as long as only `Fetch` and `Put` follow.
    Start(Box<(SolverConfig, GlobalTopology, Nodes)>),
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
        config: Box<SolverConfig>,
        continues: bool,
        seconds: Option<f64>,
    },
    /// With the job's exit status.
    Quit(u8),
}

impl Command {
    /// The ranks before this one may already be at work, and cannot be called back, so a failure ends the `job`.
    pub(super) fn start(config: &SolverConfig, deal: &Decomposition, rank: usize, job: Comm) -> Self {
        let nodes = deal.nodes(rank).unwrap_or_else(|error| job.abort(GridError::from(error)));
        Self::Start(Box::new((config.clone(), deal.outline.clone(), nodes)))
    }
}

/// A rank's answer.
#[derive(Serialize, Deserialize)]
pub enum Response {
    Done,
    Stepped(Iteration, Option<Status>),
    Frozen(RestartState),
    Opened(std::result::Result<DeviceInfo, String>),
    Fetched(Vec<Array4<f64>>),
    Shown(Box<RankResults>),
    /// With whether the point had a warm start, and its steps.
    Solved(Status, bool, Vec<Iteration>, Box<RankResults>),
    Probed(Box<DeviceProfile>),
    /// The most bytes of the host's memory so far, and what a GPU has copied.
    Measured(Option<u64>, Transfers),
}

impl Response {
    /// Whether all ranks have the same one, so that none is sent.
    pub(super) fn is_agreed(&self) -> bool {
        matches!(self, Self::Done | Self::Stepped(..) | Self::Frozen(_))
    }
}
