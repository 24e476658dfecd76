//! Flexible GMRES (FGMRES; Saad, SIAM J. Sci. Comput. 14, 1993), with classical Gram-Schmidt and no restart.

use std::slice::from_ref;

use fulmar_kernels::{KrylovVector, Result};

/// What GMRES does with its vectors.
pub trait Vector: Sized {
    /// Another of this size.
    fn sibling(&self) -> Result<Self>;
    fn dots(&self, others: &[Self]) -> Result<Vec<f64>>;
    /// Sets it to `keep` times itself plus a weighted sum of `others`, and gives its new length.
    fn combine(&mut self, keep: f64, weights: &[f64], others: &[Self]) -> Result<f64>;
}

pub struct Gmres<F> {
    /// Whether the solve may end, with so many vectors and this share of the residual left.
    pub has_converged: F,
    /// Whether the preconditioned vectors are kept. Otherwise the preconditioner must be linear, and is applied once more.
    pub is_flexible: bool,
}

pub struct LinearSolve {
    /// The share of the right-hand side that is left.
    pub residual: f64,
    /// What the solution has of each vector that the operator was applied to.
    pub weights: Vec<f64>,
}

impl<F: Fn(usize, f64) -> bool> Gmres<F> {
    /// `vector` is the right-hand side, whose length is `norm`. It becomes the solution for one of unit length. The
    /// operator and the right preconditioner each write their second argument. `workspace` grows as is needed.
    pub fn solve<V: Vector>(
        &self,
        mut operator: impl FnMut(&V, &mut V) -> Result<()>,
        mut preconditioner: impl FnMut(&V, &mut V) -> Result<()>,
        (vector, norm): (&mut V, f64),
        [basis, directions]: &mut [Vec<V>; 2],
    ) -> Result<LinearSolve> {
        let (mut problem, mut length) = (LeastSquares::new(), norm);
        for n in 0.. {
            let direction = if self.is_flexible { n } else { 0 };
            grow(basis, n + 1, vector)?;
            grow(directions, direction + 1, vector)?;
            basis[n].combine(0.0, &[length.recip()], from_ref(vector))?;
            preconditioner(&basis[n], &mut directions[direction])?;
            operator(&directions[direction], vector)?;
            let mut column = vector.dots(&basis[..=n])?;
            length = vector.combine(1.0, &Vec::from_iter(column.iter().map(|dot| -dot)), &basis[..=n])?;
            column.push(length);
            problem.add_column(column);
            if !problem.residual().is_finite() || (self.has_converged)(n + 1, problem.residual()) {
                break;
            }
        }
        let weights = problem.solve();
        if self.is_flexible {
            vector.combine(0.0, &weights, &directions[..weights.len()])?;
        } else {
            directions[0].combine(0.0, &weights, &basis[..weights.len()])?;
            preconditioner(&directions[0], vector)?;
        }
        Ok(LinearSolve { residual: problem.residual(), weights })
    }
}

fn grow<V: Vector>(vectors: &mut Vec<V>, count: usize, like: &V) -> Result<()> {
    while vectors.len() < count {
        vectors.push(like.sibling()?);
    }
    Ok(())
}

impl Vector for KrylovVector {
    fn sibling(&self) -> Result<Self> {
        self.sibling()
    }

    fn dots(&self, others: &[Self]) -> Result<Vec<f64>> {
        self.dots(others)
    }

    fn combine(&mut self, keep: f64, weights: &[f64], others: &[Self]) -> Result<f64> {
        self.combine(keep, weights, others)
    }
}

/// A Hessenberg matrix against the first unit vector, kept triangular by Givens rotations.
struct LeastSquares {
    columns: Vec<Vec<f64>>,
    rotations: Vec<(f64, f64)>,
    right_side: Vec<f64>,
}

impl LeastSquares {
    fn new() -> Self {
        Self { columns: Vec::new(), rotations: Vec::new(), right_side: vec![1.0] }
    }

    fn add_column(&mut self, mut column: Vec<f64>) {
        let rotate = |(cos, sin): (f64, f64), pair: &mut [f64]| {
            (pair[0], pair[1]) = (cos * pair[0] + sin * pair[1], cos * pair[1] - sin * pair[0]);
        };
        let last = self.columns.len();
        for (row, &rotation) in self.rotations.iter().enumerate() {
            rotate(rotation, &mut column[row..]);
        }
        let length = column[last].hypot(column[last + 1]);
        let rotation = (column[last] / length, column[last + 1] / length);
        self.right_side.push(0.0);
        rotate(rotation, &mut column[last..]);
        rotate(rotation, &mut self.right_side[last..]);
        self.rotations.push(rotation);
        self.columns.push(column);
    }

    fn residual(&self) -> f64 {
        self.right_side[self.columns.len()].abs()
    }

    fn solve(&self) -> Vec<f64> {
        let mut weights = self.right_side[..self.columns.len()].to_vec();
        for (n, column) in self.columns.iter().enumerate().rev() {
            weights[n] /= column[n];
            for row in 0..n {
                weights[row] -= column[row] * weights[n];
            }
        }
        weights
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Vector for Vec<f64> {
        fn sibling(&self) -> Result<Self> {
            Ok(vec![0.0; self.len()])
        }

        fn dots(&self, others: &[Self]) -> Result<Vec<f64>> {
            Ok(others.iter().map(|other| self.iter().zip(other).map(|(a, b)| a * b).sum()).collect())
        }

        fn combine(&mut self, keep: f64, weights: &[f64], others: &[Self]) -> Result<f64> {
            for (n, own) in self.iter_mut().enumerate() {
                *own = keep * *own + weights.iter().zip(others).map(|(weight, other)| weight * other[n]).sum::<f64>();
            }
            Ok(self.iter().map(|value| value * value).sum::<f64>().sqrt())
        }
    }

    /// Upwind convection and diffusion, with Jacobi's preconditioner. In exact arithmetic GMRES ends within the order.
    #[test]
    fn any_operator_is_solved_within_its_order_with_or_without_keeping_the_directions() {
        let diagonal = |n: usize| 3.0 + n as f64;
        let multiply = |x: &Vec<f64>, product: &mut Vec<f64>| {
            let at = |n: usize| x.get(n).copied().unwrap_or(0.0);
            *product = (0..x.len()).map(|n| diagonal(n) * x[n] - 2.0 * at(n.wrapping_sub(1)) - at(n + 1)).collect();
            Ok(())
        };
        let jacobi = |x: &Vec<f64>, answer: &mut Vec<f64>| {
            *answer = x.iter().enumerate().map(|(n, x)| x / diagonal(n)).collect();
            Ok(())
        };
        let exact = vec![1.0, -2.0, 0.5, 3.0, 0.0, -1.0];
        for is_flexible in [true, false] {
            let (gmres, mut vector) = (Gmres { has_converged: |_, left| left < 1e-12, is_flexible }, Vec::new());
            multiply(&exact, &mut vector).unwrap();
            let norm = vector.combine(1.0, &[], &[]).unwrap();
            let solve = gmres.solve(multiply, jacobi, (&mut vector, norm), &mut Default::default()).unwrap();
            assert!(solve.weights.len() <= 6 && vector.combine(norm, &[-1.0], from_ref(&exact)).unwrap() < 1e-10);
        }
    }

    #[test]
    fn the_least_squares_solution_satisfies_the_normal_equations() {
        // The columns (2, 1, 0) and (1, 3, 1) against (1, 0, 0): [5 5; 5 11] y = (2, 1).
        let mut problem = LeastSquares::new();
        problem.add_column(vec![2.0, 1.0]);
        problem.add_column(vec![1.0, 3.0, 1.0]);
        let weights = problem.solve();
        assert!((weights[0] - 17.0 / 30.0).abs() < 1e-15 && (weights[1] + 1.0 / 6.0).abs() < 1e-15);
        assert!((problem.residual() - 30f64.sqrt().recip()).abs() < 1e-15);
    }
}
