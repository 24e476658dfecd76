//! Sharing a launch's tasks among the threads of the current `rayon` pool.
//!
//! A solver makes thousands of launches a second, and waking a thread that has gone to sleep takes as long as one. So the
//! threads that help with a launch stay on for the next, until there is a pause.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A helper goes back to the pool after a pause this long; and after so long in any case, since other work may wait.
const PAUSE: Duration = Duration::from_millis(2);
const LONGEST_STAY: Duration = Duration::from_millis(200);

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// The helpers of one thread, and its present launch.
#[derive(Default)]
struct SpinPool {
    /// Points to a [`Task`] and the number of its calls.
    launch: AtomicPtr<()>,
    untaken: AtomicUsize,
    unfinished: AtomicUsize,
    helpers: AtomicUsize,
    /// That of a task. The launch raises it again: in `rayon::spawn` it would abort the process.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

thread_local! {
    static POOL: Arc<SpinPool> = Arc::default();
}

/// Calls `task` once with each number below `count`.
pub fn parallel_for(count: usize, task: Task) {
    let (helpers, launch) = (count.min(rayon::current_num_threads()).saturating_sub(1), (task, count));
    if helpers == 0 {
        return (0..count).for_each(task);
    }
    POOL.with(|pool| {
        pool.launch.store(std::ptr::from_ref(&launch).cast_mut().cast(), Relaxed);
        pool.unfinished.store(count, Relaxed);
        pool.untaken.store(count, Release);
        let end = End(pool);
        for _ in pool.helpers.fetch_max(helpers, Relaxed)..helpers {
            let pool = pool.clone();
            rayon::spawn(move || pool.help());
        }
        while pool.take_a_task() {}
        drop(end);
        if let Some(panic) = pool.panic.lock().ok().and_then(|mut panic| panic.take()) {
            resume_unwind(panic);
        }
    });
}

impl SpinPool {
    fn take_a_task(&self) -> bool {
        let Ok(untaken) = self.untaken.try_update(AcqRel, Relaxed, |untaken| untaken.checked_sub(1)) else {
            return false;
        };
        // SAFETY: this task is unfinished, so its launch has not reached its `End`: that launch is the present one, and
        // what it has borrowed lives.
        let (task, count) = unsafe { *self.launch.load(Relaxed).cast::<(Task, usize)>() };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| task(count - untaken))) {
            self.panic.lock().into_iter().zip([panic]).for_each(|(mut kept, panic)| *kept = Some(panic));
        }
        self.unfinished.fetch_sub(1, Release);
        true
    }

    fn help(&self) {
        let started = Instant::now();
        let mut worked = started;
        while worked.elapsed() < PAUSE && (worked < started + LONGEST_STAY || self.untaken.load(Relaxed) > 0) {
            if self.take_a_task() {
                worked = Instant::now();
            } else {
                std::thread::yield_now();
            }
        }
        self.helpers.fetch_sub(1, Relaxed);
    }
}

/// Waits for the tasks that have been taken, even if the launch panics.
struct End<'a>(&'a SpinPool);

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
                parallel_for(count, &|n| _ = runs[n].fetch_add(1, Relaxed));
                assert!(runs.into_iter().all(|runs| runs.into_inner() == 1));
            }
        };
        rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap().install(|| rayon::join(launches, launches));
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_launch_and_the_pool_serves_again() {
        rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap().install(|| {
            let fails_on_a_helper = |launcher| {
                std::thread::sleep(Duration::from_millis(5));
                assert!(std::thread::current().id() == launcher, "this panic is expected");
            };
            let launcher = std::thread::current().id();
            assert!(catch_unwind(|| parallel_for(40, &|_| fails_on_a_helper(launcher))).is_err());
            let runs = AtomicUsize::new(0);
            parallel_for(9, &|_| _ = runs.fetch_add(1, Relaxed));
            assert_eq!(runs.into_inner(), 9);
        });
    }
}
