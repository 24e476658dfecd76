//! The commands that the master gives the workers, each with its own type of response.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use fulmar_kernels::{Device, Transfers};
use ndarray::Array4;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::device::{self, DeviceChoice, DeviceInfo, GpuLimits, OpenError};
use super::error::{Result, RuntimeError};
use super::profile::DeviceProfile;
use super::stepping::{Step, Stepper, step_to_end};
use super::worker::{Purpose, Worker};
use crate::exchange::{self, Comm};
use crate::partition::{GlobalTopology, Nodes, Slab};
use crate::solver::{
    ConditionDerivatives, DerivativeRequest, Iteration, RankResults, RestartState, SolverConfig, SolverError, Status,
};

pub trait Command: Into<Message> {
    type Response: Serialize + DeserializeOwned;
    /// Whether all ranks have the same response, so that none is sent.
    const IS_SHARED: bool;

    fn execute(self, worker: &mut Worker) -> Result<Self::Response>;
}

/// Defines each command's struct, what a worker does with it, and the [`Message`] that carries any of them.
macro_rules! commands {
    (@shared shared) => { true };
    (@shared each) => { false };
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } -> $who:ident $response:ty = |$worker:ident| $body:expr;)*) => {
        $(
            $(#[$doc])*
            #[derive(Serialize, Deserialize)]
            pub struct $name { $(pub $field: $kind),* }

            impl Command for $name {
                type Response = $response;
                const IS_SHARED: bool = commands!(@shared $who);

                fn execute(self, $worker: &mut Worker) -> Result<$response> {
                    let Self { $($field),* } = self;
                    $body
                }
            }

            impl From<$name> for Message {
                fn from(command: $name) -> Self {
                    Self::$name(Box::new(command))
                }
            }
        )*

        #[derive(Serialize, Deserialize)]
        pub enum Message {
            $($name(Box<$name>),)*
            /// With the job's exit status.
            ShutDown(u8),
        }

        impl Message {
            fn dispatch(self, worker: &mut Worker, job: Comm) -> ControlFlow<u8> {
                match self {
                    $(Self::$name(command) => respond(*command, worker, job),)*
                    Self::ShutDown(status) => return ControlFlow::Break(status),
                }
                ControlFlow::Continue(())
            }
        }
    };
}

commands! {
    Open { choice: DeviceChoice, limits: GpuLimits } -> each std::result::Result<DeviceInfo, OpenError> = |worker| {
        let opened = device::open(choice, limits, worker.comm);
        worker.device = opened.as_ref().ok().map(|(device, _)| device.clone());
        Ok(opened.map(|(_, info)| info))
    };
    /// Until the next [`Open`], the rank works alone.
    Detach {} -> shared () = |worker| {
        (worker.comm, worker.device) = (Comm::alone(), Some(worker.device().sibling()?));
        Ok(())
    };
    Profile { afresh: bool } -> each DeviceProfile = |worker| {
        Ok(if afresh { DeviceProfile::measure(worker.device(), None) } else { DeviceProfile::of(worker.device(), true) }?)
    };
    /// Sends back so many messages.
    Echo { rounds: usize } -> shared () = |worker| {
        worker.comm.echo(rounds);
        Ok(())
    };
    LimitMemory { bytes: Option<u64> } -> shared () = |worker| {
        worker.memory_limit = bytes;
        Ok(())
    };
    /// Gives the most bytes of the host's memory so far, and what a GPU has copied.
    Usage {} -> each (Option<u64>, Transfers) = |worker| {
        let transfers = worker.device().is_gpu().then(|| worker.device().transfers());
        Ok((exchange::peak_memory(), transfers.unwrap_or_default()))
    };

    SetUp { config: SolverConfig, topology: GlobalTopology, nodes: Nodes } -> shared () = |worker| {
        worker.set_up(config, topology, nodes)
    };
    /// It `continues` from the last solves if only the angle or the target lift has changed.
    SetConditions { config: SolverConfig, continues: bool } -> shared () = |worker| {
        Ok(worker.driver().set_conditions(config, continues)?)
    };
    SetNodes { config: SolverConfig, nodes: Nodes } -> shared () = |worker| Ok(worker.driver().set_nodes(config, nodes)?);
    TakeStep {} -> shared Step = |worker| worker.step();
    Results { status: Option<Status>, with_volume: bool } -> each RankResults = |worker| worker.results(status, with_volume);
    /// A whole solve, by a rank that works alone.
    Solve { max_seconds: Option<f64> } -> each (Status, Vec<Iteration>) = |worker| {
        let mut steps = Vec::new();
        let status = step_to_end(worker, max_seconds, Instant::now(), &mut |step: &Iteration| {
            steps.push(step.clone());
            ControlFlow::Continue(())
        })?;
        Ok((status, steps))
    };
    ByConditions { request: DerivativeRequest } -> shared ConditionDerivatives = |worker| {
        Ok(worker.driver().by_conditions(&request)?)
    };
    ByNodes { nodes: Nodes, terms: Vec<(String, f64)> } -> each Nodes = |worker| Ok(worker.driver().by_nodes(&nodes, &terms)?);

    Snapshot {} -> shared RestartState = |worker| worker.snapshot();
    Put { pieces: Vec<(Slab, Array4<f64>)> } -> shared () = |worker| {
        pieces.iter().for_each(|(slab, values)| worker.staging().write(slab, values.view()));
        Ok(())
    };
    Load { purpose: Purpose } -> shared () = |worker| worker.load(purpose);
    Fetch { slabs: Vec<Slab> } -> each Vec<Array4<f64>> = |worker| {
        worker.finish_download()?;
        Ok(slabs.iter().map(|slab| worker.staged().read(slab)).collect())
    };
    FinishDownload {} -> shared () = |worker| worker.finish_download();
    Release {} -> shared () = |worker| worker.unstage().map(drop);
}

/// Executes the master's commands until it has no more, and gives the job's exit status.
pub fn serve(comm: Comm, device: Option<Device>, interrupt: Arc<AtomicBool>) -> u8 {
    let (job, mut worker) = (comm, Worker::new(comm, device));
    worker.interrupt = interrupt;
    loop {
        let message: Message = job.receive(0);
        if matches!(message, Message::Open(_)) {
            worker.comm = job;
        }
        if let ControlFlow::Break(status) = message.dispatch(&mut worker, job) {
            return status;
        }
    }
}

/// Lets the other ranks stop serving, with this exit status. The master calls this last, however its work has ended.
pub fn shut_down(comm: Comm, status: u8) {
    (1..comm.count()).for_each(|rank| comm.send(rank, &Message::ShutDown(status)));
}

/// Other ranks are in the middle of the same command, and cannot be called back. So a failure aborts the job, unless all
/// have failed alike.
pub fn execute<C: Command>(command: C, worker: &mut Worker) -> Result<C::Response> {
    command.execute(worker).map_err(|error| {
        let is_shared = worker.comm.count() == 1 || matches!(error, RuntimeError::Solver(SolverError::NoGas(_)));
        if is_shared { error } else { worker.comm.abort(error) }
    })
}

fn respond<C: Command>(command: C, worker: &mut Worker, job: Comm) {
    match execute(command, worker) {
        Ok(response) if !C::IS_SHARED => job.send(0, &response),
        // The master knows nothing of a failure of a rank that works alone.
        Err(error) if worker.comm.count() == 1 => job.abort(error),
        _ => {}
    }
}
