//! Structured grids in CGNS.
//!
//! `adf` and `hdf` read the two containers into one `tree`. Of that, only the nodes that describe the zones, their
//! `conditions` and their `connections` are looked into, and those that would change the `physics`.

mod adf;
mod conditions;
mod connections;
mod data_sets;
mod guard;
mod hdf;
mod physics;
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
        /// The names of what else it prescribes.
        unapplied: Vec<String>,
    },
    /// With its motion, if it is periodic.
    Connection(Option<DAffine3>),
}

impl From<Row> for Declared {
    fn from(Row { origin, name, alias, role, regions }: Row) -> Self {
        let (meaning, kind, unapplied) = match role {
            Role::Condition { kind, unapplied } => (conditions::meaning(&kind, !unapplied.is_empty()), kind, unapplied),
            Role::Connection(None) => (Meaning::Joined, "connection".into(), Vec::new()),
            Role::Connection(motion) => (Meaning::Periodic(motion), "connection".into(), Vec::new()),
        };
        Self { origin, name, alias, kind, unapplied, named: false, meaning, regions }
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
            let (mut zones, mut others) = (Vec::new(), Vec::new());
            for child in base.children() {
                match child? {
                    (label, zone) if label == "Zone_t" => zones.push(zone),
                    (label, family) if label == "Family_t" => {
                        drop(contents.families.insert(family.path.clone(), family))
                    }
                    other => others.push(other),
                }
            }
            zones.sort_by(|a, b| a.name.cmp(&b.name));
            bases.extend((!zones.is_empty() && matches!(cell, 2 | 3)).then_some((cell, physical, zones, others)));
        }
        let most = bases.iter().map(|base| base.0).max().ok_or("is not a CGNS grid: it has no 2-D or 3-D zone")?;
        for (cell, physical, zones, others) in bases.into_iter().filter(|base| base.0 == most) {
            others.iter().try_for_each(|(label, node)| physics::check(label, node))?;
            for node in zones {
                contents.zones.push(Zone::new(node, cell, physical)?);
            }
        }
        for zone in &contents.zones {
            for family in contents.families_of(zone, &zone.families)? {
                family.children().flatten().try_for_each(|(label, node)| physics::check(&label, &node))?;
            }
        }
        Ok(contents)
    }

    /// The families that a zone or one of its nodes names, each after those that it is nested in.
    fn families_of(&self, zone: &Zone, names: &[String]) -> Result<Vec<Node>> {
        let mut all = Vec::new();
        for path in names.iter().map(|name| zone.path_to(name)) {
            let outermost = path.match_indices('/').nth(2).map_or(path.len(), |(at, _)| at);
            let mut family = self.families.get(&path[..outermost]).cloned();
            for inner in path[outermost..].split('/').skip(1) {
                all.extend(family.clone());
                family = family.map_or(Ok(None), |family| family.child(inner))?;
            }
            all.extend(family);
        }
        Ok(all)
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
