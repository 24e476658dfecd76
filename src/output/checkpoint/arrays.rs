//! One block's datasets, which are written and read slab by slab.

use std::io;
use std::ops::Range;

use crc32fast::Hasher;
use hdf5::{Dataset, Group, Hyperslab, SliceOrIndex};
use ndarray::{Array4, ArrayD, ArrayViewD};

use super::{MEMORY, NODES, group_name};
use crate::grid::Grid;
use crate::output::layout::{Layout, file_name};
use crate::solver::{Quantities, RestartState, Slab};

/// The datasets of a state's quantities: in a block's group, and in that group's [`MEMORY`].
#[derive(Debug)]
pub(super) struct Names {
    pub unknowns: Vec<&'static str>,
    memory: Vec<String>,
}

impl Names {
    pub fn new(grid: &Grid, quantities: &Quantities, restart: &RestartState) -> Self {
        let unknowns = quantities.unknowns.iter().map(|unknown| file_name(grid, unknown)).collect();
        Self { unknowns, memory: quantities.memory(restart) }
    }
}

/// The slabs must come in the layout's order, for the checksums to be those of whole datasets.
pub(super) struct Arrays<'a> {
    layout: Layout<'a>,
    nodes: Array,
    quantities: Vec<Array>,
}

/// A dataset, and the checksum of its name and of the values that have passed so far.
struct Array(Dataset, Hasher);

impl<'a> Arrays<'a> {
    pub fn create(file: &Group, block: usize, layout: Layout<'a>, names: &Names) -> hdf5::Result<Self> {
        let group = file.create_group(&group_name(block))?;
        let create = |group: &Group, name: &str, shape| group.new_dataset::<f64>().shape(shape).create(name);
        Self::new([&group, &group.create_group(MEMORY)?], layout, names, create)
    }

    pub fn open(file: &Group, block: usize, layout: Layout<'a>, names: &Names) -> hdf5::Result<Self> {
        let group = file.group(&group_name(block))?;
        Self::new([&group, &group.group(MEMORY)?], layout, names, |group, name, shape| {
            let dataset = group.dataset(name)?;
            if dataset.shape() == shape { Ok(dataset) } else { Err(format!("{name} has the wrong shape").into()) }
        })
    }

    fn new(
        [group, memory]: [&Group; 2],
        layout: Layout<'a>,
        names: &Names,
        dataset: impl Fn(&Group, &str, Vec<usize>) -> hdf5::Result<Dataset>,
    ) -> hdf5::Result<Self> {
        let array = |group, name: &str, shape| {
            let mut checksum = Hasher::new();
            checksum.update(name.as_bytes());
            dataset(group, name, shape).map(|dataset| Array(dataset, checksum))
        };
        let nodes = array(group, NODES, [layout.node_shape(), vec![3]].concat())?;
        let places = names.unknowns.iter().map(|&name| (group, name));
        let places = places.chain(names.memory.iter().map(|name| (memory, name.as_str())));
        let quantities = places.map(|(group, name)| array(group, name, layout.cell_shape()));
        Ok(Self { layout, nodes, quantities: quantities.collect::<Result<_, _>>()? })
    }

    pub fn write_nodes(&mut self) -> io::Result<()> {
        for (ranges, nodes) in node_ranges(self.layout).zip(self.layout.nodes()) {
            self.nodes.write(&ranges, nodes?.as_flattened())?;
        }
        Ok(())
    }

    /// Reads the nodes for their checksum alone.
    pub fn pass_nodes(&mut self) -> hdf5::Result<()> {
        node_ranges(self.layout).try_for_each(|ranges| self.nodes.read(&ranges).map(drop))
    }

    pub fn write(&mut self, slab: &Slab, values: &Array4<f64>) -> hdf5::Result<()> {
        assert_eq!(values.shape(), slab.shape(self.quantities.len()), "the values are not those of the slab");
        let ranges = self.layout.ranges(slab);
        let mut quantities = self.quantities.iter_mut().zip(values.outer_iter());
        quantities.try_for_each(|(array, values)| array.write(&ranges, &self.layout.flatten(values)))
    }

    pub fn read(&mut self, slab: &Slab) -> hdf5::Result<Array4<f64>> {
        let (ranges, mut values) = (self.layout.ranges(slab), slab.zeros(self.quantities.len()));
        for (array, values) in self.quantities.iter_mut().zip(values.outer_iter_mut()) {
            self.layout.unflatten(&array.read(&ranges)?, values);
        }
        Ok(values)
    }

    /// Continues the checksum of a file's arrays with these.
    pub fn add_to(self, checksum: &mut Hasher) {
        [self.nodes].into_iter().chain(self.quantities).for_each(|Array(_, own)| checksum.combine(&own));
    }
}

impl Array {
    fn write(&mut self, ranges: &[Range<usize>], values: &[f64]) -> hdf5::Result<()> {
        self.1.update(bytemuck::cast_slice(values));
        let shape: Vec<_> = ranges.iter().map(Range::len).collect();
        self.0.write_slice(ArrayViewD::from_shape(shape, values)?, hyperslab(ranges))
    }

    fn read(&mut self, ranges: &[Range<usize>]) -> hdf5::Result<Vec<f64>> {
        let values = read_box(&self.0, ranges)?;
        self.1.update(bytemuck::cast_slice(&values));
        Ok(values)
    }
}

/// The values within these ranges, with the last running fastest.
pub(super) fn read_box(dataset: &Dataset, ranges: &[Range<usize>]) -> hdf5::Result<Vec<f64>> {
    let values: ArrayD<f64> = dataset.read_slice(hyperslab(ranges))?;
    Ok(values.into_raw_vec_and_offset().0)
}

fn node_ranges(layout: Layout) -> impl Iterator<Item = Vec<Range<usize>>> {
    layout.node_ranges().map(|ranges| ranges.into_iter().chain(std::iter::once(0..3)).collect())
}

fn hyperslab(ranges: &[Range<usize>]) -> Hyperslab {
    ranges.iter().cloned().map(SliceOrIndex::from).collect::<Vec<_>>().into()
}
