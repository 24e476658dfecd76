//! When a run in time takes its steps. Times are the case's: the free stream moves one grid unit in each.

use serde::{Deserialize, Serialize};

use crate::grid::{Frame, Point};
use crate::model::{Method, Precision, Problem, Time};

/// Times that differ by this share are the same.
const ROUNDING: f64 = 1e-9;

/// The case's `[time]`, with its defaults filled in.
#[derive(Clone, Serialize, Deserialize)]
pub struct TimeControl {
    pub method: Method,
    pub single: bool,
    end: f64,
    longest_step: f64,
    pub cfl: f64,
    pub inner_drop: f64,
    pub average_from: Option<f64>,
    frame_every: Option<f64>,
    /// In the solver's axes.
    pub probes: Vec<Point>,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub time: f64,
    /// Zero before the first.
    pub last_step: f64,
    /// The time that the means and variances cover.
    pub averaged: f64,
    /// Whether the last step's equations were left unsolved.
    #[serde(default)]
    pub has_stalled: bool,
}

impl TimeControl {
    pub fn new(problem: &Problem, frame: &Frame) -> Option<Self> {
        let time = problem.time.as_ref()?;
        Some(Self {
            method: time.method(problem.flow.model),
            single: problem.numerics.precision == Precision::F32,
            end: time.end,
            longest_step: time.step.unwrap_or(f64::MAX),
            cfl: time.cfl.unwrap_or_default(),
            inner_drop: time.inner_drop.unwrap_or_default(),
            average_from: time.average_from,
            frame_every: time.frame_every,
            probes: time.probes.iter().map(|point| frame.to_solver(point.0)).collect(),
        })
    }

    pub fn has_ended(&self, clock: &Clock) -> bool {
        clock.time >= self.end * (1.0 - ROUNDING)
    }

    /// Takes a step of at most `stable`, as one of equal steps to the next frame or the end. Says if it reaches a frame.
    pub fn advance(&self, clock: &mut Clock, stable: f64) -> bool {
        let frame = self.frame_every.map(|every| every * ((clock.time * (1.0 + 2.0 * ROUNDING) / every).floor() + 1.0));
        let frame = frame.filter(|&frame| frame <= self.end * (1.0 + ROUNDING));
        let stop = frame.map_or(self.end, |frame| frame.min(self.end));
        let steps = ((stop - clock.time) / stable.min(self.longest_step) - 1e-6).ceil().max(1.0);
        clock.last_step = (stop - clock.time) / steps;
        clock.time = if steps == 1.0 { stop } else { clock.time + clock.last_step };
        steps == 1.0 && frame.is_some()
    }

    /// Adds the last step to the time that is averaged over, and gives its share of that; if it counts.
    pub fn weigh(&self, clock: &mut Clock) -> Option<f64> {
        let weight = Time::weight(self.average_from, clock.time, clock.last_step)?;
        clock.averaged += weight;
        Some(weight / clock.averaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_meet_every_frame_and_the_end_and_are_never_slivers() {
        let (method, probes, frame_every) = (Method::Rk4, Vec::new(), Some(0.1));
        let (end, longest_step, average_from) = (0.75, 0.04, Some(0.31));
        let control = TimeControl {
            method,
            single: false,
            end,
            longest_step,
            cfl: 1.0,
            inner_drop: 0.0,
            average_from,
            frame_every,
            probes,
        };
        let (mut clock, mut frames) = (Clock::default(), Vec::new());
        while !control.has_ended(&clock) {
            let is_frame = control.advance(&mut clock, 0.03);
            frames.extend(is_frame.then_some(clock.time));
            control.weigh(&mut clock);
            assert!((0.02..=0.03).contains(&clock.last_step));
        }
        assert!(frames.into_iter().eq((1..8).map(|n| 0.1 * f64::from(n))));
        assert!(clock.time == 0.75 && (clock.averaged - 0.44).abs() < 1e-12);

        let mut clock = Clock { time: 0.1 - 5e-8, ..clock };
        assert_eq!((0..9).filter(|_| control.advance(&mut clock, 1e-8)).count(), 1);
    }
}
