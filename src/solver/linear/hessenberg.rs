//! The small least-squares problem of GMRES.

use ndarray::{Array1, Array2, ArrayView1};

/// An upper Hessenberg matrix `H = Q R`, which Givens rotations keep triangular as it gains columns, and a right-hand side.
pub struct Hessenberg {
    /// Of `R`.
    columns: Vec<Vec<f64>>,
    rotations: Vec<(f64, f64)>,
    /// Times the transpose of `Q`.
    right_side: Vec<f64>,
}

impl Hessenberg {
    pub fn new(right_side: Vec<f64>) -> Self {
        Self { columns: Vec::new(), rotations: Vec::new(), right_side }
    }

    pub fn size(&self) -> usize {
        self.columns.len()
    }

    /// What `column` has below the subdiagonal is left out.
    pub fn add_column(&mut self, column: &[f64]) {
        let (last, mut column) = (self.size(), self.rotated(column, self.size() + 2));
        let length = column[last].hypot(column[last + 1]);
        let rotation = (column[last] / length, column[last + 1] / length);
        self.right_side.resize(self.right_side.len().max(last + 2), 0.0);
        rotate(rotation, &mut column[last..]);
        rotate(rotation, &mut self.right_side[last..]);
        self.rotations.push(rotation);
        self.columns.push(column);
    }

    /// The transpose of `Q` times a vector, which is filled up with zeros to this length.
    pub fn rotated(&self, vector: &[f64], length: usize) -> Vec<f64> {
        let mut vector = vector.to_vec();
        vector.resize(length, 0.0);
        self.rotations.iter().enumerate().for_each(|(row, &rotation)| rotate(rotation, &mut vector[row..]));
        vector
    }

    /// `Q` times a vector, which is filled up with a zero.
    pub fn unrotated(&self, vector: ArrayView1<f64>) -> Vec<f64> {
        let mut vector = Vec::from_iter(vector.iter().copied().chain([0.0]));
        self.rotations.iter().enumerate().rev().for_each(|(row, &(cos, sin))| rotate((cos, -sin), &mut vector[row..]));
        vector
    }

    pub fn residual(&self) -> f64 {
        self.right_side[self.size()].abs()
    }

    pub fn solution(&self) -> Vec<f64> {
        self.back_substituted(self.right_side[..self.size()].into()).to_vec()
    }

    /// The inverse of `R`.
    pub fn inverse(&self) -> Array2<f64> {
        let mut inverse = Array2::eye(self.size());
        for mut column in inverse.columns_mut() {
            let solved = self.back_substituted(column.view());
            column.assign(&solved);
        }
        inverse
    }

    fn back_substituted(&self, vector: ArrayView1<f64>) -> Array1<f64> {
        let mut weights = vector.to_owned();
        for (n, column) in self.columns.iter().enumerate().rev() {
            weights[n] /= column[n];
            for row in 0..n {
                weights[row] -= column[row] * weights[n];
            }
        }
        weights
    }
}

fn rotate((cos, sin): (f64, f64), pair: &mut [f64]) {
    (pair[0], pair[1]) = (cos * pair[0] + sin * pair[1], cos * pair[1] - sin * pair[0]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_squares_solution_satisfies_the_normal_equations() {
        // The columns (2, 1, 0) and (1, 3, 1) against (1, 0, 0): [5 5; 5 11] y = (2, 1).
        let mut problem = Hessenberg::new(vec![1.0]);
        problem.add_column(&[2.0, 1.0]);
        problem.add_column(&[1.0, 3.0, 1.0]);
        let weights = problem.solution();
        assert!((weights[0] - 17.0 / 30.0).abs() < 1e-15 && (weights[1] + 1.0 / 6.0).abs() < 1e-15);
        assert!((problem.residual() - 30f64.sqrt().recip()).abs() < 1e-15);
    }
}
