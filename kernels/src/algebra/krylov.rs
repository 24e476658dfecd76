//! Vectors with one single-precision value for each unknown of each cell.

use std::sync::Arc;

use crate::device::{Device, Domain};
use crate::error::{Error, Result};
use crate::launch::{CellContext, CellKernel, Field, Kernel, Scalar, Site};
use crate::memory::Buffer;
use crate::real::{Real, each, unroll};

/// Vectors that one launch takes, so that the vector they meet is read once for all of them.
const BATCH: usize = 4;

pub struct KrylovVector {
    device: Device,
    /// All components as one row, with the zeros between them.
    flat: Arc<Domain>,
    pub(crate) values: Buffer<f32>,
}

/// Two lists of vectors that outlast one use only as memory: their values are arbitrary at the start of the next.
#[derive(Default)]
pub struct Workspace([Vec<KrylovVector>; 2]);

impl Workspace {
    /// `work` may add vectors.
    pub fn scope<T, E: From<Error>>(
        &mut self,
        work: impl FnOnce(&mut [Vec<KrylovVector>; 2]) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let result = work(&mut self.0)?;
        self.0.iter_mut().flatten().try_for_each(|vector| vector.values.discard())?;
        Ok(result)
    }
}

impl KrylovVector {
    pub(crate) fn zeros(device: &Device, unknowns: usize, cells: usize) -> Result<Self> {
        let values = Buffer::zeros(device, unknowns, cells)?;
        let flat = Arc::new(Domain::flat(device, (unknowns - 1) * values.field().stride + cells)?);
        Ok(Self { device: device.clone(), flat, values })
    }

    /// Another vector of this size, of zeros.
    pub fn sibling(&self) -> Result<Self> {
        let values = Buffer::zeros(&self.device, self.values.components(), self.values.length())?;
        Ok(Self { device: self.device.clone(), flat: self.flat.clone(), values })
    }

    /// The values, unknown by unknown.
    pub fn read(&self) -> Result<Vec<f32>> {
        self.values.read()
    }

    pub fn write(&mut self, values: &[f32]) -> Result<()> {
        self.values.write(values)
    }

    /// The scalar product with each of `others`.
    pub fn dots(&self, others: &[KrylovVector]) -> Result<Vec<f64>> {
        let mut dots = Vec::with_capacity(others.len());
        for batch in others.chunks(BATCH) {
            let sums = self
                .device
                .cells(&self.flat, &Dots { vector: self.values.field().flat(), others: self.fields(batch) })?;
            dots.extend(&sums[..batch.len()]);
        }
        Ok(dots)
    }

    /// Sets this vector to `keep` times itself plus a weighted sum of `others`, and returns its new length. With `keep`
    /// zero, its old values play no part. A weight beyond single precision changes nothing, and the length is then not
    /// a number: it would spoil the zeros between the components for good.
    pub fn combine(&mut self, mut keep: f64, weights: &[f64], others: &[KrylovVector]) -> Result<f64> {
        assert!(weights.len() == others.len() && !others.is_empty());
        if weights.iter().any(|&weight| !(weight as f32).is_finite()) {
            return Ok(f64::NAN);
        }
        let mut square = 0.0;
        for (weights, batch) in weights.chunks(BATCH).zip(others.chunks(BATCH)) {
            let (others, target) = (self.fields(batch), self.values.field().flat());
            let weights = std::array::from_fn(|n| Scalar(weights.get(n).copied().unwrap_or(0.0)));
            let kept = if keep == 0.0 { others[0] } else { target };
            [square] = self.device.cells(&self.flat, &Combine { kept, keep: Scalar(keep), others, weights, target })?;
            keep = 1.0;
        }
        Ok(square.sqrt())
    }

    /// A short batch repeats its last vector.
    fn fields(&self, batch: &[KrylovVector]) -> [Field<f32>; BATCH] {
        assert!(batch.iter().all(|other| other.flat.cell_count == self.flat.cell_count));
        std::array::from_fn(|n| batch[n.min(batch.len() - 1)].values.field_on(&self.device).flat())
    }
}

#[derive(Clone, Copy)]
struct Dots {
    vector: Field<f32>,
    others: [Field<f32>; BATCH],
}

impl Kernel for Dots {}

impl CellKernel<BATCH> for Dots {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; BATCH] {
        let value = context.load(&self.vector, 0, site.cell);
        each!(|n| value * context.load(&self.others[n], 0, site.cell))
    }
}

#[derive(Clone, Copy)]
struct Combine {
    kept: Field<f32>,
    keep: Scalar,
    others: [Field<f32>; BATCH],
    weights: [Scalar; BATCH],
    target: Field<f32>,
}

impl Kernel for Combine {}

impl CellKernel<1> for Combine {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 1] {
        let mut sum = context.reload(&self.kept, 0, site.cell) * context.scalar(&self.keep);
        unroll!(BATCH, |n| sum =
            context.load(&self.others[n], 0, site.cell).mul_add(context.scalar(&self.weights[n]), sum));
        context.store(&self.target, 0, site.cell, sum);
        [sum.square()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_serves_again_after_an_overflow() {
        let mut others = [KrylovVector::zeros(&Device::cpu(), 2, 3).unwrap()];
        let mut vector = others[0].sibling().unwrap();
        others[0].write(&[1.0; 6]).unwrap();
        for weight in [f64::NAN, 1e300] {
            assert!(vector.combine(0.0, &[weight], &others).unwrap().is_nan());
            vector.write(&[2.0; 6]).unwrap();
            assert_eq!(vector.dots(&others).unwrap(), [12.0]);
        }
    }
}
