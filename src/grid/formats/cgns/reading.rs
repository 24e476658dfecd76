//! Reading a whole file, in this process.

use super::contents::{Contents, File};
use super::entry::{Reading, Role, Row};

use super::container::Result;
use super::tree::Node;
use super::zone::Zone;
use super::{conditions, connections};
use crate::grid::topology::declared::{Declared, PatchType};
use crate::grid::{Block, check};

pub(super) fn read(root: &Node) -> Result<Reading> {
    let contents = Contents::survey(root)?;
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

impl From<Row> for Declared {
    fn from(Row { origin, name, alias, role, regions }: Row) -> Self {
        let (meaning, kind, unapplied) = match role {
            Role::Condition { kind, unapplied } => (conditions::meaning(&kind, !unapplied.is_empty()), kind, unapplied),
            Role::Connection(None) => (PatchType::Joined, "connection".into(), Vec::new()),
            Role::Connection(motion) => (PatchType::Periodic(motion), "connection".into(), Vec::new()),
        };
        Self { origin, name, alias, kind, unapplied, named: false, meaning, regions }
    }
}
