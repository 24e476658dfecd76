//! Sharing a polar's points out over threads, streams of a GPU, or ranks.
//!
//! Each worker has a fixed run of neighbouring points, so a polar repeats itself bit for bit.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::log::PolarLog;
use super::plan::Task;
use crate::run::RunError;
use crate::runtime::{Devices, Surveyor};
use crate::solver::{SolverError, Status};

/// Between looks at other ranks.
const PAUSE: Duration = Duration::from_millis(1);

struct PointQueue<'a, 'b> {
    surveyor: Surveyor<'a>,
    tasks: &'a [Task<'a>],
    /// How many have ended, and since when the next has been under way.
    ended: usize,
    since: Option<Instant>,
    book: &'a Mutex<PolarLog<'b>>,
    interrupt: &'a AtomicBool,
}

/// With one worker, all of the device's ranks share each point. With more, each rank of a job is one.
pub(super) fn work(
    device: Devices,
    workers: usize,
    tasks: &[Task],
    book: &Mutex<PolarLog>,
    interrupt: &AtomicBool,
) -> Result<(), RunError> {
    let worker = |surveyor, number: usize| {
        let [from, to] = [number, number + 1].map(|number| number * tasks.len() / workers);
        PointQueue { surveyor, tasks: &tasks[from..to], ended: 0, since: None, book, interrupt }
    };
    if workers == 1 {
        return finish(vec![worker(Surveyor::here(device), 0)]);
    }
    let (ranks, threads) = (device.ranks(), rayon::current_num_threads());
    let local = if ranks.count() > 1 { 1 } else { workers };
    let siblings =
        (0..local).map(|_| device.own().sibling()).collect::<Result<Vec<_>, _>>().map_err(SolverError::from)?;
    thread::scope(|scope| {
        let start = |(number, sibling): (usize, &fulmar_kernels::Device)| {
            let (sibling, threads) = (sibling.clone(), ((threads + number) / local).max(1));
            let pool = crate::run::thread_pool(ranks, NonZeroUsize::new(threads));
            scope.spawn(move || pool?.install(|| finish(vec![worker(Surveyor::here(sibling.into()), number)])))
        };
        let here: Vec<_> = siblings.iter().enumerate().map(start).collect();
        let there = finish((local..workers).map(|rank| worker(Surveyor::there(ranks, rank), rank)).collect());
        here.into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .fold(there, Result::and)
    })
}

/// After a failure, the others still do their points: a rank that is at work cannot be called back.
fn finish(mut workers: Vec<PointQueue>) -> Result<(), RunError> {
    let mut result = Ok(());
    loop {
        workers.retain_mut(|worker| {
            worker.turn().unwrap_or_else(|error| {
                result = Err(error);
                false
            })
        });
        if workers.is_empty() {
            return result;
        } else if workers.iter().all(|worker| worker.since.is_some()) {
            thread::sleep(PAUSE);
        }
    }
}

impl PointQueue<'_, '_> {
    /// Says whether there is more to do.
    fn turn(&mut self) -> Result<bool, RunError> {
        let Some(task) = self.tasks.get(self.ended) else { return Ok(false) };
        if self.since.is_none() {
            if self.interrupt.load(Ordering::Relaxed) {
                return Ok(false);
            }
            let continues = self.tasks[..self.ended].last().is_some_and(|last| last.mach == task.mach);
            self.since = Some(Instant::now());
            self.surveyor.begin(&task.setup.grid, task.problem, continues, self.interrupt)?;
        }
        let Some(solved) = self.surveyor.poll() else { return Ok(true) };
        let seconds = self.since.take().map_or(0.0, |since| since.elapsed().as_secs_f64());
        self.ended += 1;
        if solved.outcome.status == Status::Interrupted {
            return Ok(false);
        }
        self.book.lock().expect("no worker has panicked").add(task, &solved, seconds)?;
        Ok(true)
    }
}
