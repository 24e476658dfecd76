//! Where boxes of cells lie in a field.

use std::ops::Range;

use rayon::prelude::*;

/// The most ghost layers that any scheme needs.
pub const MOST_GHOSTS: usize = 3;

/// A box of cells, and where it lies in the fields that all parts of a device share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// Along each axis, the first fastest. A 2-D part has one cell along the third.
    pub cells: [usize; 3],
    /// The place of its first cell in a field of cells alone.
    pub first_cell: usize,
    /// The place of its first cell in a field with ghost layers, and the steps along each axis there.
    pub origin: usize,
    pub strides: [usize; 3],
}

impl Part {
    /// Lays boxes of cells out one after another, and gives the length of a field with so many ghost layers.
    pub fn pack(dimensions: usize, ghosts: usize, boxes: impl IntoIterator<Item = [usize; 3]>) -> (Vec<Part>, usize) {
        /// Rows start on a multiple of this.
        const ALIGNMENT: usize = 4;
        let (mut first_cell, mut end) = (0, 0);
        let mut parts = Vec::new();
        for cells in boxes {
            let row = (cells[0] + 2 * ghosts).next_multiple_of(ALIGNMENT);
            let plane = row * (cells[1] + 2 * ghosts);
            let ghost_planes = if dimensions == 3 { ghosts } else { 0 };
            let origin = end + ALIGNMENT + ghosts * row + ghost_planes * plane;
            parts.push(Part { cells, first_cell, origin, strides: [1, row, plane] });
            first_cell += cells.iter().product::<usize>();
            end += ALIGNMENT + plane * (cells[2] + 2 * ghost_planes);
        }
        (parts, end)
    }

    /// Fills a field of cells alone on all threads. `fill` is given a part's number, and one of its rows with its `[j, k]`.
    pub fn fill_rows<T: Send>(parts: &[Part], mut cells: &mut [T], fill: impl Fn(usize, [usize; 2], &mut [T]) + Sync) {
        let own = |part: &Part| cells.split_off_mut(..part.cell_count()).expect("every cell has a value");
        Vec::from_iter(parts.iter().map(own)).into_par_iter().enumerate().for_each(|(number, cells)| {
            let [ni, nj, _] = parts[number].cells;
            let rows = cells.par_chunks_mut(ni).enumerate().with_min_len(4096usize.div_ceil(ni));
            rows.for_each(|(row, cells)| fill(number, [row % nj, row / nj], cells));
        });
    }

    pub fn cell_count(&self) -> usize {
        self.cells.iter().product()
    }

    /// A cell's place in a field of cells alone.
    #[inline]
    pub fn cell(&self, [i, j, k]: [usize; 3]) -> usize {
        self.first_cell + i + self.cells[0] * (j + self.cells[1] * k)
    }

    /// A cell's place in a field with ghost layers.
    #[inline]
    pub fn at(&self, [i, j, k]: [usize; 3]) -> usize {
        self.origin + i + j * self.strides[1] + k * self.strides[2]
    }
}

/// A box of cells within a part.
#[derive(Clone, Debug)]
pub struct Portion {
    pub part: Part,
    pub cells: [Range<usize>; 3],
}

impl Portion {
    pub fn whole(part: Part) -> Self {
        Self { part, cells: part.cells.map(|count| 0..count) }
    }

    pub fn cell_count(&self) -> usize {
        self.cells.iter().map(ExactSizeIterator::len).product()
    }

    /// Takes off the cells that can see the ghosts beyond some sides, which are marked `[axis][high]`.
    pub fn peel(&mut self, sides: [[bool; 2]; 3], ghosts: usize) -> Vec<Self> {
        /// Rows are cut only where no vector of lanes is.
        const LANES: usize = 16;
        let mut boundary = Vec::new();
        for axis in (0..3).rev() {
            let (step, count) = (if axis == 0 { LANES } else { 1 }, self.cells[axis].end);
            let start = if sides[axis][0] { ghosts.next_multiple_of(step).min(count) } else { 0 };
            let end = if sides[axis][1] { (count.saturating_sub(ghosts) / step * step).max(start) } else { count };
            for range in [0..start, end..count] {
                self.cells[axis] = range;
                boundary.push(self.clone());
            }
            self.cells[axis] = start..end;
        }
        boundary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rim_holds_each_cell_near_an_exposed_side_and_the_core_all_others() {
        for (cells, marks) in [[40, 7, 9], [3, 1, 5]].into_iter().flat_map(|cells| (0..64).map(move |n| (cells, n))) {
            let sides = [0, 2, 4].map(|bit| [marks >> bit & 1 == 1, marks >> bit & 2 == 2]);
            let mut interior = Portion::whole(Part::pack(3, 2, [cells]).0[0]);
            let boundary = interior.peel(sides, 2);
            for (k, j, i) in ndarray::indices((cells[2], cells[1], cells[0])) {
                let index = [i, j, k];
                let holds = |portion: &&Portion| (0..3).all(|a| portion.cells[a].contains(&index[a]));
                assert_eq!(boundary.iter().chain([&interior]).filter(holds).count(), 1);
                let near = (0..3).any(|a| sides[a][0] && index[a] < 2 || sides[a][1] && index[a] + 2 >= cells[a]);
                assert!(!(near && holds(&&interior)));
            }
        }
    }
}
