//! Sharing a launch's tasks among the threads of the current `rayon` pool.
//!
//! A solver makes thousands of launches a second, and waking a thread that has gone to sleep takes as long as one. So the
//! threads that help with a launch stay on for the next, until there is a pause.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::time::{Duration, Instant};

/// A helper goes back to the pool after a pause this long; and after so long in any case, since other work may wait.
const PAUSE: Duration = Duration::from_millis(2);
const SHIFT: Duration = Duration::from_millis(200);

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// The helpers of one thread, and its present launch.
#[derive(Default)]
struct Team {
    /// Points to a [`Task`] and the number of its calls.
    launch: AtomicPtr<()>,
    untaken: AtomicUsize,
    unfinished: AtomicUsize,
    helpers: AtomicUsize,
}

thread_local! {
    static TEAM: Arc<Team> = Arc::default();
}

/// Calls `task` once with each number below `count`.
pub fn share_out(count: usize, task: Task) {
    let (helpers, launch) = (count.min(rayon::current_num_threads()).saturating_sub(1), (task, count));
    if helpers == 0 {
        return (0..count).for_each(task);
    }
    TEAM.with(|team| {
        team.launch.store(std::ptr::from_ref(&launch).cast_mut().cast(), Relaxed);
        team.unfinished.store(count, Relaxed);
        team.untaken.store(count, Release);
        let _end = End(team);
        for _ in team.helpers.fetch_max(helpers, Relaxed)..helpers {
            let team = team.clone();
            rayon::spawn(move || team.help());
        }
        while team.take_a_task() {}
    });
}

impl Team {
    fn take_a_task(&self) -> bool {
        let Ok(untaken) = self.untaken.try_update(AcqRel, Relaxed, |untaken| untaken.checked_sub(1)) else {
            return false;
        };
        let _done = Done(self);
        // SAFETY: this task is unfinished, so its launch has not reached its `End`: that launch is the present one, and
        // what it has borrowed lives.
        let (task, count) = unsafe { *self.launch.load(Relaxed).cast::<(Task, usize)>() };
        task(count - untaken);
        true
    }

    fn help(&self) {
        let started = Instant::now();
        let mut worked = started;
        while worked.elapsed() < PAUSE && (worked < started + SHIFT || self.untaken.load(Relaxed) > 0) {
            if self.take_a_task() {
                worked = Instant::now();
            } else {
                std::thread::yield_now();
            }
        }
        self.helpers.fetch_sub(1, Relaxed);
    }
}

/// Counts a task as finished, even if it has panicked.
struct Done<'a>(&'a Team);

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.0.unfinished.fetch_sub(1, Release);
    }
}

/// Waits for the tasks that have been taken, likewise.
struct End<'a>(&'a Team);

impl Drop for End<'_> {
    fn drop(&mut self) {
        let untaken = self.0.untaken.swap(0, AcqRel);
        while self.0.unfinished.load(Acquire) > untaken {
            std::thread::yield_now();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_task_has_run_once_when_its_launch_ends_also_with_several_launchers() {
        let launches = || {
            for count in (0..2000).map(|n| n % 23) {
                let runs = Vec::from_iter((0..count).map(|_| AtomicUsize::new(0)));
                share_out(count, &|n| _ = runs[n].fetch_add(1, Relaxed));
                assert!(runs.into_iter().all(|runs| runs.into_inner() == 1));
            }
        };
        rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap().install(|| rayon::join(launches, launches));
    }
}
