//! Dynamic load balancing: the time that an uneven division of cells has wasted, and the ranks' speeds meanwhile.

/// Steps are judged together until they have taken this many seconds, and are at least so many.
const WINDOW: f64 = 0.2;
const FEWEST_STEPS: usize = 2;
/// The least share of the time that a move must save. A decomposition is itself uneven by some per cent.
const WORTHWHILE: f64 = 0.08;
/// No rank is given less than this part of the fastest one's share, so that its speed can still be measured.
const MACH_CUTOFF: f64 = 1e-3;

pub struct LoadMonitor {
    cells: Vec<usize>,
    /// The seconds that the last move took, or else the set-up.
    cost: f64,
    /// Each rank's busy seconds in the open window, and its steps.
    window: Vec<f64>,
    steps: usize,
    /// The same over the windows in a row that have been uneven, and their number.
    uneven: Vec<f64>,
    windows: usize,
}

impl LoadMonitor {
    pub fn new(cells: Vec<usize>, cost: f64) -> Self {
        Self { window: vec![0.0; cells.len()], steps: 0, uneven: vec![0.0; cells.len()], windows: 0, cells, cost }
    }

    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Takes each rank's seconds in a step, less those spent waiting for others.
    pub fn record(&mut self, busy: &[f64]) {
        self.window.iter_mut().zip(busy).for_each(|(sum, seconds)| *sum += seconds);
        self.steps += 1;
        if longest(&self.window) < WINDOW || self.steps < FEWEST_STEPS {
            return;
        }
        if self.loss(&self.window) > WORTHWHILE * longest(&self.window) {
            self.uneven.iter_mut().zip(&self.window).for_each(|(sum, seconds)| *sum += seconds);
            self.windows += 1;
        } else {
            self.uneven.fill(0.0);
            self.windows = 0;
        }
        self.window.fill(0.0);
        self.steps = 0;
    }

    /// Each rank's speed, once the imbalance has wasted as much time as a move takes. However long the run then lasts, that
    /// loses at most twice what knowing its length would. One window alone may be noise.
    pub fn rates_once_worth_a_move(&self) -> Option<Vec<f64>> {
        let loss = (self.windows > 1).then(|| self.loss(&self.uneven))?;
        (loss >= self.cost && loss > WORTHWHILE * longest(&self.uneven)).then(|| self.rates(&self.uneven))
    }

    /// Whether the uneven windows would have been enough shorter with these cells on each rank.
    pub fn gains_by(&self, cells: &[usize]) -> bool {
        let seconds = cells.iter().zip(self.rates(&self.uneven)).map(|(&cells, rate)| cells as f64 / rate);
        longest(&Vec::from_iter(seconds)) < (1.0 - WORTHWHILE) * longest(&self.uneven)
    }

    fn rates(&self, busy: &[f64]) -> Vec<f64> {
        let rate = |(&cells, seconds): (&usize, &f64)| cells as f64 / seconds.max(f64::EPSILON);
        let rates: Vec<_> = self.cells.iter().zip(busy).map(rate).collect();
        let least = MACH_CUTOFF * longest(&rates);
        rates.into_iter().map(|rate| rate.max(least)).collect()
    }

    /// Against a division at which all ranks would have ended together.
    fn loss(&self, busy: &[f64]) -> f64 {
        longest(busy) - self.cells.iter().sum::<usize>() as f64 / self.rates(busy).iter().sum::<f64>()
    }
}

fn longest(seconds: &[f64]) -> f64 {
    seconds.iter().copied().fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CELLS: f64 = 4e5;
    const COST: f64 = 1.0;

    /// Runs four ranks at the speeds that each step has, in cells a second. Gives the steps after which cells were
    /// moved, and the last step's time over the ideal.
    fn simulate(steps: usize, mut speeds: impl FnMut(usize) -> [f64; 4]) -> (Vec<usize>, f64) {
        let (mut monitor, mut moves, mut excess) =
            (LoadMonitor::new(vec![CELLS as usize / 4; 4], COST), Vec::new(), f64::NAN);
        for step in 0..steps {
            let speeds = speeds(step);
            let busy: Vec<_> = monitor.cells.iter().zip(speeds).map(|(&cells, speed)| cells as f64 / speed).collect();
            excess = longest(&busy) * speeds.iter().sum::<f64>() / CELLS;
            monitor.record(&busy);
            if let Some(rates) = monitor.rates_once_worth_a_move() {
                let cells: Vec<_> =
                    rates.iter().map(|rate| (CELLS * rate / rates.iter().sum::<f64>()) as usize).collect();
                assert!(monitor.gains_by(&cells) && !monitor.gains_by(&monitor.cells));
                moves.push(step);
                monitor = LoadMonitor::new(cells, COST);
            }
        }
        (moves, excess)
    }

    fn slowed(when: impl Fn(usize) -> bool) -> impl FnMut(usize) -> [f64; 4] {
        move |step| [1e6, 1e6, if when(step) { 5e5 } else { 1e6 }, 1e6]
    }

    /// Each slow step takes 0.2 s where 0.114 s would do, so the twelfth has paid for the move.
    #[test]
    fn a_rank_at_half_speed_is_relieved_once_that_has_cost_a_move() {
        let (moves, excess) = simulate(300, slowed(|step| step >= 100));
        assert!(matches!(moves[..], [111..=113]) && excess < 1.001, "{moves:?}, {excess}");
    }

    #[test]
    fn a_rank_that_recovers_gets_its_cells_back() {
        let (moves, excess) = simulate(400, slowed(|step| step < 100));
        assert!(moves.len() == 2 && excess < 1.001, "{moves:?}, {excess}");
    }

    #[test]
    fn noise_and_short_spells_move_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(simulate(5000, |_| [(); 4].map(|()| 1e6 * (0.8 + 0.4 * random.f64()))).0, [0; 0]);
        assert_eq!(simulate(5000, slowed(|step| step % 50 < 8)).0, [0; 0]);
        assert_eq!(simulate(50, |step| [1e6, 1e6, if step == 21 { 1e4 } else { 1e6 }, 1e6]).0, [0; 0]);
    }
}
