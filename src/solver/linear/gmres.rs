//! Flexible GMRES (FGMRES; Saad, SIAM J. Sci. Comput. 14, 1993), with classical Gram-Schmidt. It does not restart, but can
//! begin with a [subspace](RecycledSpace) that the last solve has left.

use std::slice::from_ref;

use fulmar_kernels::{KrylovVector, Result};
use ndarray::{Array2, aview1, s};

use super::hessenberg::Hessenberg;
use super::recycling::{RecycledSpace, SlowModes};

/// What GMRES does with its vectors.
pub trait Vector: Sized {
    /// Another of this size.
    fn sibling(&self) -> Result<Self>;
    fn dots(&self, others: &[Self]) -> Result<Vec<f64>>;
    /// Sets it to `keep` times itself plus a weighted sum of `others`, and gives its new length.
    fn combine(&mut self, keep: f64, weights: &[f64], others: &[Self]) -> Result<f64>;
}

pub struct Gmres<F> {
    /// Whether the solve may end, with so many new vectors and this share of the residual left.
    pub has_converged: F,
    /// Whether the preconditioned vectors are kept. Otherwise the preconditioner must be linear, and is applied once more.
    pub is_flexible: bool,
    /// The vectors that a flexible solve leaves for the next.
    pub most_recycled: usize,
    /// Whether that has the same operator, so that their images are worth keeping too.
    pub keeps_operator: bool,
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
        space: &mut RecycledSpace<V>,
    ) -> Result<LinearSolve> {
        let RecycledSpace { vectors: mut recycled, images: mut kept, inverse } = std::mem::take(space);
        let old = recycled.len();
        grow(basis, old + 1, vector)?;
        grow(directions, 1, vector)?;
        // Images that were kept are orthogonalised anew too: in single precision, their error would grow with each restart.
        let mut images = Array2::eye(old);
        for (n, own) in recycled.iter().enumerate() {
            match kept.get_mut(n) {
                Some(image) => std::mem::swap(image, &mut directions[0]),
                None => operator(own, &mut directions[0])?,
            }
            let column = orthogonalise(&mut directions[0], &basis[..n])?;
            basis[n].combine(0.0, &[column[n].recip()], &directions[..1])?;
            images.slice_mut(s![..=n, n]).assign(&aview1(&column));
        }
        let right_side = if old > 0 { orthogonalise(vector, &basis[..old])? } else { vec![norm] };
        let mut length = right_side[old];
        let mut problem = Hessenberg::new(right_side.iter().map(|part| part / norm).collect());
        images.columns().into_iter().for_each(|column| problem.add_column(&column.to_vec()));
        for n in 0.. {
            let direction = if self.is_flexible { n } else { 0 };
            grow(basis, old + n + 1, vector)?;
            grow(directions, direction + 1, vector)?;
            basis[old + n].combine(0.0, &[length.recip()], from_ref(vector))?;
            preconditioner(&basis[old + n], &mut directions[direction])?;
            operator(&directions[direction], vector)?;
            let column = orthogonalise(vector, &basis[..=old + n])?;
            length = column[old + n + 1];
            problem.add_column(&column);
            if !problem.residual().is_finite() || (self.has_converged)(n + 1, problem.residual()) {
                break;
            }
        }
        let weights = problem.solution();
        let form = |sum: &mut V, weights: &[f64], directions: &[V]| -> Result<()> {
            sum.combine(0.0, &weights[old..], &directions[..weights.len() - old])?;
            if old > 0 { sum.combine(1.0, &weights[..old], &recycled).map(drop) } else { Ok(()) }
        };
        if !self.is_flexible {
            assert_eq!(old, 0, "only a flexible solve recycles");
            form(&mut directions[0], &weights, basis)?;
            preconditioner(&directions[0], vector)?;
            return Ok(LinearSolve { residual: problem.residual(), weights });
        }
        let modes = (self.most_recycled > 0)
            .then(|| SlowModes::new(&problem, &images.dot(&inverse), self.most_recycled))
            .flatten();
        if let Some(modes) = modes.as_ref().filter(|_| self.keeps_operator) {
            grow(&mut kept, modes.images.len(), vector)?;
            for (image, weights) in kept.iter_mut().zip(&modes.images) {
                // The basis's last vector has not been given unit length.
                let (last, weights) = weights.split_last().expect("the basis has vectors");
                image.combine(0.0, &[last / length.max(f64::MIN_POSITIVE)], from_ref(vector))?;
                image.combine(1.0, weights, &basis[..weights.len()])?;
            }
        }
        form(vector, &weights, directions)?;
        if let Some(modes) = modes {
            // The basis has served, and lends its memory.
            for (sum, weights) in basis.iter_mut().zip(modes.weights.columns()) {
                form(sum, &weights.to_vec(), directions)?;
            }
            let vectors = basis.drain(..modes.weights.ncols()).collect();
            basis.append(&mut recycled);
            *space = RecycledSpace { vectors, images: kept, inverse: modes.inverse };
        }
        Ok(LinearSolve { residual: problem.residual(), weights })
    }
}

/// Takes its parts along an orthonormal basis out of a vector. Gives those, and then the length that is left.
fn orthogonalise<V: Vector>(vector: &mut V, basis: &[V]) -> Result<Vec<f64>> {
    if basis.is_empty() {
        return Ok(vec![vector.dots(from_ref(vector))?[0].sqrt()]);
    }
    let mut column = vector.dots(basis)?;
    column.push(vector.combine(1.0, &Vec::from_iter(column.iter().map(|dot| -dot)), basis)?);
    Ok(column)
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
            let (gmres, mut vector) = (
                Gmres { has_converged: |_, left| left < 1e-12, is_flexible, most_recycled: 0, keeps_operator: false },
                Vec::new(),
            );
            multiply(&exact, &mut vector).unwrap();
            let norm = vector.combine(1.0, &[], &[]).unwrap();
            let solve = gmres
                .solve(multiply, jacobi, (&mut vector, norm), &mut Default::default(), &mut Default::default())
                .unwrap();
            assert!(solve.weights.len() <= 6 && vector.combine(norm, &[-1.0], from_ref(&exact)).unwrap() < 1e-10);
        }
    }

    /// The cycles that take the residual of a system with four tiny eigenvalues down ten orders, in solves of ten.
    fn cycles_with_restarts((most_recycled, keeps_operator): (usize, bool)) -> usize {
        let diagonal = |n: usize| if n < 4 { 1e-3 * (n + 1) as f64 } else { 1.0 + 0.01 * n as f64 };
        let multiply = |x: &Vec<f64>, product: &mut Vec<f64>| {
            *product = (0..x.len()).map(|n| diagonal(n) * (x[n] + 0.2 * x.get(n + 1).unwrap_or(&0.0))).collect();
            Ok(())
        };
        let gmres =
            Gmres { has_converged: |vectors, _| vectors == 10, is_flexible: true, most_recycled, keeps_operator };
        let (mut residual, mut space, mut workspace) = (vec![0.1; 100], RecycledSpace::default(), Default::default());
        let restart = |_: &usize| {
            let (mut vector, mut product) = (residual.clone(), Vec::new());
            let norm = vector.combine(1.0, &[], &[]).unwrap();
            let copy = |x: &Vec<f64>, answer: &mut Vec<f64>| answer.combine(0.0, &[1.0], from_ref(x)).map(drop);
            let solve = gmres.solve(multiply, copy, (&mut vector, norm), &mut workspace, &mut space).unwrap();
            multiply(&vector, &mut product).unwrap();
            let left = residual.combine(1.0, &[-norm], from_ref(&product)).unwrap();
            assert!((left / norm - solve.residual).abs() < 1e-6, "the residual is the one that was reported");
            left < 1e-10
        };
        10 * (1..1000).find(restart).unwrap()
    }

    #[test]
    fn a_recycled_subspace_takes_the_slow_modes_out_of_later_solves() {
        let [plain, recycling, with_images] = [(0, false), (4, false), (4, true)].map(cycles_with_restarts);
        assert_eq!(with_images, recycling);
        assert!(recycling <= 60 && plain > 3 * recycling, "{recycling} against {plain}");
    }
}
