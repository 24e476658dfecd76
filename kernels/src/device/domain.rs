//! The cells that one launch covers.

use crate::backend::cpu::Tile;
use crate::backend::cuda::Tilings;
use crate::device::Device;
use crate::error::Result;
use crate::launch::{Part, Portion};
use crate::memory::Buffer;
use crate::memory::paging::Coverage;

/// Boxes of cells, in the forms that the back ends launch over.
pub struct Domain {
    pub cell_count: usize,
    pub tiles: Vec<Tile>,
    /// A `Portion` of `map.cu` for each box.
    pub table: Buffer<u32>,
    pub portions: Vec<Portion>,
    pub tilings: Tilings,
    /// Whether it has every cell of its fields.
    is_whole: bool,
}

impl Domain {
    pub fn new(device: &Device, dimensions: usize, portions: impl IntoIterator<Item = Portion>) -> Result<Self> {
        let portions: Vec<_> = portions.into_iter().filter(|portion| portion.cell_count() > 0).collect();
        let (mut rows, mut cell_count) = (Vec::new(), 0);
        for portion @ Portion { part, cells } in &portions {
            let (first, [ni, nj, _]) = (cells.each_ref().map(|cells| cells.start), part.cells);
            let [_, row, plane] = part.strides;
            rows.extend([cell_count, cells[0].len(), cells[1].len(), part.cell(first), ni, ni * nj]);
            rows.extend([part.at(first), row, plane]);
            cell_count += portion.cell_count();
        }
        let table =
            Buffer::from_slice(&device.resident(), 1, &rows.into_iter().map(|entry| entry as u32).collect::<Vec<_>>())?;
        Ok(Self {
            tiles: Tile::small(dimensions, &portions),
            cell_count,
            table,
            portions,
            tilings: Tilings::default(),
            is_whole: true,
        })
    }

    pub(crate) fn coverage(&self) -> Coverage {
        if self.is_whole { Coverage::Whole } else { Coverage::Most }
    }

    /// Consecutive elements with no neighbours.
    pub fn flat(device: &Device, length: usize) -> Result<Self> {
        const ROW: usize = 2048;
        let boxes = [[ROW, length / ROW, 1], [length % ROW, 1, 1]];
        Self::new(device, 2, Part::pack(2, 0, boxes).0.into_iter().map(Portion::whole))
    }

    /// The cells whose stencils reach no other rank, and the rest. `exposed` marks each part's sides that lead to one.
    pub fn interior_and_boundary(
        device: &Device,
        [dimensions, ghosts]: [usize; 2],
        parts: &[Part],
        exposed: &[[[bool; 2]; 3]],
    ) -> Result<[Self; 2]> {
        let mut interior: Vec<_> = parts.iter().copied().map(Portion::whole).collect();
        let boundary: Vec<_> =
            interior.iter_mut().zip(exposed).flat_map(|(interior, &sides)| interior.peel(sides, ghosts)).collect();
        let some = |portions| Self::new(device, dimensions, portions).map(|domain| Self { is_whole: false, ..domain });
        Ok([some(interior)?, some(boundary)?])
    }
}
