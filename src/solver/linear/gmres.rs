//! Flexible GMRES (Saad, SIAM J. Sci. Comput. 14, 1993) with classical Gram-Schmidt and no restart.

use fulmar_kernels::KrylovVector;

use super::multigrid::Multigrid;
use crate::solver::Result;
use crate::solver::discretisation::Discretisation;
use crate::solver::nonlinear::fixed_lift::FixedLift;

/// A solve ends with the usual number of vectors, unless it persists and has left more than this share of the residual.
pub const USUAL_VECTORS: usize = 20;
pub const MOST_VECTORS: usize = 50;
const ENOUGH: f64 = 0.3;
/// From this many cells, the preconditioned vectors are not kept: the cycle is linear, so one more gives their sum.
pub const LEAN_FROM: usize = 16_000_000;

/// When a solve may end.
#[derive(Clone, Copy)]
pub struct Goal {
    /// The share of the residual that it may leave.
    pub tolerance: f64,
    pub persists: bool,
}

impl Goal {
    fn is_met(self, vectors: usize, left: f64) -> bool {
        let is_spent = vectors >= USUAL_VECTORS && (!self.persists || left < ENOUGH || vectors == MOST_VECTORS);
        left <= self.tolerance || !left.is_finite() || is_spent
    }
}

pub struct LinearSolve {
    /// The length of the right-hand side, and the share of it that is left.
    pub norm: f64,
    pub left: f64,
    /// The step's change in the angle of attack, in degrees.
    pub turn: f64,
}

/// The vectors, which are allocated as they are first needed.
#[derive(Default)]
pub struct Gmres {
    basis: Vec<KrylovVector>,
    directions: Vec<KrylovVector>,
}

impl Gmres {
    /// Solves the flow's Jacobian against its weighted residual, whose length is `norm`; with a `trim`, as that changes
    /// them. `solution` is for a right-hand side of unit length.
    pub fn solve(
        &mut self,
        (grid, mut trim): (&mut Discretisation, Option<FixedLift>),
        multigrid: &mut Multigrid,
        mut norm: f64,
        goal: Goal,
        solution: &mut KrylovVector,
    ) -> Result<LinearSolve> {
        grow(&mut self.basis, 1, solution)?;
        let mut right_side = grid.flow.weighted_residual();
        if let Some(trim) = &mut trim {
            solution.combine(0.0, &[1.0], std::slice::from_ref(right_side))?;
            (norm, right_side) = (trim.pose(solution)?, &*solution);
        }
        self.basis[0].combine(0.0, &[norm.recip()], std::slice::from_ref(right_side))?;
        let mut problem = LeastSquares::new();
        for n in 0..MOST_VECTORS {
            let direction = if multigrid.is_lean { 0 } else { n };
            grow(&mut self.directions, direction + 1, solution)?;
            multigrid.apply(&grid.flow, &self.basis[n], &mut self.directions[direction])?;
            // Until the end, `solution` holds the new vector before it is scaled.
            grid.flow.multiply(&self.directions[direction], solution)?;
            trim.as_mut().map_or(Ok(()), |trim| trim.complete(grid, solution))?;
            grid.flow.discard_slopes()?;
            let mut column = solution.dots(&self.basis[..=n])?;
            let negated: Vec<f64> = column.iter().map(|dot| -dot).collect();
            let length = solution.combine(1.0, &negated, &self.basis[..=n])?;
            column.push(length);
            problem.add_column(column);
            if goal.is_met(n + 1, problem.residual()) {
                break;
            }
            grow(&mut self.basis, n + 2, solution)?;
            self.basis[n + 1].combine(0.0, &[length.recip()], std::slice::from_ref(solution))?;
        }
        let weights = problem.solve();
        if multigrid.is_lean {
            self.directions[0].combine(0.0, &weights, &self.basis[..weights.len()])?;
            multigrid.apply(&grid.flow, &self.directions[0], solution)?;
        } else {
            solution.combine(0.0, &weights, &self.directions[..weights.len()])?;
        }
        self.basis.iter_mut().chain(&mut self.directions).try_for_each(KrylovVector::discard)?;
        let turn = trim.map_or(Ok(0.0), |trim| trim.finish(solution, &weights, norm))?;
        Ok(LinearSolve { norm, turn, left: if turn.is_finite() { problem.residual() } else { f64::NAN } })
    }

    /// A vector that is free after a solve.
    pub fn scratch(&mut self) -> &mut KrylovVector {
        &mut self.basis[0]
    }
}

fn grow(vectors: &mut Vec<KrylovVector>, count: usize, like: &KrylovVector) -> Result<()> {
    while vectors.len() < count {
        vectors.push(like.sibling()?);
    }
    Ok(())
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
    use super::LeastSquares;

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
