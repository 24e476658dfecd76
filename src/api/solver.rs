//! The solver that every command and program uses.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fulmar_kernels::Transfers;
use ndarray::Array4;

use super::context::{Context, Machine};
use super::error::RunError;
use super::nodes;
use super::origin::Origin;
use super::prepare::prepare;
use super::solved::Solved;
use crate::case::{Case, Conditions, Setup};
use crate::deformation::Deformation;
use crate::grid::{Block, Grid};
use crate::inspect;
use crate::model::Problem;
use crate::output::checkpoint::{Checkpoint, Counts};
use crate::output::{BoundaryLayer, Copies, Execution, ForceStatistics, Seconds, Summary};
use crate::runtime::{Devices, DistributedSolver, Observer, RuntimeError, Step, Stepper, step_to_end};
use crate::solver::{Iteration, Outcome, Status};

/// A case on its devices, which can be solved again and again: at other conditions, or with its nodes moved.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use fulmar::{Case, Machine, Solver};
///
/// let text = "grid = { airfoil = 'naca0012', cells = [96, 32] }\nflow = { model = 'euler', mach = 0.5, alpha = 1 }";
/// let mut solver = Solver::new(&Case::parse(text, "case.toml".as_ref(), &[])?, Machine::default())?;
/// let first = solver.solve(|_| ControlFlow::Continue(()))?;
///
/// let mut conditions = solver.conditions();
/// conditions.alpha = 2.0;
/// solver.set_conditions(conditions)?;
/// let second = solver.solve(|_| ControlFlow::Continue(()))?;
/// assert!(second.forces.cl > 1.9 * first.forces.cl && second.iterations < first.iterations);
/// # Ok::<(), fulmar::RunError>(())
/// ```
pub struct Solver {
    pub(crate) context: Context,
    /// As it was given; `conditions` replace its own.
    pub(super) case: Case,
    pub(super) conditions: Conditions,
    pub(crate) setup: Setup,
    /// Once it has been needed.
    pub(super) deformation: Option<Arc<Deformation>>,
    pub(crate) flow: DistributedSolver,
    execution: Execution,
    progress: Progress,
}

/// What is known of the present solve.
struct Progress {
    /// When its set-up began, had the caller never paused; and how long that took.
    started: Instant,
    setup: Duration,
    solve: Duration,
    /// What had been copied before its first step, and after its last.
    transfers: [Transfers; 2],
    /// The work of the runs that it resumes, and all work.
    before: Counts,
    counts: Counts,
    statistics: ForceStatistics,
    /// Of a run in time.
    time: Option<f64>,
    status: Option<Status>,
    /// Those that come from the case itself.
    warnings: Vec<String>,
    /// Those of the last outcome.
    layers: Vec<BoundaryLayer>,
}

impl Solver {
    /// Reads or generates the grid, opens the devices, and sets the equations up.
    pub fn new(case: &Case, machine: Machine) -> Result<Self, RunError> {
        Self::open(case, machine, true)
    }

    /// One that is not `is_reused` frees its coarse grids, and can take no other conditions or nodes.
    pub(crate) fn open(case: &Case, machine: Machine, is_reused: bool) -> Result<Self, RunError> {
        let (started, context) = (Instant::now(), Context::new(machine)?);
        context.run(|| {
            let (mut setup, devices) = prepare(case, machine, 1)?;
            let origin = Origin::initial(case, &mut setup)?;
            Self::on(&context, case, setup, devices, origin, is_reused, started)
        })
    }

    /// Called inside the context, for a case whose preparation `started` then.
    pub(crate) fn on(
        context: &Context,
        case: &Case,
        setup: Setup,
        devices: Devices,
        origin: Origin,
        is_reused: bool,
        started: Instant,
    ) -> Result<Self, RunError> {
        let (execution, mut progress) = (Execution::on(&devices), Progress::new(context, &setup, started));
        let new = if is_reused { DistributedSolver::reusable } else { DistributedSolver::new };
        let mut flow = new(&setup.grid, &setup.problem, devices)?;
        if let Some(Checkpoint { counts, statistics, .. }) = origin.load(&mut flow)? {
            (progress.before, progress.counts, progress.statistics) = (counts, counts, statistics);
        }
        progress.setup = started.elapsed();
        Ok(Self {
            context: context.clone(),
            case: case.clone(),
            conditions: case.conditions(),
            setup,
            deformation: None,
            flow,
            execution,
            progress,
        })
    }

    /// The free stream of the next solve, or of the last. With a target lift, `alpha` is the first guess.
    pub fn conditions(&self) -> Conditions {
        self.conditions
    }

    /// Changes the free stream, and keeps the grid. Conditions that a case file could not have are refused, and change
    /// nothing.
    ///
    /// A steady solve starts warm from the last ones if only the angle or the target lift has changed, as the points of a
    /// polar do. A run in time starts again at time 0.
    pub fn set_conditions(&mut self, conditions: Conditions) -> Result<(), RunError> {
        self.context.clone().run(|| {
            let (started, setup) = (Instant::now(), self.setup_at(conditions)?);
            self.conditions = conditions;
            self.set_up_for(setup, started, DistributedSolver::set_conditions)
        })
    }

    /// Each block's nodes, indexed `[k, j, i, xyz]`, in the axes and the index order of the result files.
    pub fn nodes(&self) -> Result<Vec<Array4<f64>>, RunError> {
        Ok(nodes::read(&self.setup.grid).map_err(RuntimeError::from)?)
    }

    /// Moves the nodes, which are laid out as those of [`nodes`](Self::nodes). Ones that fold a cell, part an interface or
    /// bend a symmetry plane are refused, and change nothing.
    ///
    /// The metrics and the wall distance are renewed, and a steady solve starts warm from the last flow. The reference
    /// values stay as they were.
    pub fn set_nodes(&mut self, nodes: &[Array4<f64>]) -> Result<(), RunError> {
        self.context.clone().run(|| {
            let blocks =
                nodes::blocks(&self.setup.grid, nodes).map_err(|problem| self.case.refusal("grid", &problem))?;
            self.move_nodes(blocks).map(|()| self.deformation = None)
        })
    }

    /// Called inside the context.
    pub(super) fn move_nodes(&mut self, blocks: Vec<Block>) -> Result<(), RunError> {
        let (started, setup) = (Instant::now(), self.case.at(self.conditions)?.load_moved(&self.setup, blocks)?);
        self.set_up_for(setup, started, DistributedSolver::set_nodes)
    }

    /// The case in another free stream, on the present nodes.
    pub(super) fn setup_at(&self, conditions: Conditions) -> Result<Setup, RunError> {
        let mut setup = self.case.at(conditions)?.load_after(&self.setup)?;
        setup.grid.blocks.clone_from(&self.setup.grid.blocks);
        Ok(setup)
    }

    /// Called inside the context. `change` tells the ranks.
    pub(crate) fn set_up_for(
        &mut self,
        setup: Setup,
        started: Instant,
        change: fn(&mut DistributedSolver, &Grid, &Problem) -> Result<(), RuntimeError>,
    ) -> Result<(), RunError> {
        self.progress = Progress::new(&self.context, &setup, started);
        change(&mut self.flow, &setup.grid, &setup.problem)?;
        (self.setup, self.progress.setup) = (setup, started.elapsed());
        Ok(())
    }

    /// Iterates to the end. `watch` sees every iteration, and can end the solve as an interruption would.
    ///
    /// A solve that fails to converge is no error, so look at the summary's status. One that has met a limit or an
    /// interruption goes on when this is called again.
    pub fn solve(&mut self, mut watch: impl FnMut(&Iteration) -> ControlFlow<()> + Send) -> Result<Summary, RunError> {
        self.context.clone().run(|| {
            if self.progress.status.is_none_or(Status::can_continue) {
                self.advance(&mut watch)?;
            }
            let outcome = self.outcome(false)?;
            self.summary(&outcome)
        })
    }

    /// The last solve's summary, walls and volume. The solver stays as it is.
    pub fn results(&mut self) -> Result<Solved, RunError> {
        self.context.clone().run(|| {
            let outcome = self.outcome(true)?;
            let summary = self.summary(&outcome)?;
            let solved = Solved::gather(&self.setup, summary, &outcome, &self.flow)?;
            self.flow.release()?;
            Ok(solved)
        })
    }
}

/// These are called inside the context.
impl Solver {
    /// The work so far, with that of the runs that this one resumes.
    pub(crate) fn counts(&self) -> Counts {
        let Progress { before, counts, started, .. } = &self.progress;
        Counts { seconds: before.seconds + started.elapsed().as_secs_f64(), ..*counts }
    }

    /// Those of the last [outcome](Self::outcome).
    pub(crate) fn boundary_layers(&self) -> &[BoundaryLayer] {
        &self.progress.layers
    }

    /// The time that a run in time has reached.
    pub(crate) fn time(&self) -> Option<f64> {
        self.progress.time
    }

    /// Has the ranks stage their state, and gives the rest of a checkpoint.
    pub(crate) fn checkpoint(&mut self) -> Result<Checkpoint, RuntimeError> {
        Ok(Checkpoint {
            restart: self.flow.snapshot()?,
            counts: self.counts(),
            statistics: self.progress.statistics.clone(),
        })
    }

    pub(crate) fn advance<O: Observer<Self>>(&mut self, observer: &mut O) -> Result<Status, O::Error> {
        let (began, &Progress { setup, solve, status, .. }) = (Instant::now(), &self.progress);
        let max_seconds = self.setup.problem.limits.max_seconds;
        let limit_start = if status.is_none() { began - setup } else { began };
        self.progress.started = began - (setup + solve);
        if status.is_none() {
            self.progress.transfers[0] = self.flow.usage()?.1;
        }
        let status = step_to_end(self, max_seconds, limit_start, observer)?;
        self.progress.solve += began.elapsed();
        (self.progress.status, self.progress.transfers[1]) = (Some(status), self.flow.usage()?.1);
        Ok(status)
    }

    /// Says whether a [detached solve](DistributedSolver::begin_detached_solve) has ended.
    pub(crate) fn poll(&mut self) -> bool {
        let Some((status, steps)) = self.flow.poll_detached_solve() else { return false };
        steps.into_iter().for_each(|mut step| self.record(&mut step));
        self.progress.status = Some(status);
        self.progress.solve = self.progress.started.elapsed().saturating_sub(self.progress.setup);
        true
    }

    /// Of a solve that has ended. `with_volume` stages that for [fetching](DistributedSolver::fetch).
    pub(crate) fn outcome(&mut self, with_volume: bool) -> Result<Outcome, RunError> {
        let (status, counts) = (self.progress.status.ok_or(RunError::NotSolved)?, self.progress.counts);
        let has_layers = with_volume || self.setup.settings.has_laminar_runs();
        let outcome = self.flow.outcome(Some(status), has_layers)?;
        let layers = has_layers.then(|| BoundaryLayer::all(&self.setup, &outcome, &mut |slab| self.flow.fetch(slab)));
        self.progress.layers = layers.unwrap_or_default();
        if has_layers && !with_volume {
            self.flow.release()?;
        }
        Ok(Outcome { iterations: counts.iterations, linear_iterations: counts.linear_iterations, ..outcome })
    }

    /// Its total time is that of the set-up and the solve.
    pub(crate) fn summary(&mut self, outcome: &Outcome) -> Result<Summary, RunError> {
        let ((peaks, total), progress) = (self.flow.usage()?, &self.progress);
        let (peaks, [before, after]) = (peaks.unwrap_or_default(), progress.transfers);
        tracing::debug!("the peak memory of each rank, in bytes: {peaks:?}");
        let [setup, solve] = [progress.setup, progress.solve].map(|span| span.as_secs_f64());
        let execution = Execution {
            seconds: Seconds { setup, solve, total: setup + solve },
            transfers: (self.execution.device != "cpu").then(|| Copies {
                setup: before,
                solve: after.since(before),
                total,
            }),
            peak_memory: peaks.into_iter().max(),
            ..self.execution.clone()
        };
        let warnings = [self.context.warnings.texts(), progress.warnings.clone()].concat();
        let summary = Summary::new(&self.setup, outcome, execution).with_layers(progress.layers.clone());
        Ok(summary.after(progress.time, &progress.statistics, warnings))
    }

    /// Numbers a step over all runs, and takes note of it.
    fn record(&mut self, step: &mut Iteration) {
        let Progress { before, counts, statistics, time, .. } = &mut self.progress;
        step.iteration += before.iterations;
        step.linear_iterations += before.linear_iterations;
        *time = step.time_step.as_ref().map(|step| step.time);
        if step.iteration > counts.iterations {
            statistics.add(step, self.setup.problem.time.as_ref().and_then(|time| time.average_from));
        }
        (counts.iterations, counts.linear_iterations) = (step.iteration, step.linear_iterations);
    }
}

impl Stepper for Solver {
    /// The first step of a run that resumes from the answer, or at its end, does no work. It keeps the last one's number.
    fn step(&mut self) -> Result<Step, RuntimeError> {
        let mut step = self.flow.step()?;
        let Iteration { iteration, linear_iterations, .. } = &mut step.iteration;
        if self.progress.before.iterations > 0
            && (*iteration, *linear_iterations, step.status) == (1, 0, Some(Status::Converged))
        {
            *iteration = 0;
        }
        self.record(&mut step.iteration);
        Ok(step)
    }
}

impl Progress {
    fn new(context: &Context, setup: &Setup, started: Instant) -> Self {
        let warnings = inspect::warnings(setup);
        warnings.iter().for_each(|warning| context.warnings.show(warning));
        let (setup, solve, transfers, before, counts, statistics, time, status, layers) = Default::default();
        Self { started, setup, solve, transfers, before, counts, statistics, time, status, warnings, layers }
    }
}
