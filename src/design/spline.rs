//! Clamped B-splines on the unit interval.

/// Cubic, or of the highest degree that their count allows.
pub struct Basis {
    knots: Vec<f64>,
    degree: usize,
}

impl Basis {
    /// `place` maps evenly spaced knots to their places.
    pub fn new(count: usize, place: impl Fn(f64) -> f64) -> Self {
        let degree = (count - 1).min(3);
        let even = |knot: usize| (knot.saturating_sub(degree) as f64 / (count - degree) as f64).min(1.0);
        Self { knots: (0..=count + degree).map(even).map(place).collect(), degree }
    }

    pub fn count(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    /// Those that are not zero here, by de Boor's recurrence. Outside the interval, the end pieces go on.
    pub fn at(&self, t: f64) -> impl Iterator<Item = (usize, f64)> + Clone + use<> {
        let Self { knots, degree } = self;
        let span = knots.partition_point(|&knot| knot <= t).clamp(degree + 1, self.count()) - 1;
        let mut values = [1.0, 0.0, 0.0, 0.0];
        for order in 1..=*degree {
            let mut carried = 0.0;
            for (n, value) in values[..order].iter_mut().enumerate() {
                let [from, to] = [knots[span + n + 1 - order], knots[span + n + 1]];
                let share = *value / (to - from);
                (*value, carried) = (carried + (to - t) * share, (t - from) * share);
            }
            values[order] = carried;
        }
        (span - degree..=span).zip(values)
    }

    /// Greville's abscissae: as coefficients, they give the identity.
    pub fn abscissae(&self) -> impl Iterator<Item = f64> {
        self.knots[1..].windows(self.degree).take(self.count()).map(|own| own.iter().sum::<f64>() / self.degree as f64)
    }
}

/// A spacing that is dense at both ends.
pub fn cosine(t: f64) -> f64 {
    0.5 - 0.5 * (std::f64::consts::PI * t).cos()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_splines_sum_to_one_and_give_a_straight_line() {
        for count in 2..9 {
            let basis = Basis::new(count, cosine);
            let abscissae = Vec::from_iter(basis.abscissae());
            for t in [-0.1, 0.0, 0.03, 0.5, 0.77, 1.0, 1.1] {
                assert!((basis.at(t).map(|(_, value)| value).sum::<f64>() - 1.0).abs() < 1e-13);
                assert!((basis.at(t).map(|(n, value)| value * abscissae[n]).sum::<f64>() - t).abs() < 1e-13);
            }
        }
    }
}
