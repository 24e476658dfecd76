//! Smooth maps of the unit interval onto itself. Sampling one at any number of even steps gives a nested family.

use super::spacing::bisect;

/// The map that starts with `slope` and tends to a constant growth ratio. A slope of 1 or more gives even cells.
pub fn from_wall(slope: f64) -> impl Fn(f64) -> f64 + Copy {
    let rate = bisect(1e-6, 100.0, |rate| rate / rate.sinh() < slope);
    move |s| (rate * s).sinh() / rate.sinh()
}

/// The map with these slopes at its ends (Vinokur, J. Comput. Phys. 50, 1983).
pub fn between(first: f64, last: f64) -> impl Fn(f64) -> f64 + Copy {
    let (mean, lean) = ((first * last).sqrt(), (last / first).sqrt());
    // A mean slope above 1 makes the argument of tanh imaginary.
    let shape = move |angle: f64| if mean < 1.0 { angle.tanh() } else { angle.tan() };
    let rate = match mean < 1.0 {
        true => bisect(1e-6, 100.0, |rate| rate / rate.sinh() < mean),
        false => bisect(1e-6, std::f64::consts::PI, |rate| rate / rate.sin() > mean),
    };
    move |s| {
        let even = 0.5 + 0.5 * shape(rate * (s - 0.5)) / shape(0.5 * rate);
        even / (even + lean * (1.0 - even))
    }
}

/// A map's values at the nodes of `cells` even steps.
pub fn sample<T>(cells: usize, map: impl Fn(f64) -> T) -> Vec<T> {
    (0..=cells).map(|node| map(node as f64 / cells as f64)).collect()
}

/// Spreads nodes over the unit interval in proportion to a measure, such as a curve's length.
pub struct Measure {
    /// The measure up to each of many even steps.
    sums: Vec<f64>,
}

impl Measure {
    const STEPS: usize = 4096;

    /// `piece` measures a short interval.
    pub fn new(piece: impl Fn(f64, f64) -> f64) -> Self {
        let mut sums = vec![0.0];
        for step in 0..Self::STEPS {
            sums.push(sums[step] + piece(step as f64 / Self::STEPS as f64, (step + 1) as f64 / Self::STEPS as f64));
        }
        Self { sums }
    }

    pub fn total(&self) -> f64 {
        self.sums[Self::STEPS]
    }

    /// The position that has this fraction of the measure before it.
    pub fn position(&self, fraction: f64) -> f64 {
        self.place_of(fraction * self.total())
    }

    /// The same for so much of it.
    pub fn place_of(&self, sum: f64) -> f64 {
        let step = self.sums[1..Self::STEPS].partition_point(|&start| start <= sum);
        (step as f64 + (sum - self.sums[step]) / (self.sums[step + 1] - self.sums[step])) / Self::STEPS as f64
    }
}

/// The height of y+ = 1 in a turbulent boundary layer a hundredth of `length` from its start, or in a laminar one if
/// that is less.
pub fn wall_unit(unit_reynolds: f64, length: f64) -> f64 {
    let reynolds = 0.01 * unit_reynolds * length;
    let friction = (0.027 * reynolds.powf(-1.0 / 7.0)).max(0.664 / reynolds.sqrt());
    0.01 * length / (reynolds * (0.5 * friction).sqrt())
}
