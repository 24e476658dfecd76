//! A CGNS tree, and the nodes that a structured grid is made of.

use fulmar::grid::Block;

#[derive(Clone, Debug)]
pub enum Data {
    None,
    Text(String),
    /// With their shape, the fastest index first.
    Integers(Vec<usize>, Vec<i64>),
    Reals(Vec<usize>, Vec<f64>),
    /// A file, which may be empty, and a path in it.
    Link(String, String),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub label: String,
    pub data: Data,
    pub children: Vec<Node>,
}

/// The choices that a writer has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub hdf5: bool,
    /// ADF: pointers as text. HDF5: the dimensions in Fortran's order, and no checksums.
    pub old: bool,
    /// ADF only.
    pub big_endian: bool,
    pub long_integers: bool,
    pub single_reals: bool,
    /// ADF: data in several chunks. HDF5: compressed.
    pub chunked: bool,
}

impl Style {
    pub fn numbered(bits: u8) -> Self {
        let [hdf5, old, big_endian, long_integers, single_reals, chunked] = std::array::from_fn(|n| bits >> n & 1 == 1);
        Self { hdf5, old, big_endian, long_integers, single_reals, chunked }
    }

    pub fn data_type(self, data: &Data) -> &'static str {
        match data {
            Data::None => "MT",
            Data::Text(_) => "C1",
            Data::Integers(..) => ["I4", "I8"][usize::from(self.long_integers)],
            Data::Reals(..) => ["R8", "R4"][usize::from(self.single_reals)],
            Data::Link(..) => "LK",
        }
    }
}

impl Node {
    pub fn new(name: &str, label: &str, data: Data) -> Self {
        Self { name: name.into(), label: label.into(), data, children: Vec::new() }
    }

    /// A node with no data, whose label is its name with `_t`.
    pub fn group(name: &str, children: impl IntoIterator<Item = Self>) -> Self {
        Self::new(name, &format!("{name}_t"), Data::None).with(children)
    }

    /// The same with text.
    pub fn word(name: &str, text: &str) -> Self {
        Self::new(name, &format!("{name}_t"), Data::Text(text.into()))
    }

    pub fn link(name: &str, file: &str, path: &str) -> Self {
        Self::new(name, "", Data::Link(file.into(), path.into()))
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// The bytes of a file that has this root.
    pub fn file(&self, style: Style) -> Vec<u8> {
        if style.hdf5 { super::hdf::file(self, style) } else { super::adf::file(self, style) }
    }
}

pub fn root(bases: impl IntoIterator<Item = Node>) -> Node {
    let version = Node::new("CGNSLibraryVersion", "CGNSLibraryVersion_t", Data::Reals(vec![1], vec![3.4]));
    Node::new("ADF MotherNode", "Root Node of ADF File", Data::None).with([version]).with(bases)
}

pub fn base(name: &str, dimensions: i64, children: impl IntoIterator<Item = Node>) -> Node {
    Node::new(name, "CGNSBase_t", Data::Integers(vec![2], vec![dimensions; 2])).with(children)
}

pub fn reals(name: &str, values: &[f64]) -> Node {
    Node::new(name, "DataArray_t", Data::Reals(vec![values.len()], values.to_vec()))
}

pub fn coordinates(block: &Block) -> Node {
    let (nodes, shape) = (block.read_all().unwrap(), &block.size()[..block.dimensions()]);
    let array = |(axis, name)| {
        Node::new(
            name,
            "DataArray_t",
            Data::Reals(shape.to_vec(), nodes.iter().map(|node: &[f64; 3]| node[axis]).collect()),
        )
    };
    Node::group("GridCoordinates", (0..shape.len()).zip(["CoordinateX", "CoordinateY", "CoordinateZ"]).map(array))
}

/// A zone that has only its size and type.
pub fn bare_zone(name: &str, size: &[usize]) -> Node {
    let sizes = (0..3).flat_map(|row| size.iter().map(move |&nodes| [nodes as i64, nodes as i64 - 1, 0][row]));
    Node::new(name, "Zone_t", Data::Integers(vec![size.len(), 3], sizes.collect()))
        .with([Node::word("ZoneType", "Structured")])
}

pub fn zone(name: &str, block: &Block, conditions: Vec<Node>, connections: Vec<Node>) -> Node {
    let sides = [Node::group("ZoneBC", conditions), Node::group("ZoneGridConnectivity", connections)];
    bare_zone(name, &block.size()[..block.dimensions()]).with([coordinates(block)]).with(sides)
}

/// A range or a list, as its name says.
pub fn points<const N: usize>(name: &str, points: &[[i64; N]]) -> Node {
    let label = if name.contains("Range") { "IndexRange_t" } else { "IndexArray_t" };
    Node::new(name, label, Data::Integers(vec![N, points.len()], points.concat()))
}

pub fn condition<const N: usize>(name: &str, kind: &str, range: [[i64; N]; 2]) -> Node {
    Node::new(name, "BC_t", Data::Text(kind.into())).with([points("PointRange", &range)])
}

pub fn family(name: &str, kind: &str) -> Node {
    Node::new(name, "Family_t", Data::None).with([Node::word("FamilyBC", kind)])
}

pub fn connection<const N: usize>(name: &str, range: [[i64; N]; 2], donor: &str, twin: [[i64; N]; 2]) -> Node {
    Node::new(name, "GridConnectivity1to1_t", Data::Text(donor.into()))
        .with([points("PointRange", &range), points("PointRangeDonor", &twin)])
}

/// The property that makes a connection periodic, in the single precision that the standard asks for.
pub fn periodic(center: &[f64], angles: &[f64], translation: &[f64]) -> Node {
    let arrays = [("RotationCenter", center), ("RotationAngle", angles), ("Translation", translation)];
    let rounded = |values: &[f64]| values.iter().map(|&value| f64::from(value as f32)).collect::<Vec<_>>();
    let motion = Node::group("Periodic", arrays.map(|(name, values)| reals(name, &rounded(values))));
    Node::group("GridConnectivityProperty", [motion])
}
