//! The quadratic subproblem of a step, which Clarabel solves.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};
use ndarray::Array2;

/// The cost of a unit of violation. With it there is a step even if the linearised constraints leave none.
const ELASTIC: f64 = 1e3;

/// The least of `gradient . d + d . hessian d / 2`, where no `value + slopes . d` is negative.
pub struct Subproblem<'a> {
    pub hessian: &'a Array2<f64>,
    pub gradient: &'a [f64],
    pub constraints: Vec<(f64, &'a [f64])>,
    /// Of each component of the step.
    pub bounds: Vec<[f64; 2]>,
}

impl Subproblem<'_> {
    /// The step, and the constraints' multipliers.
    pub fn solve(&self) -> Option<(Vec<f64>, Vec<f64>)> {
        // In these units the Hessian has a unit diagonal. The last unknown is the violation.
        let (units, count) = (self.hessian.diag().mapv(|own| own.sqrt().recip()), self.gradient.len());
        let upper = self.hessian.indexed_iter().filter(|((m, n), own)| m <= n && **own != 0.0);
        let hessian = sparse([count + 1; 2], upper.map(|((m, n), own)| (m, n, own * units[m] * units[n])));
        let costs = Vec::from_iter(self.gradient.iter().zip(&units).map(|(own, unit)| own * unit).chain([ELASTIC]));
        let (mut entries, mut limits) = (Vec::new(), Vec::new());
        let mut add = |row: Vec<(usize, f64)>, limit: f64| {
            entries.extend(row.into_iter().filter(|(_, own)| *own != 0.0).map(|(n, own)| (limits.len(), n, own)));
            limits.push(limit);
        };
        for (value, slopes) in &self.constraints {
            add(slopes.iter().zip(&units).map(|(own, unit)| -own * unit).chain([-1.0]).enumerate().collect(), *value);
        }
        add(vec![(count, -1.0)], 0.0);
        for (n, [least, most]) in self.bounds.iter().enumerate().filter(|(_, [least, most])| least < most) {
            add(vec![(n, -units[n])], -least);
            add(vec![(n, units[n])], *most);
        }
        let (matrix, cones) =
            (sparse([limits.len(), count + 1], entries), [SupportedConeT::NonnegativeConeT(limits.len())]);
        let settings = DefaultSettings { verbose: false, tol_gap_abs: 1e-10, ..DefaultSettings::default() };
        let mut solver = DefaultSolver::new(&hessian, &costs, &matrix, &limits, &cones, settings).ok()?;
        solver.solve();
        let found = solver.solution;
        let step = found.x.iter().zip(&units).zip(&self.bounds).map(|((own, unit), [a, b])| (own * unit).clamp(*a, *b));
        matches!(found.status, SolverStatus::Solved | SolverStatus::AlmostSolved)
            .then(|| (step.collect(), found.z[..self.constraints.len()].into()))
    }
}

fn sparse([rows, columns]: [usize; 2], entries: impl IntoIterator<Item = (usize, usize, f64)>) -> CscMatrix<f64> {
    let (is, js, values) = entries.into_iter().collect();
    CscMatrix::new_from_triplets(rows, columns, is, js, values)
}
