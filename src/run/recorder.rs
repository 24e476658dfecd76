//! All that a run writes as it goes: its history and its frames.

use std::time::{Duration, Instant};

use crate::api::{RunError, Solver};
use crate::case::Setup;
use crate::output::{self, Folder, Frame, Frames, History, OutputError};
use crate::solver::{Iteration, Stage, WallFace};

/// Steps in time can take microseconds, so their rows go to the disk no more often than this.
const PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Recorder<'a> {
    pub folder: &'a Folder,
    pub setup: &'a Setup,
    history: History,
    frames: Frames<'a>,
    /// The number of the last iteration.
    iteration: usize,
    /// The seconds of this run's steps, by their kind.
    pub stages: Vec<(&'static str, f64)>,
    stepped: Instant,
    flushed: Instant,
    is_failing: bool,
}

impl<'a> Recorder<'a> {
    /// Drops what the folder has from beyond the solver's state. A new run in time gets its first frame.
    pub fn open(folder: &'a Folder, setup: &'a Setup, solver: &mut Solver) -> Result<Self, RunError> {
        let (iteration, now) = (solver.counts().iterations, Instant::now());
        let (history, frames) =
            (History::open(folder.path(), setup, iteration)?, Frames::open(folder, setup, iteration)?);
        let (stages, is_failing) = Default::default();
        let mut recorder =
            Self { folder, setup, history, frames, iteration, stages, stepped: now, flushed: now, is_failing };
        if setup.problem.time.is_some() && iteration == 0 {
            recorder.write_frame(solver, 0.0)?;
            recorder.flush()?;
        }
        Ok(recorder)
    }

    /// Says whether the step is a new one. That of a run that resumes at its end is not.
    pub fn add(&mut self, step: &Iteration, seconds: f64) -> bool {
        self.clock(step);
        let is_new = std::mem::replace(&mut self.iteration, step.iteration) < step.iteration;
        if is_new {
            self.history.append(step, seconds);
        }
        is_new
    }

    fn clock(&mut self, step: &Iteration) {
        let kind = match step.stage {
            _ if step.level > 0 => "coarse grids",
            Stage::DefectCorrection => "defect correction",
            Stage::Newton => "Newton's method",
            Stage::Time => "steps in time, with their frames",
        };
        let seconds = std::mem::replace(&mut self.stepped, Instant::now()).elapsed().as_secs_f64();
        match self.stages.iter_mut().find(|(name, _)| *name == kind) {
            Some((_, sum)) => *sum += seconds,
            None => self.stages.push((kind, seconds)),
        }
    }

    /// This takes the place of the solver's snapshot.
    pub fn write_frame(&mut self, Solver { flow, .. }: &mut Solver, time: f64) -> Result<(), RunError> {
        let surface = flow.outcome(None, true)?.surface;
        self.frames.write(Frame::Step(self.iteration), time, &surface, |slab| flow.fetch(slab))?;
        Ok(flow.release()?)
    }

    /// Writes the volume and the walls of a solver that has staged its results.
    pub fn write_end(&mut self, solver: &Solver, surface: &[WallFace]) -> Result<(), OutputError> {
        let fetch = |slab: &_| solver.flow.fetch(slab);
        match solver.time() {
            None => output::write_flow(self.folder.path(), self.setup, surface, fetch),
            Some(_) if self.frames.has(Frame::Step(self.iteration)) => Ok(()),
            Some(time) => self.frames.write(Frame::Last, time, surface, fetch).and_then(|()| self.frames.flush()),
        }
    }

    /// Keeps the files fresh for whoever watches them.
    pub fn refresh(&mut self) {
        if self.setup.problem.time.is_none() || self.flushed.elapsed() >= PAUSE {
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
