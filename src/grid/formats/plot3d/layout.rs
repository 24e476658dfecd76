//! The arrangement of a Plot3D file, which is the same in text and in binary.

use crate::grid::block::{Builder, index_at};
use crate::grid::error::{extent, indices, position};
use crate::grid::{Block, MAX_BLOCKS, check};

/// The most values that are read at once.
const BATCH: usize = 1 << 13;
/// A file is measured at least this far, whatever its header promises.
const MEASURED: usize = 1 << 24;

/// How a file holds its numbers. Lengths are in values for text, and in bytes for binary.
pub(super) struct Storage {
    pub unit: &'static str,
    pub integer: usize,
    /// The lengths that a coordinate may have.
    pub reals: &'static [usize],
}

/// The numbers of a file, in order.
pub(super) trait Values {
    fn reals(&mut self, values: &mut [f64]) -> Result<(), String>;
    fn integer(&mut self) -> Result<i64, String>;
}

/// Every way to read the start of a file.
pub(super) struct Header {
    storage: Storage,
    started: bool,
    readings: Vec<Layout>,
}

impl Header {
    /// From the positive integers that a file starts with.
    pub fn new(mut integers: impl Iterator<Item = usize>, storage: Storage) -> Self {
        let Some(first) = integers.next() else { return Self { storage, started: false, readings: Vec::new() } };
        let header: Vec<usize> = [first].into_iter().chain(integers.take(3 * first.min(MAX_BLOCKS))).collect();
        Self { readings: Layout::readings(&header, &storage), started: true, storage }
    }

    /// The length past which a file need not be measured, since no reading within the limits promises so much.
    pub fn longest(&self) -> usize {
        let allowed = self.readings.iter().filter(|layout| check::limits(&layout.sizes).is_ok());
        allowed.map(|layout| layout.length(&self.storage)).fold(MEASURED, usize::max)
    }

    /// The reading that accounts for the whole file.
    ///
    /// `starts_with_count` says whether the first line or record holds one number; a plain stream does not tell.
    pub fn choose(mut self, length: usize, starts_with_count: Option<bool>) -> Result<Layout, String> {
        if !self.started {
            return Err("is not a Plot3D grid: it does not start with a block count or sizes".into());
        }
        self.readings.sort_by_key(|layout| {
            let hinted = starts_with_count.is_none_or(|counted| counted == layout.counted);
            (!hinted, layout.sizes.iter().any(|size| size[0] < 2 || size[1] < 2))
        });
        let (storage, too_long) = (&self.storage, length > self.longest());
        if let Some(layout) = self.readings.iter().find(|layout| layout.length(storage) == length && !too_long) {
            return check::limits(&layout.sizes).map(|()| layout.clone());
        }
        let incomplete = || format!("is not a Plot3D grid of at most {MAX_BLOCKS} blocks: its sizes are incomplete");
        let layout = self.readings.first().ok_or_else(incomplete)?;
        if too_long {
            check::limits(&layout.sizes)?;
        }
        Err(format!(
            "is cut short, or is not a Plot3D grid: its header promises {}, or {} {}, but it holds {}",
            layout.describe(),
            layout.length(storage),
            storage.unit,
            if too_long { "more".into() } else { length.to_string() }
        ))
    }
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
    /// Every flavour that the header allows. Longer headers come first, since a coordinate hardly ever looks like a
    /// size that fits the file.
    fn readings(header: &[usize], storage: &Storage) -> Vec<Self> {
        let mut readings = Vec::new();
        for (counted, dimensions) in [(true, 3), (true, 2), (false, 3), (false, 2)] {
            let (blocks, rest) = if counted { (header[0], &header[1..]) } else { (1, header) };
            let Some(counts) = rest.get(..blocks.saturating_mul(dimensions)) else { continue };
            let sizes: Vec<_> = counts.chunks(dimensions).map(|n| [n[0], n[1], *n.get(2).unwrap_or(&1)]).collect();
            for iblank in [false, true] {
                let layout = |&real| Self { counted, dimensions, sizes: sizes.clone(), iblank, real };
                readings.extend(storage.reals.iter().map(layout));
            }
        }
        readings
    }

    fn header_integers(&self) -> usize {
        usize::from(self.counted) + self.dimensions * self.sizes.len()
    }

    fn nodes(&self) -> usize {
        check::node_count(self.sizes.iter().copied())
    }

    fn length(&self, storage: &Storage) -> usize {
        let node = self.dimensions * self.real + usize::from(self.iblank) * storage.integer;
        self.nodes().saturating_mul(node).saturating_add(self.header_integers() * storage.integer)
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

    fn read_block(&self, size: [usize; 3], number: usize, values: &mut impl Values) -> Result<Block, String> {
        let (mut builder, nodes) = (Builder::new(size), size.iter().product());
        let mut batch = vec![0.0; BATCH.min(nodes)];
        for axis in 0..self.dimensions {
            for start in (0..nodes).step_by(BATCH) {
                let batch = &mut batch[..BATCH.min(nodes - start)];
                values.reals(batch)?;
                builder.extend(axis, batch);
            }
        }
        let block = builder.finish();
        for place in 0..if self.iblank { nodes } else { 0 } {
            if values.integer()? == 0 {
                let index = index_at(place, size);
                return Err(format!(
                    "blanked cells, as in an overset grid, are not supported: iblank is 0 in block {number}, \
                     node {}, at {}",
                    indices(index, self.dimensions),
                    position(block.node(index), self.dimensions)
                ));
            }
        }
        Ok(block)
    }
}
