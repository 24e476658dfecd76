//! Finding a kernel's best tuning, one setting at a time, from the times of the launches that a run makes anyway.

use std::collections::HashMap;

use super::tuning::{SETTINGS, Tuning};

/// A trial ends when some launch has been timed this often, or after so many launches in all.
const REPEATS: usize = 3;
const MOST_LAUNCHES: usize = 48;
/// The share of the time that a candidate must save.
const WORTHWHILE: f64 = 0.03;
/// A kernel whose launches all take fewer seconds is left alone.
const NEGLIGIBLE: f64 = 1e-4;

/// Tells apart launches of one kernel that do different work.
pub type Signature = [usize; 2];

/// For each launch, how often it was timed, and its least seconds.
type Times = HashMap<Signature, (usize, f64)>;

pub struct Search {
    pub best: Tuning,
    /// Empty while the starting point is being timed.
    best_times: Times,
    /// The candidates that are left for the present setting; the last is on trial.
    candidates: Vec<Tuning>,
    times: Times,
    next_setting: usize,
}

pub enum Progress {
    Going,
    /// These must be compiled for their trials.
    Needs(Vec<Tuning>),
    Found,
    NotWorthIt,
}

impl Search {
    pub fn new(start: Tuning) -> Self {
        Self { best: start, best_times: Times::new(), candidates: vec![start], times: Times::new(), next_setting: 0 }
    }

    pub fn on_trial(&self) -> Tuning {
        self.candidates.last().copied().unwrap_or(self.best)
    }

    /// Takes the time of a launch with the tuning on trial.
    pub fn record(
        &mut self,
        (launch, seconds): (Signature, f64),
        name: &str,
        neighbours: impl Fn(Tuning, usize) -> Vec<Tuning>,
    ) -> Progress {
        let (count, least) = self.times.entry(launch).or_insert((0, seconds));
        (*count, *least) = (*count + 1, least.min(seconds));
        if *count < REPEATS && self.times.values().map(|(count, _)| count).sum::<usize>() < MOST_LAUNCHES {
            return Progress::Going;
        }
        let (candidate, times) = (self.candidates.pop().unwrap_or(self.best), std::mem::take(&mut self.times));
        let shared = times.iter().filter_map(|(launch, own)| Some([own.1, self.best_times.get(launch)?.1]));
        let [own, best] = shared.fold([0.0; 2], |sums, pair| [sums[0] + pair[0], sums[1] + pair[1]]);
        let longest = times.values().map(|&(_, seconds)| seconds).fold(0.0, f64::max);
        tracing::debug!("{name} with {candidate}: {:.0} us, {:.3} of the best so far", longest * 1e6, own / best);
        if self.best_times.is_empty() && longest < NEGLIGIBLE {
            return Progress::NotWorthIt;
        }
        if best == 0.0 && !self.best_times.is_empty() {
            // The run has gone on to other launches, so both are timed again.
            self.candidates.extend([candidate, self.best]);
            self.best_times.clear();
            return Progress::Going;
        }
        if self.best_times.is_empty() || own < (1.0 - WORTHWHILE) * best {
            (self.best, self.best_times) = (candidate, times);
        }
        if !self.candidates.is_empty() {
            return Progress::Going;
        }
        while self.candidates.is_empty() && self.next_setting < SETTINGS {
            self.candidates = neighbours(self.best, self.next_setting);
            self.next_setting += 1;
        }
        if self.candidates.is_empty() { Progress::Found } else { Progress::Needs(self.candidates.clone()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::cuda::program::Shape;

    /// Searches with two launches of different sizes in turn, the first of each trial slowed by a cold cache.
    fn search(seconds: impl Fn(Tuning) -> f64) -> Option<Tuning> {
        let neighbours = |tuning: Tuning, setting: usize| {
            let changes = [&["threads=64", "threads=256"][..], &[], &["loads=textures"], &["persistent=1"], &[]];
            changes[setting].iter().map(|change| tuning.with(change, Shape::Map).unwrap()).collect()
        };
        let (mut search, mut last) = (Search::new(Tuning::usual(Shape::Map)), None);
        for size in [1, 8].into_iter().cycle().take(100) {
            let tuning = search.on_trial();
            let cold = if last.replace(tuning) == Some(tuning) { 1.0 } else { 5.0 };
            match search.record(([size, 0], cold * size as f64 * seconds(tuning)), "", neighbours) {
                Progress::Found => return Some(search.best),
                Progress::NotWorthIt => return None,
                _ => {}
            }
        }
        panic!("the search does not end")
    }

    #[test]
    fn real_gains_are_kept_and_slight_ones_and_cheap_kernels_are_not() {
        let seconds = |tuning: Tuning| {
            let textures = if tuning.loads == crate::backend::cuda::tuning::Loads::Textures { 0.99 } else { 1.0 };
            (1.0 + 16.0 / tuning.threads as f64) * textures * if tuning.persistent { 0.8 } else { 1.0 }
        };
        assert_eq!(search(seconds), Tuning::usual(Shape::Map).with("threads=256,persistent=1", Shape::Map));
        assert_eq!(search(|tuning| 1e-6 * seconds(tuning)), None);
    }
}
