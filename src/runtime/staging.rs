//! A rank's one copy of its share of a field, on its way to or from the master.

use ndarray::{Array4, ArrayView3, ArrayView4, ArrayViewMut3, ArrayViewMut4};

use crate::partition::{Level, Slab};

/// Values on the rank's cells of the finest level, as the kernels hold them: one quantity after another.
#[derive(Default)]
pub struct StagingBuffer {
    pub values: Vec<f64>,
    cells: usize,
    /// In the order of their blocks.
    parts: Vec<Place>,
}

/// Where one part's cells lie in each quantity.
struct Place {
    block: usize,
    first_cell: usize,
    /// From the slowest axis to the fastest.
    shape: [usize; 3],
    /// Which of those axes are the block's k, j and i.
    axes: [usize; 3],
}

impl StagingBuffer {
    pub fn new(level: &Level) -> Self {
        let parts = level.own_parts().map(|(block, part)| Place {
            block,
            first_cell: part.first_cell,
            shape: [2, 1, 0].map(|axis| part.cells[axis]),
            axes: [2, 1, 0].map(|axis| 2 - level.part_axis(block, axis)),
        });
        Self { values: Vec::new(), cells: level.cell_count(), parts: parts.collect() }
    }

    /// The values in a slab of one of the rank's blocks, indexed `[quantity, k, j, i]`.
    pub fn read(&self, slab: &Slab) -> Array4<f64> {
        let mut values = slab.zeros(self.values.len() / self.cells);
        self.read_into(slab, values.view_mut());
        values
    }

    pub fn read_into(&self, slab: &Slab, mut values: ArrayViewMut4<f64>) {
        let Place { first_cell, shape, axes, .. } = *self.place(slab);
        assert_eq!(self.values.len(), values.dim().0 * self.cells, "the shelf holds another field");
        for (kept, mut values) in self.values.chunks(self.cells).zip(values.outer_iter_mut()) {
            let part = ArrayView3::from_shape(shape, &kept[first_cell..]).expect("a part is among the cells");
            values.assign(&part.permuted_axes(axes).slice(slab.in_quantity()));
        }
    }

    pub fn write(&mut self, slab: &Slab, values: ArrayView4<f64>) {
        let Place { first_cell, shape, axes, .. } = *self.place(slab);
        self.values.resize(values.dim().0 * self.cells, 0.0);
        for (kept, values) in self.values.chunks_mut(self.cells).zip(values.outer_iter()) {
            let part = ArrayViewMut3::from_shape(shape, &mut kept[first_cell..]).expect("a part is among the cells");
            part.permuted_axes(axes).slice_mut(slab.in_quantity()).assign(&values);
        }
    }

    /// Empties the buffer.
    pub fn take(&mut self) -> Vec<f64> {
        std::mem::take(&mut self.values)
    }

    fn place(&self, slab: &Slab) -> &Place {
        let index = self.parts.binary_search_by_key(&slab.block, |part| part.block);
        &self.parts[index.expect("the block is this rank's")]
    }
}
