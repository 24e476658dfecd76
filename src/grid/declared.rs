//! What a map, a generator or the case says about parts of the blocks' sides.

use std::collections::HashMap;

use super::names::{spelling, type_name};
use super::region::Region;
use super::{Block, CellMap};
use crate::case::{BoundaryEntry, Condition, Selector};

/// One row of a map, or one boundary entry with its selectors resolved.
pub(super) struct Declared {
    /// Where it was said, for messages.
    pub origin: String,
    pub name: String,
    /// Whether the user chose the name.
    pub named: bool,
    pub meaning: Meaning,
    pub regions: Vec<Region>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Boundary {
        condition: Condition,
        in_forces: bool,
    },
    /// The case has to supply the condition; these are the keys to offer.
    Incomplete(&'static str),
    /// The map leads from the first region to the second.
    Interface(CellMap),
    Collapsed,
}

impl Declared {
    pub fn condition(&self) -> Option<Condition> {
        match self.meaning {
            Meaning::Boundary { condition, .. } => Some(condition),
            _ => None,
        }
    }
}

/// For each declaration, the first with its name and condition, so that their patches can merge.
pub(super) fn first_alike(declared: &[Declared]) -> Vec<usize> {
    let mut firsts = HashMap::new();
    let first = |(row, own): (usize, &Declared)| {
        let first = *firsts.entry((own.name.clone(), own.named)).or_insert(row);
        if declared[first].meaning == own.meaning { first } else { row }
    };
    declared.iter().enumerate().map(first).collect()
}

/// Resolves the selectors of `entries`, whose names refer to `file`. `table` says what an entry is called.
pub(super) fn resolve(
    blocks: &[Block],
    file: &[Declared],
    entries: &[BoundaryEntry],
    table: &str,
) -> Result<Vec<Declared>, String> {
    let declare = |(number, entry): (usize, &BoundaryEntry)| {
        let name = match (&entry.name, &entry.on[..]) {
            (Some(name), _) => name.clone(),
            (None, [Selector::Named(name)]) => spelling(name),
            _ => type_name(&entry.condition).to_owned(),
        };
        let origin = format!("{table} {} ({name:?})", number + 1);
        if entry.on.is_empty() {
            return Err(format!("{origin} is on no face"));
        }
        let selected: Result<Vec<_>, _> = entry.on.iter().map(|selector| select(blocks, file, selector)).collect();
        let regions = selected.map_err(|problem| format!("{origin}: {problem}"))?.concat();
        let meaning = Meaning::Boundary { condition: entry.condition, in_forces: entry.in_forces };
        Ok(Declared { origin, name, named: entry.name.is_some(), meaning, regions })
    };
    entries.iter().enumerate().map(declare).collect()
}

fn select(blocks: &[Block], file: &[Declared], selector: &Selector) -> Result<Vec<Region>, String> {
    match *selector {
        Selector::Named(ref name) => select_named(file, name),
        Selector::Region { block: number, face, nodes } => {
            let Some(block) = number.checked_sub(1).and_then(|index| blocks.get(index)) else {
                return Err(format!("there is no block {number}; the grid's run from 1 to {}", blocks.len()));
            };
            if face.axis >= block.dimensions() {
                return Err(format!("a 2-D grid has no face {face}"));
            }
            Ok(vec![Region::between(number - 1, face, block.size(), nodes)?])
        }
    }
}

/// The regions of that name or, failing any, of that type.
fn select_named(file: &[Declared], name: &str) -> Result<Vec<Region>, String> {
    let wanted = spelling(name);
    let mut rows: Vec<_> = file.iter().filter(|row| spelling(&row.name) == wanted).collect();
    if rows.is_empty() {
        rows.extend(file.iter().filter(|row| row.condition().is_some_and(|it| type_name(&it) == wanted)));
    }
    if !rows.is_empty() {
        return Ok(rows.into_iter().flat_map(|row| row.regions.clone()).collect());
    }
    let mut known: Vec<_> = file.iter().map(|row| format!("{:?}", row.name)).collect();
    known.sort();
    known.dedup();
    Err(if known.is_empty() {
        format!("{name:?} matches nothing, as the grid has no map; give `map`, or select by block and face")
    } else {
        format!("{name:?} matches nothing; the grid's names are {}", known.join(", "))
    })
}
