//! HDF5 as a container of CGNS: a node is a group with a `label` attribute, and its data is the dataset ` data`.

use std::rc::Rc;

use hdf5::dataset::Layout;
use hdf5::plist::file_access::MetadataCacheConfig;
use hdf5::types::{FixedAscii, FloatSize, IntSize, TypeDescriptor};
use hdf5::{Dataset, Group, H5Type, Hyperslab, IndexType, IterationOrder, LinkType, SliceOrIndex};
use ndarray::IxDyn;

use super::container::{self, Array, Result, Stored};
use crate::grid::formats::input::Input;

/// The values that are read at once, if a plane or a compressed chunk has no more.
const BATCH: usize = 1 << 17;
/// The bytes of the file's structure that HDF5 keeps at hand.
const CACHE: usize = 1 << 19;
/// Deflate shrinks nothing further than this.
const PACKING: u64 = 1040;

pub(super) fn is_hdf5(head: &[u8]) -> bool {
    head.starts_with(b"\x89HDF\r\n\x1a\n")
}

/// The root node, and the file's length.
pub(super) fn open(input: &Input) -> Result<(Rc<dyn Stored>, u64)> {
    input.unpacked(|path| {
        let mut options = hdf5::File::with_options();
        // Each node is visited once, so a cache that grew would only take memory.
        let cache = MetadataCacheConfig { initial_size: CACHE, min_size: CACHE, max_size: CACHE, ..Default::default() };
        let file =
            options.with_fapl(|access| access.file_locking(false).mdc_config(&cache)).open(path).map_err(damaged)?;
        let length = path.metadata().map_or(0, |metadata| metadata.len());
        // Before version 3 of CGNS, a dataset's dimensions were listed with the fastest first.
        let traits = FileTraits { length, fastest_first: file.link_exists(" version") };
        Ok((HdfNode::of(file.as_group().map_err(damaged)?, traits)?, length))
    })
}

fn damaged(error: hdf5::Error) -> String {
    format!("the file is cut short or damaged, or is not CGNS: {error}")
}

#[derive(Clone, Copy)]
struct FileTraits {
    length: u64,
    fastest_first: bool,
}

struct HdfNode {
    group: Group,
    traits: FileTraits,
    members: Vec<(String, u64)>,
    /// The members whose names start with a blank, which are not nodes.
    hidden: Vec<String>,
}

impl HdfNode {
    fn of(group: Group, traits: FileTraits) -> Result<Rc<dyn Stored>> {
        let mut links = group.links(IndexType::Name, IterationOrder::Increasing).map_err(damaged)?;
        links.sort_by_key(|(_, link)| link.creation_order);
        // CGNS records a link's target beside it, so HDF5's own links are never followed.
        let names = links.into_iter().filter(|(_, link)| link.link_type == LinkType::Hard).map(|(name, _)| name);
        let (hidden, members): (Vec<_>, Vec<_>) = names.partition(|name| name.starts_with(' '));
        Ok(Rc::new(Self { group, traits, members: members.into_iter().map(|name| (name, 0)).collect(), hidden }))
    }

    fn dataset(&self, name: &str) -> Result<Option<Data>> {
        let present = self.hidden.iter().any(|hidden| hidden == name);
        present.then(|| Data::new(self.group.dataset(name).map_err(damaged)?, self.traits)).transpose()
    }
}

impl Stored for HdfNode {
    fn members(&self) -> &[(String, u64)] {
        &self.members
    }

    fn open(&self, member: &(String, u64)) -> Result<Rc<dyn Stored>> {
        Self::of(self.group.group(&member.0).map_err(damaged)?, self.traits)
    }

    fn label(&self) -> Result<String> {
        let label = self.group.attr("label").and_then(|label| label.read_scalar::<FixedAscii<64>>());
        Ok(container::name(label.map_err(damaged)?.as_bytes()))
    }

    fn link(&self) -> Result<Option<(String, String)>> {
        let text = |name| self.dataset(name)?.map(|data| container::text(&data)).transpose();
        text(" path")?.map(|path| Ok((text(" file")?.unwrap_or_default(), path))).transpose()
    }

    fn array(&self) -> Result<Option<Box<dyn Array + '_>>> {
        Ok(self.dataset(" data")?.map(|data| Box::new(data) as _))
    }
}

struct Data {
    dataset: Dataset,
    traits: FileTraits,
    kind: TypeDescriptor,
    bytes: u64,
    /// With the slowest index first.
    shape: Vec<usize>,
    /// The steps along the slowest index that a chunk spans.
    depth: usize,
}

impl Data {
    fn new(dataset: Dataset, traits: FileTraits) -> Result<Self> {
        let kind = dataset.dtype().and_then(|kind| kind.to_descriptor()).map_err(damaged)?;
        if !matches!(kind, TypeDescriptor::Integer(_) | TypeDescriptor::Unsigned(_) | TypeDescriptor::Float(_)) {
            return Err("its data is neither numbers nor characters".into());
        }
        let bytes = |shape: &[usize]| shape.iter().fold(kind.size() as u64, |bytes, &n| bytes.saturating_mul(n as u64));
        let (shape, stored) = (dataset.get_shape().map_err(damaged)?, dataset.storage_size().min(traits.length));
        let (mut promised, mut depth) = (bytes(&shape), 1);
        // Only contiguous data that is in this file has an offset.
        let held = match dataset.offset().is_none().then(|| dataset.layout()) {
            None | Some(Layout::Compact) => stored,
            Some(Layout::Chunked) => {
                let chunk = dataset.chunk().unwrap_or_default();
                (promised, depth) = (promised.max(bytes(&chunk)), chunk.first().map_or(1, |&depth| depth.max(1)));
                stored.saturating_mul(PACKING)
            }
            _ => 0,
        };
        if promised > held {
            return Err(format!("it promises {promised} bytes of data, but the file holds {stored}"));
        }
        Ok(Self { dataset, traits, kind, bytes: stored, shape, depth })
    }

    /// Reads a short array as it is stored, since HDF5 clears a megabyte for each one that it converts.
    fn read_whole(&self) -> hdf5::Result<Vec<f64>> {
        fn widened<T: H5Type>(dataset: &Dataset, widen: fn(T) -> f64) -> hdf5::Result<Vec<f64>> {
            Ok(dataset.read_raw()?.into_iter().map(widen).collect())
        }
        match self.kind {
            TypeDescriptor::Integer(IntSize::U1) => widened::<i8>(&self.dataset, f64::from),
            TypeDescriptor::Integer(IntSize::U4) => widened::<i32>(&self.dataset, f64::from),
            TypeDescriptor::Integer(IntSize::U8) => widened::<i64>(&self.dataset, |value| value as f64),
            TypeDescriptor::Float(FloatSize::U4) => widened::<f32>(&self.dataset, f64::from),
            _ => self.dataset.read_raw(),
        }
    }
}

impl Array for Data {
    fn shape(&self) -> Vec<usize> {
        if self.traits.fastest_first { self.shape.clone() } else { self.shape.iter().rev().copied().collect() }
    }

    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn read(&self, sink: &mut dyn FnMut(&[f64])) -> Result<()> {
        let count = self.shape.iter().fold(1, |count, &n| n.saturating_mul(count));
        if count <= BATCH {
            let values = self.read_whole().map_err(damaged)?;
            return (values.len() == count).then(|| sink(&values)).ok_or("its data is missing".into());
        }
        let planes = self.shape[0];
        let step = (BATCH / (count / planes)).max(1).next_multiple_of(self.depth);
        for start in (0..planes).step_by(step) {
            let mut ranges: Vec<SliceOrIndex> = self.shape.iter().map(|&length| (0..length).into()).collect();
            ranges[0] = (start..planes.min(start + step)).into();
            let values = self.dataset.read_slice::<f64, _, IxDyn>(Hyperslab::from(ranges)).map_err(damaged)?;
            sink(values.as_slice().expect("a new array is contiguous"));
        }
        Ok(())
    }
}
