//! The subspace that one linear solve hands to the next: GCRO-DR (Parks and others, SIAM J. Sci. Comput. 28, 2006), in its
//! flexible form (Carvalho and others, SIAM J. Matrix Anal. Appl. 32, 2011).
//!
//! GMRES spends most of its vectors on a few slow modes, which change little between solves. Their harmonic Ritz vectors
//! become the first directions of the next solve, at the price of one product each if the operator has changed.

use ndarray::{Array2, Axis, aview1, s};

use super::hessenberg::Hessenberg;

/// Steps of orthogonal iteration. A subspace that these do not settle has a neighbour that is nearly as slow.
const POWERS: usize = 40;

pub struct RecycledSpace<V> {
    /// Preconditioned, and with orthonormal images under the operator of their solve.
    pub vectors: Vec<V>,
    /// Those images, if the operator stays the same.
    pub images: Vec<V>,
    /// The inverse of the preconditioned operator, projected on those images.
    pub inverse: Array2<f64>,
}

impl<V> Default for RecycledSpace<V> {
    fn default() -> Self {
        Self { vectors: Vec::new(), images: Vec::new(), inverse: Array2::zeros((0, 0)) }
    }
}

/// The slowest modes of a solve.
pub struct SlowModes {
    /// In each column, what one has of each of the solve's directions.
    pub weights: Array2<f64>,
    /// What its image has of each vector of the basis.
    pub images: Vec<Vec<f64>>,
    pub inverse: Array2<f64>,
}

impl SlowModes {
    /// `recycled` has, in the solve's basis, what the preconditioner would have made its first directions from. Nothing if
    /// the solve has broken down.
    pub fn new(problem: &Hessenberg, recycled: &Array2<f64>, count: usize) -> Option<Self> {
        // With A Z = V Q R and Z = M^-1 V E, the inverse of A M^-1 on the columns of V Q is Q^T E R^-1.
        let (size, triangle_inverse) = (problem.size(), problem.inverse());
        let mut sources = Array2::eye(size);
        sources.slice_mut(s![..recycled.nrows(), ..recycled.ncols()]).assign(recycled);
        for mut column in sources.columns_mut() {
            let rotated = problem.rotated(&column.to_vec(), size + 1);
            column.assign(&aview1(&rotated[..size]));
        }
        let inverse = sources.dot(&triangle_inverse);
        let modes = dominant_subspace(&inverse, count.min(size));
        let images = modes.columns().into_iter().map(|mode| problem.unrotated(mode)).collect();
        let modes =
            Self { weights: triangle_inverse.dot(&modes), images, inverse: modes.t().dot(&inverse).dot(&modes) };
        modes.weights.iter().chain(&modes.inverse).all(|value| value.is_finite()).then_some(modes)
    }
}

/// An orthonormal basis of the eigenvectors with the largest eigenvalues. It stays real where those are complex.
fn dominant_subspace(matrix: &Array2<f64>, count: usize) -> Array2<f64> {
    // Any start will do that favours no direction.
    let start = Array2::from_shape_fn((matrix.nrows(), count), |(row, column)| {
        ((row * 7 + column * 13 + row * column * column) as f64).sin() + f64::from(row == column)
    });
    (0..POWERS).fold(start, |basis, _| {
        let mut basis = matrix.dot(&basis);
        for n in 0..count {
            let (done, mut rest) = basis.view_mut().split_at(Axis(1), n);
            let mut column = rest.column_mut(0);
            // One pass of Gram-Schmidt leaves too much of a far larger mode.
            for _ in 0..2 {
                column -= &done.dot(&done.t().dot(&column));
            }
            column /= column.dot(&column).sqrt();
        }
        basis
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_complex_pair_gives_its_real_plane() {
        let matrix = array![[0.1, 0.0, 0.0], [1.0, 3.0, -4.0], [2.0, 4.0, 3.0]];
        let basis = dominant_subspace(&matrix, 2);
        assert!(basis.row(0).iter().all(|value| value.abs() < 1e-14));
        assert!((basis.t().dot(&basis) - Array2::<f64>::eye(2)).iter().all(|value| value.abs() < 1e-14));
    }
}
