//! A zone's size and coordinates.

use std::array::from_fn;

use super::container::Result;
use super::physics;
use super::tree::Node;
use crate::grid::Block;
use crate::grid::block::{Builder, index_at};
use crate::grid::error::extent;

const COORDINATES: [&str; 3] = ["CoordinateX", "CoordinateY", "CoordinateZ"];

/// A structured zone.
pub(super) struct Zone {
    pub node: Node,
    /// The indices that a point has.
    pub dimensions: usize,
    /// The coordinates that it has.
    physical: usize,
    pub size: [usize; 3],
    pub connections: Vec<Node>,
    /// The names of those that it belongs to.
    pub families: Vec<String>,
}

impl Zone {
    pub fn new(node: Node, dimensions: usize, physical: usize) -> Result<Self> {
        // Version 1.0 had only structured zones, and did not say so.
        if let Some(kind) = node.text_of("ZoneType")?.filter(|kind| kind != "Structured") {
            let kind = if kind == "Unstructured" { "unstructured".into() } else { format!("of type {kind:?}") };
            return Err(format!("zone {:?} is {kind}; Fulmar solves on structured grids only", node.name));
        }
        let sizes = node.integers(9)?;
        if sizes.len() != 3 * dimensions || sizes[..dimensions].contains(&0) {
            return Err(node.fault(format!("these are not the sizes of a structured {dimensions}-D zone")));
        }
        let (mut connections, mut families) = (Vec::new(), Vec::new());
        for (name, child) in node.children_except(&["ZoneType", "GridCoordinates", "ZoneBC"]) {
            match child {
                Ok((label, child)) if label == "ZoneGridConnectivity_t" => {
                    connections.extend(one_to_one(&node, &child)?)
                }
                Ok((label, child)) if label.ends_with("FamilyName_t") => families.push(child.text()?),
                Ok((label, child)) => physics::check(&label, &child)?,
                // Solutions are often links to files that are not at hand, so only a connectivity has to open.
                Err(problem) if name.contains("Connectivity") => return Err(problem),
                _ => {}
            }
        }
        let size = from_fn(|axis| if axis < dimensions { sizes[axis] } else { 1 });
        Ok(Self { node, dimensions, physical, size, connections, families })
    }

    /// The path of a zone or a family that this zone's nodes name: in the same base, unless the name has its own.
    pub fn path_to(&self, name: &str) -> String {
        let base = self.node.path.strip_suffix(&self.node.name).unwrap_or("/");
        format!("{}{}", if name.contains('/') { "/" } else { base }, name.trim_start_matches('/'))
    }

    /// Reads the coordinates, converted if the file says so, and less any rind planes.
    pub fn block(&self) -> Result<Block> {
        let grid = self.node.required("GridCoordinates")?;
        let nodes = COORDINATES.iter().map(|name| grid.child(name)).collect::<Result<Vec<_>>>()?;
        if nodes.iter().flatten().count() < self.physical.max(self.dimensions) {
            let names = grid.names().collect::<Vec<_>>().join(", ");
            return Err(grid.fault(format!(
                "only Cartesian coordinates are supported, and all of them are needed; it has {names}"
            )));
        }
        let mut rind = grid.child("Rind")?.map_or(Ok(Vec::new()), |rind| rind.integers(2 * self.dimensions))?;
        rind.resize(6, 0);
        let stored: [usize; 3] = from_fn(|axis| rind[2 * axis] + self.size[axis] + rind[2 * axis + 1]);

        let mut arrays = Vec::new();
        for (axis, node) in nodes.iter().enumerate().filter_map(|(axis, node)| Some((axis, node.as_ref()?))) {
            let (array, expected) = (node.array()?, &stored[..self.dimensions]);
            if array.shape() != expected {
                let (found, expected) = (extent(&array.shape()), extent(expected));
                return Err(node.fault(format!("it has {found} values, but its zone promises {expected}")));
            }
            arrays.push((axis, node, array));
        }
        let mut builder = Builder::new(self.size);
        for (axis, node, array) in arrays {
            let mut core = Core { stored, start: from_fn(|axis| rind[2 * axis]), size: self.size, place: 0 };
            let [scale, offset] = node.conversion()?;
            let mut keep = |row: &[f64]| match [scale, offset] {
                [1.0, 0.0] => builder.extend(axis, row),
                _ => builder.extend(axis, &Vec::from_iter(row.iter().map(|value| value * scale + offset))),
            };
            let read = array.read(&mut |values| core.pass(values, &mut keep));
            read.map_err(|problem| node.fault(problem))?;
        }
        Ok(builder.finish())
    }
}

/// Picks a zone's own nodes out of an array that has rind planes round them.
struct Core {
    stored: [usize; 3],
    start: [usize; 3],
    size: [usize; 3],
    place: usize,
}

impl Core {
    fn pass(&mut self, mut values: &[f64], mut keep: impl FnMut(&[f64])) {
        while !values.is_empty() {
            let index = index_at(self.place, self.stored);
            let (row, rest) = values.split_at(values.len().min(self.stored[0] - index[0]));
            if (1..3).all(|axis| index[axis].wrapping_sub(self.start[axis]) < self.size[axis]) {
                let within = |i: usize| i.saturating_sub(index[0]).min(row.len());
                keep(&row[within(self.start[0])..within(self.start[0] + self.size[0])]);
            }
            self.place += row.len();
            values = rest;
        }
    }
}

/// Refuses a zone that has connections of a kind that cannot be solved on; gives the others.
fn one_to_one(zone: &Node, connectivity: &Node) -> Result<Vec<Node>> {
    let mut connections = Vec::new();
    for child in connectivity.children() {
        let (label, node) = child?;
        let refuse = |what: &str| Err(format!("{what} are not supported: zone {:?} has {:?}", zone.name, node.name));
        match label.as_str() {
            "OversetHoles_t" => return refuse("blanked cells, as in an overset grid,"),
            "GridConnectivity_t" => match node.text_of("GridConnectivityType")?.as_deref() {
                Some("Abutting1to1") => connections.push(node),
                Some("Overset") | None => return refuse("overset connections"),
                Some(_) => return refuse("non-matching (abutting) interfaces"),
            },
            "GridConnectivity1to1_t" => connections.push(node),
            _ => {}
        }
    }
    Ok(connections)
}
