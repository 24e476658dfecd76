//! Solving one steady point after another on the same set-up, here or on another rank.

use std::sync::atomic::AtomicBool;

use super::Devices;
use super::distributed::{deal_for, outcome};
use super::protocol::{Command, Response};
use super::worker::Worker;
use crate::exchange::Comm;
use crate::grid::{Block, Grid};
use crate::model::Problem;
use crate::partition::Decomposition;
use crate::solver::config::SolverConfig;
use crate::solver::{Iteration, Outcome, Result, Status};

pub struct Surveyor<'a> {
    place: Place,
    weights: Vec<f64>,
    /// What has been set up: the blocks, how they are dealt, and the last point's setting.
    ready: Option<(&'a [Block], Decomposition<'a>, SolverConfig)>,
}

pub struct SolvedPoint {
    pub outcome: Outcome,
    /// Whether it started from the points before it.
    pub is_warm: bool,
    pub steps: Vec<Iteration>,
}

enum Place {
    /// With the replies for the last point.
    Here(Box<Worker>, Vec<Response>),
    /// One of a job's ranks, working alone.
    There(Comm, usize),
}

impl<'a> Surveyor<'a> {
    /// All of the device's ranks work on each point.
    pub fn here(device: Devices) -> Self {
        Self { weights: device.weights(), place: Place::Here(Box::new(device.hand), Vec::new()), ready: None }
    }

    /// The rank has an open device, and works alone until it opens another.
    pub fn there(ranks: Comm, rank: usize) -> Self {
        ranks.send(rank, &Command::Detach);
        Self { weights: vec![1.0], place: Place::There(ranks, rank), ready: None }
    }

    /// Here, this returns when the point is solved. It `continues` from the last points, where that is safe.
    pub fn begin(&mut self, grid: &'a Grid, problem: &Problem, continues: bool, interrupt: &AtomicBool) -> Result<()> {
        let config = SolverConfig { keeps_grids: true, ..SolverConfig::new(grid, problem) };
        match &mut self.ready {
            Some((blocks, _, last)) if **blocks == grid.blocks && last.can_become(&config) => *last = config.clone(),
            ready => {
                let deal = deal_for(grid, &self.weights, &config)?;
                match &mut self.place {
                    Place::Here(hand, _) => hand.start(&config, &deal)?,
                    Place::There(ranks, rank) => ranks.send(*rank, &Command::start(&config, &deal, 0, *ranks)),
                }
                *ready = Some((&grid.blocks, deal, config.clone()));
            }
        }
        let seconds = problem.limits.max_seconds;
        let order = |_| Command::Solve { config: Box::new(config.clone()), continues, seconds };
        match &mut self.place {
            Place::Here(hand, replies) => *replies = hand.command_heeding(interrupt, order)?.collect(),
            Place::There(ranks, rank) => ranks.send(*rank, &order(0)),
        }
        Ok(())
    }

    /// The outcome of the point that was begun, once there is one.
    pub fn poll(&mut self) -> Option<SolvedPoint> {
        let mut replies = match &mut self.place {
            Place::Here(_, replies) => std::mem::take(replies),
            Place::There(ranks, rank) => vec![ranks.try_receive(*rank)?],
        };
        let &mut Response::Solved(status, is_warm, ref mut steps, _) = replies.first_mut()? else {
            unreachable!("an order has one kind of reply")
        };
        let steps = std::mem::take(steps);
        let findings = replies.into_iter().map(|reply| match reply {
            Response::Solved(.., findings) => *findings,
            _ => unreachable!("an order has one kind of reply"),
        });
        let outcome = outcome(&self.ready.as_ref()?.1, status, findings);
        // Whatever is not finite must not reach the next point.
        self.ready.take_if(|_| status == Status::Diverged);
        Some(SolvedPoint { outcome, is_warm, steps })
    }
}
