//! All that a run records as it goes: its history, its frames and the tally of its forces.

use std::time::{Duration, Instant};

use super::{Run, RunError};
use crate::output::checkpoint::Counts;
use crate::output::{self, ForceStatistics, Frame, Frames, History, OutputError};
use crate::runtime::DistributedSolver;
use crate::solver::{Iteration, Stage, WallFace};

/// Steps in time can take microseconds, so their rows go to the disk no more often than this.
const PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Recorder<'a> {
    run: &'a Run<'a>,
    history: History,
    frames: Frames<'a>,
    pub tally: ForceStatistics,
    /// The work so far, and the time that it has reached if the run is in time.
    pub counts: Counts,
    pub time: Option<f64>,
    /// The seconds of this run's steps, by their kind.
    pub stages: Vec<(&'static str, f64)>,
    followed: Instant,
    flushed: Instant,
    is_failing: bool,
}

impl<'a> Recorder<'a> {
    /// Drops what the folder has from beyond the solver's state. A new run in time gets its first frame.
    pub fn open(run: &'a Run<'a>, solver: &mut DistributedSolver, tally: ForceStatistics) -> Result<Self, RunError> {
        let mut journal = Self {
            run,
            history: History::open(run.folder.path(), run.setup, run.before.iterations)?,
            frames: Frames::open(&run.folder, run.setup, run.before.iterations)?,
            tally,
            counts: run.before,
            time: None,
            stages: Vec::new(),
            followed: Instant::now(),
            flushed: Instant::now(),
            is_failing: false,
        };
        if run.setup.problem.time.is_some() && run.before.iterations == 0 {
            journal.write_frame(solver, 0.0)?;
            journal.flush()?;
        }
        Ok(journal)
    }

    /// Takes note of where a step of this run has led, and gives it numbered over all runs.
    pub fn follow(&mut self, step: Iteration, is_idle: bool) -> Iteration {
        self.counts = self.run.in_all(if is_idle { 0 } else { step.iteration }, step.linear_iterations);
        self.clock(&step);
        self.time = step.moment.as_ref().map(|moment| moment.time);
        let Counts { iterations, linear_iterations, seconds } = self.counts;
        let step = Iteration { iteration: iterations, linear_iterations, ..step };
        if !is_idle {
            self.history.append(&step, seconds);
            self.tally.add(&step, self.run.setup.problem.time.as_ref().and_then(|time| time.average_from));
        }
        step
    }

    fn clock(&mut self, step: &Iteration) {
        let kind = match step.stage {
            _ if step.level > 0 => "coarse grids",
            Stage::DefectCorrection => "defect correction",
            Stage::Newton => "Newton's method",
            Stage::Time => "steps in time, with their frames",
        };
        let seconds = std::mem::replace(&mut self.followed, Instant::now()).elapsed().as_secs_f64();
        match self.stages.iter_mut().find(|(name, _)| *name == kind) {
            Some((_, sum)) => *sum += seconds,
            None => self.stages.push((kind, seconds)),
        }
    }

    /// This takes the place of the solver's frozen copy.
    pub fn write_frame(&mut self, solver: &mut DistributedSolver, time: f64) -> Result<(), RunError> {
        let surface = solver.show()?;
        self.frames.write(Frame::Step(self.counts.iterations), time, &surface, |slab| solver.fetch(slab))?;
        Ok(solver.release()?)
    }

    /// Writes the volume and the walls of a solver that has concluded.
    pub fn write_end(&mut self, solver: &mut DistributedSolver, surface: &[WallFace]) -> Result<(), OutputError> {
        let fetch = |slab: &_| solver.fetch(slab);
        match self.time {
            None => output::write_flow(self.run.folder.path(), self.run.setup, surface, fetch),
            Some(_) if self.frames.has(Frame::Step(self.counts.iterations)) => Ok(()),
            Some(time) => self.frames.write(Frame::Last, time, surface, fetch).and_then(|()| self.frames.flush()),
        }
    }

    /// Keeps the files fresh for whoever watches them.
    pub fn refresh(&mut self) {
        if self.time.is_none() || self.flushed.elapsed() >= PAUSE {
            self.catch_up();
        }
    }

    /// Says whether the files now have everything. The first of a series of failures gets a warning.
    pub fn catch_up(&mut self) -> bool {
        let failure = self.flush().err();
        if let Some(error) = failure.as_ref().filter(|_| !self.is_failing) {
            tracing::warn!("{error}; no checkpoint is written until it can be");
        }
        self.is_failing = failure.is_some();
        !self.is_failing
    }

    pub fn flush(&mut self) -> Result<(), OutputError> {
        let flushed = self.history.flush().and(self.frames.flush());
        self.flushed = Instant::now();
        flushed
    }
}
