//! The arrangement of a Plot3D file, which is the same in text and in binary.

use ndarray::Array3;

use crate::grid::error::{extent, indices, position};
use crate::grid::{Block, MAX_BLOCKS, check};

/// What is known of a file before its header is read. Lengths are in values for text, and in bytes for binary.
pub(super) struct Medium {
    pub length: usize,
    pub unit: &'static str,
    pub integer: usize,
    /// The lengths that a coordinate may have.
    pub reals: &'static [usize],
    /// Whether the first line or record holds one number, as a block count does; unknown in a plain stream.
    pub starts_with_count: Option<bool>,
}

/// The numbers of a file, in order.
pub(super) trait Values {
    fn real(&mut self) -> Result<f64, String>;
    fn integer(&mut self) -> Result<i64, String>;
}

/// One reading of a header.
#[derive(Clone)]
pub(super) struct Layout {
    counted: bool,
    dimensions: usize,
    sizes: Vec<[usize; 3]>,
    iblank: bool,
    /// The length of a coordinate.
    pub real: usize,
}

impl Layout {
    /// The reading that accounts for the whole file, given the positive integers that it starts with.
    pub fn find(mut integers: impl Iterator<Item = usize>, medium: &Medium) -> Result<Self, String> {
        let first = integers.next().ok_or("is not a Plot3D grid: it does not start with a block count or sizes")?;
        let header: Vec<usize> = [first].into_iter().chain(integers.take(3 * first.min(MAX_BLOCKS))).collect();
        let mut readings = Self::readings(&header, medium);
        readings.sort_by_key(|layout| {
            let hinted = medium.starts_with_count.is_none_or(|counted| counted == layout.counted);
            (!hinted, layout.sizes.iter().any(|size| size[0] < 2 || size[1] < 2))
        });
        match readings.iter().find(|layout| layout.length(medium) == medium.length) {
            Some(layout) => check::limits(layout.sizes.len(), layout.nodes()).map(|()| layout.clone()),
            None => Err(match readings.first() {
                Some(layout) => format!(
                    "is cut short, or is not a Plot3D grid: its header promises {}, or {} {}, but it holds {}",
                    layout.describe(),
                    layout.length(medium),
                    medium.unit,
                    medium.length
                ),
                None => format!("is not a Plot3D grid of at most {MAX_BLOCKS} blocks: its sizes are incomplete"),
            }),
        }
    }

    /// Every flavour that the header allows. Longer headers come first, since a coordinate hardly ever looks like a
    /// size that fits the file.
    fn readings(header: &[usize], medium: &Medium) -> Vec<Self> {
        let mut readings = Vec::new();
        for (counted, dimensions) in [(true, 3), (true, 2), (false, 3), (false, 2)] {
            let (blocks, rest) = if counted { (header[0], &header[1..]) } else { (1, header) };
            let Some(counts) = rest.get(..blocks.saturating_mul(dimensions)) else { continue };
            let sizes: Vec<_> = counts.chunks(dimensions).map(|n| [n[0], n[1], *n.get(2).unwrap_or(&1)]).collect();
            for iblank in [false, true] {
                let layout = |&real| Self { counted, dimensions, sizes: sizes.clone(), iblank, real };
                readings.extend(medium.reals.iter().map(layout));
            }
        }
        readings
    }

    fn header_integers(&self) -> usize {
        usize::from(self.counted) + self.dimensions * self.sizes.len()
    }

    fn nodes(&self) -> usize {
        let each = self.sizes.iter().map(|size| size.iter().fold(1, |product, &n| n.saturating_mul(product)));
        each.fold(0, usize::saturating_add)
    }

    fn length(&self, medium: &Medium) -> usize {
        let node = self.dimensions * self.real + usize::from(self.iblank) * medium.integer;
        self.nodes().saturating_mul(node).saturating_add(self.header_integers() * medium.integer)
    }

    fn describe(&self) -> String {
        let blanking = if self.iblank { " with iblank" } else { "" };
        match self.sizes[..] {
            [size] => format!("a block of {} nodes{blanking}", extent(&size[..self.dimensions])),
            _ => {
                format!("{} {}-D blocks of {} nodes in all{blanking}", self.sizes.len(), self.dimensions, self.nodes())
            }
        }
    }

    /// Reads the blocks from the whole of a file's values.
    pub fn read(&self, values: &mut impl Values) -> Result<Vec<Block>, String> {
        for _ in 0..self.header_integers() {
            values.integer()?;
        }
        self.sizes.iter().zip(1..).map(|(&size, number)| self.read_block(size, number, values)).collect()
    }

    fn read_block(&self, [ni, nj, nk]: [usize; 3], number: usize, values: &mut impl Values) -> Result<Block, String> {
        let mut nodes = vec![[0.0; 3]; ni * nj * nk];
        for coordinate in 0..self.dimensions {
            for node in &mut nodes {
                node[coordinate] = values.real()?;
            }
        }
        let nodes = Array3::from_shape_vec((nk, nj, ni), nodes).expect("there is a node for each index");
        if self.iblank {
            for ((k, j, i), &node) in nodes.indexed_iter() {
                if values.integer()? == 0 {
                    return Err(format!(
                        "blanked cells, as in an overset grid, are not supported: iblank is 0 in block {number}, \
                         node {}, at {}",
                        indices([i, j, k], self.dimensions),
                        position(node, self.dimensions)
                    ));
                }
            }
        }
        Ok(Block { nodes })
    }
}
