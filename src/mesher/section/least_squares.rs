//! Banded linear least squares, by Givens rotations.

use glam::DVec2;

/// A problem with two right-hand sides, kept as the triangular factor of the equations added so far.
pub(super) struct LeastSquares {
    /// Each row from its diagonal on, with its right-hand side.
    rows: Vec<(Vec<f64>, DVec2)>,
}

impl LeastSquares {
    /// No equation may span more than `width` unknowns.
    pub fn new(unknowns: usize, width: usize) -> Self {
        Self { rows: vec![(vec![0.0; width], DVec2::ZERO); unknowns] }
    }

    /// Asks that the unknowns from `first` on, times `coefficients`, sum to `value`. The work is bounded by the width
    /// if equations come in the order of `first`.
    pub fn add(&mut self, first: usize, coefficients: &[f64], mut value: DVec2) {
        let mut rest = coefficients.to_vec();
        for (row, right) in &mut self.rows[first..] {
            if rest.iter().all(|&coefficient| coefficient == 0.0) {
                break;
            }
            rest.resize(row.len(), 0.0);
            if rest[0] != 0.0 {
                let DVec2 { x: cos, y: sin } = DVec2::new(row[0], rest[0]) / row[0].hypot(rest[0]);
                for (kept, new) in row.iter_mut().zip(&mut rest) {
                    (*kept, *new) = (cos * *kept + sin * *new, cos * *new - sin * *kept);
                }
                (*right, value) = (cos * *right + sin * value, cos * value - sin * *right);
            }
            rest.remove(0);
        }
    }

    pub fn solve(&self) -> Vec<DVec2> {
        let mut unknowns = vec![DVec2::ZERO; self.rows.len()];
        for (n, (row, right)) in self.rows.iter().enumerate().rev() {
            let known: DVec2 = row[1..].iter().zip(&unknowns[n + 1..]).map(|(&factor, &value)| factor * value).sum();
            unknowns[n] = (*right - known) / row[0];
        }
        unknowns
    }
}
