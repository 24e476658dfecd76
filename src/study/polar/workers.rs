//! Sharing a polar's points out over threads, streams of a GPU, or ranks.
//!
//! Each worker has a solver and a fixed run of neighbouring points, so a polar repeats itself bit for bit.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::log::PolarLog;
use super::plan::Task;
use crate::api::{Context, Origin, RunError, Solver};
use crate::case::Case;
use crate::runtime::{Devices, DistributedSolver, break_if_set};
use crate::solver::{Iteration, Status};

/// Between looks at other ranks.
const PAUSE: Duration = Duration::from_millis(1);

/// What all workers share.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a, 'b> {
    pub case: &'a Case,
    pub log: &'a Mutex<PolarLog<'b>>,
    pub interrupt: &'a AtomicBool,
}

struct PointQueue<'a, 'b> {
    shared: Shared<'a, 'b>,
    context: Context,
    /// Until the first point has set the solver up on them.
    devices: Option<Devices>,
    solver: Option<Solver>,
    /// Whether it is another rank, which solves while this thread goes on.
    is_detached: bool,
    /// Those that have not ended, and since when the first has been under way.
    tasks: &'a [Task<'a>],
    since: Option<Instant>,
}

/// With one worker, all ranks share each point. With more, each rank of a job is one.
pub(super) fn work(
    shared: Shared,
    context: &Context,
    devices: Devices,
    workers: usize,
    tasks: &[Task],
) -> Result<(), RunError> {
    let queue = |context: Context, devices: Devices, number: usize, is_detached| {
        let [from, to] = [number, number + 1].map(|number| number * tasks.len() / workers);
        let (devices, tasks) = (Some(devices), &tasks[from..to]);
        PointQueue { shared, context, devices, solver: None, is_detached, tasks, since: None }
    };
    if workers == 1 {
        return finish(vec![queue(context.clone(), devices, 0, false)]);
    }
    let (local, threads) = (if devices.comm().count() > 1 { 1 } else { workers }, rayon::current_num_threads());
    let here = |number: usize| {
        Ok(queue(context.with_threads(((threads + number) / local).max(1))?, devices.alone(0)?, number, false))
    };
    let here = (0..local).map(here).collect::<Result<Vec<_>, RunError>>()?;
    let there = (local..workers).map(|rank| Ok(queue(context.clone(), devices.alone(rank)?, rank, true)));
    let there = there.collect::<Result<Vec<_>, RunError>>()?;
    thread::scope(|scope| {
        let start = |queue: PointQueue<'_, '_>| queue.context.clone().run(|| finish(vec![queue]));
        let here: Vec<_> = here.into_iter().map(|queue| scope.spawn(move || start(queue))).collect();
        let there = finish(there);
        here.into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .fold(there, Result::and)
    })
}

/// After a failure, the others still do their points: a rank that is at work cannot be called back.
fn finish(mut queues: Vec<PointQueue>) -> Result<(), RunError> {
    let mut result = Ok(());
    loop {
        queues.retain_mut(|queue| {
            queue.advance().unwrap_or_else(|error| {
                result = Err(error);
                false
            })
        });
        if queues.is_empty() {
            return result;
        } else if queues.iter().all(|queue| queue.since.is_some()) {
            thread::sleep(PAUSE);
        }
    }
}

impl PointQueue<'_, '_> {
    /// Says whether there is more to do.
    fn advance(&mut self) -> Result<bool, RunError> {
        let Some(task) = self.tasks.first() else { return Ok(false) };
        if self.since.is_none() {
            if self.shared.interrupt.load(Ordering::Relaxed) {
                return Ok(false);
            }
            self.begin(task)?;
        }
        let solver = self.solver.as_mut().expect("a point has begun");
        if !self.is_detached {
            solver.advance(&mut |_: &Iteration| break_if_set(self.shared.interrupt))?;
        } else if !solver.poll() {
            return Ok(true);
        }
        let outcome = solver.outcome(false)?;
        if outcome.status == Status::Interrupted {
            return Ok(false);
        }
        let (summary, seconds) =
            (solver.summary(&outcome)?, self.since.take().map_or(0.0, |since| since.elapsed().as_secs_f64()));
        self.shared.log.lock().expect("no worker has panicked").add(task, &outcome, summary, seconds)?;
        self.tasks = &self.tasks[1..];
        Ok(true)
    }

    fn begin(&mut self, task: &Task) -> Result<(), RunError> {
        let (setup, started) = (task.own_setup(), *self.since.insert(Instant::now()));
        let solver = match (self.devices.take(), &mut self.solver) {
            (None, Some(solver)) => {
                solver.set_up_for(setup, started, DistributedSolver::set_conditions).map(|()| solver)?
            }
            (devices, solver) => {
                let devices = devices.expect("there are devices until there is a solver");
                solver.insert(Solver::on(
                    &self.context,
                    self.shared.case,
                    setup,
                    devices,
                    Origin::FreeStream,
                    true,
                    started,
                )?)
            }
        };
        if self.is_detached {
            solver.flow.begin_detached_solve()?;
        }
        Ok(())
    }
}
