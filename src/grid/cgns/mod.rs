//! Structured grids in CGNS.
//!
//! `adf` and `hdf` read the two containers into one `tree`. Of that, only the nodes that describe the zones, their
//! `conditions` and their `connections` are looked into.

mod adf;
mod conditions;
mod connections;
mod guard;
mod hdf;
mod places;
mod tree;
mod zone;

use std::collections::HashMap;

use glam::DAffine3;
use serde::{Deserialize, Serialize};

use super::declared::{Declared, Meaning};
use super::input::Input;
use super::region::Region;
use super::{Block, check};
pub use guard::guard_hdf5;
use tree::{Node, Result};
use zone::Zone;

pub(super) fn is_cgns(head: &[u8]) -> bool {
    adf::is_adf(head) || hdf::is_hdf5(head)
}

/// The blocks of a file, and what it says about their sides.
pub(super) fn parse(input: &Input) -> Result<(Vec<Block>, Vec<Declared>)> {
    let guarded = hdf::is_hdf5(input.head()).then(|| guard::read(input)).flatten();
    let (blocks, rows) = guarded.unwrap_or_else(|| read(input))?;
    Ok((blocks, rows.into_iter().map(Declared::from).collect()))
}

type Reading = (Vec<Block>, Vec<Row>);

/// A condition or a connection. The fields are those of [`Declared`].
#[derive(Serialize, Deserialize)]
struct Row {
    origin: String,
    name: String,
    alias: String,
    role: Role,
    regions: Vec<Region>,
}

#[derive(Serialize, Deserialize)]
enum Role {
    Condition {
        kind: String,
        has_values: bool,
    },
    /// With its motion, if it is periodic.
    Connection(Option<DAffine3>),
}

impl From<Row> for Declared {
    fn from(Row { origin, name, alias, role, regions }: Row) -> Self {
        let (meaning, kind) = match role {
            Role::Condition { kind, has_values } => (conditions::meaning(&kind, has_values), kind),
            Role::Connection(None) => (Meaning::Joined, "connection".into()),
            Role::Connection(motion) => (Meaning::Periodic(motion), "connection".into()),
        };
        Self { origin, name, alias, kind, named: false, meaning, regions }
    }
}

fn read(input: &Input) -> Result<Reading> {
    let contents = Contents::survey(&Node::root(input)?)?;
    check::limits(&contents.zones.iter().map(|zone| zone.size).collect::<Vec<_>>())?;
    let blocks: Vec<Block> = contents.zones.iter().map(Zone::block).collect::<Result<_>>()?;
    let mut rows = Vec::new();
    // Blocks that have no cells have no sides either, and are refused later.
    if check::nodes(&blocks).is_ok() {
        let file = File { contents: &contents, blocks: &blocks };
        for read in [conditions::read, connections::read] {
            for zone in 0..blocks.len() {
                rows.extend(read(&file, zone)?);
            }
        }
    }
    Ok((blocks, rows))
}

/// The parts of a file that describe its grid.
#[derive(Default)]
struct Contents {
    zones: Vec<Zone>,
    /// By path, such as `/Base/Wing`.
    families: HashMap<String, Node>,
}

impl Contents {
    /// Takes the bases with the most dimensions; any others are surfaces or lines.
    ///
    /// Within a base, zones go by the bytes of their names, as the CGNS library numbers them.
    fn survey(root: &Node) -> Result<Self> {
        let (mut contents, mut bases) = (Self::default(), Vec::new());
        for base in root.labelled("CGNSBase_t")? {
            let [cell, physical] = base.integers(2)?[..] else { return Err(base.fault("its dimensions are missing")) };
            let mut zones = Vec::new();
            for child in base.children() {
                match child? {
                    (label, zone) if label == "Zone_t" => zones.push(zone),
                    (label, family) if label == "Family_t" => {
                        drop(contents.families.insert(family.path.clone(), family))
                    }
                    _ => {}
                }
            }
            zones.sort_by(|a, b| a.name.cmp(&b.name));
            bases.extend((!zones.is_empty() && matches!(cell, 2 | 3)).then_some((cell, physical, zones)));
        }
        let most = bases.iter().map(|base| base.0).max().ok_or("is not a CGNS grid: it has no 2-D or 3-D zone")?;
        for (cell, physical, zones) in bases.into_iter().filter(|base| base.0 == most) {
            for node in zones {
                contents.zones.push(Zone::new(node, cell, physical)?);
            }
        }
        Ok(contents)
    }
}

/// A file whose coordinates have been read.
struct File<'a> {
    contents: &'a Contents,
    blocks: &'a [Block],
}

impl File<'_> {
    /// What a message calls a condition or a connection of a zone.
    fn origin(&self, what: &str, node: &Node, zone: usize) -> String {
        format!("the {what} {:?} of zone {:?} (block {})", node.name, self.contents.zones[zone].node.name, zone + 1)
    }
}
