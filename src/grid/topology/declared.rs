//! What a file, a generator or the case says about parts of the blocks' sides.

use std::collections::HashMap;

use glam::DAffine3;

use super::periodic;
use super::region::Region;
use super::report::LISTED;
use crate::grid::{Block, Boundary, CellMap, GridError};
use crate::model::{BoundaryEntry, Condition, Selector, nearest};

/// One row of a map, one condition or connection of a CGNS file, or one boundary entry with its selectors resolved.
pub struct Declared {
    /// Where it was said, for messages.
    pub origin: String,
    pub name: String,
    /// Another name that selects it, and its type in the words of its file.
    pub alias: String,
    pub kind: String,
    /// What else its file prescribes, which is not applied.
    pub unapplied: Vec<String>,
    /// Whether the user chose the name.
    pub named: bool,
    pub meaning: PatchType,
    pub regions: Vec<Region>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PatchType {
    Boundary {
        condition: Condition,
        in_forces: bool,
    },
    /// The case has to supply the condition; these are the keys to offer.
    Incomplete(&'static str),
    /// The map leads from the first region to the second.
    Interface(CellMap),
    /// The faces lie on others.
    Joined,
    /// They do after a motion, in the file's axes, or after its inverse. Without one, a translation is sought.
    Periodic(Option<DAffine3>),
    Collapsed,
}

impl Declared {
    /// A declaration whose name is also its type.
    pub fn new(origin: String, name: String, meaning: PatchType, regions: Vec<Region>) -> Self {
        Self {
            origin,
            alias: name.clone(),
            kind: name.clone(),
            unapplied: Vec::new(),
            name,
            named: false,
            meaning,
            regions,
        }
    }

    pub fn condition(&self) -> Option<Condition> {
        match self.meaning {
            PatchType::Boundary { condition, .. } => Some(condition),
            _ => None,
        }
    }
}

/// For each declaration, the first with its name and condition, so that their patches can merge.
pub fn first_alike(declared: &[Declared]) -> Vec<usize> {
    let mut firsts = HashMap::new();
    let first = |(row, own): (usize, &Declared)| {
        let first = *firsts.entry((own.name.clone(), own.named)).or_insert(row);
        if declared[first].meaning == own.meaning { first } else { row }
    };
    declared.iter().enumerate().map(first).collect()
}

/// Resolves the selectors of `entries`, whose names refer to `file`. `table` says what an entry is called.
pub fn resolve(
    blocks: &[Block],
    file: &[Declared],
    entries: &[BoundaryEntry],
    table: &str,
) -> Result<Vec<Declared>, GridError> {
    let declare = |(number, entry): (usize, &BoundaryEntry)| {
        let name = match (&entry.name, &entry.on[..]) {
            (Some(name), _) => name.clone(),
            (None, [Selector::Named(name)]) => spelling(name),
            _ => entry.condition.type_name().to_owned(),
        };
        let origin = format!("{table} {} ({name:?})", number + 1);
        if entry.on.is_empty() {
            return Err(GridError::Boundaries(format!("{origin} is on no face")));
        }
        let selected = entry.on.iter().enumerate().map(|(selector, item)| {
            let refusal = |problem| GridError::Selection { entry: number, selector, problem };
            select(blocks, file, item).map_err(|problem| refusal(format!("{origin}: {problem}")))
        });
        let regions = selected.collect::<Result<Vec<_>, _>>()?.concat();
        let meaning = match entry.condition {
            Condition::Periodic { motion } => PatchType::Periodic(motion.map(periodic::affine)),
            condition => PatchType::Boundary { condition, in_forces: entry.in_forces },
        };
        Ok(Declared { named: entry.name.is_some(), ..Declared::new(origin, name, meaning, regions) })
    };
    entries.iter().enumerate().map(declare).collect()
}

fn select(blocks: &[Block], file: &[Declared], selector: &Selector) -> Result<Vec<Region>, String> {
    match *selector {
        Selector::Named(ref name) => select_named(file, name).map_err(|problem| {
            let names: Vec<_> = file.iter().map(|row| row.name.as_str()).collect();
            problem + &nearest(name, &names).map(|nearest| format!("; did you mean {nearest:?}?")).unwrap_or_default()
        }),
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
    let by_name = |row: &Declared| [&row.name, &row.alias].into_iter().any(|name| spelling(name) == wanted);
    let by_type =
        |row: &Declared| spelling(&row.kind) == wanted || row.condition().is_some_and(|it| it.type_name() == wanted);
    for matches in [&by_name as &dyn Fn(&Declared) -> bool, &by_type] {
        if file.iter().any(matches) {
            return Ok(file.iter().filter(|row| matches(row)).flat_map(|row| row.regions.clone()).collect());
        }
    }
    let named = file.iter().filter(|row| row.meaning != PatchType::Joined);
    let mut known: Vec<_> = named.map(|row| format!("{:?}", row.name)).collect();
    known.sort();
    known.dedup();
    if known.len() > LISTED {
        known.splice(LISTED.., ["...".into()]);
    }
    Err(if known.is_empty() {
        format!("{name:?} matches nothing, as the grid names no faces; give `map`, or select by block and face")
    } else {
        format!("{name:?} matches nothing; the grid's names are {}", known.join(", "))
    })
}

/// A name without the differences that do not count: letter case, and hyphens or spaces for underscores.
pub fn spelling(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

/// Makes boundaries of the declarations that are `used`, and gives each of those its boundary's number.
///
/// Declarations that share a name and a condition are one boundary. Where only the name is shared, the user's choice
/// keeps it and the others get a number after it.
pub fn boundaries(declared: &[Declared], used: &[bool]) -> Result<(Vec<Boundary>, Vec<usize>), String> {
    let mut order: Vec<usize> = (0..declared.len()).filter(|&row| used[row]).collect();
    order.sort_by_key(|&row| !declared[row].named);
    let mut boundaries: Vec<Boundary> = Vec::new();
    let mut numbers = vec![usize::MAX; declared.len()];
    for row in order {
        let Declared { origin, name, named, meaning, .. } = &declared[row];
        let PatchType::Boundary { condition, in_forces } = *meaning else { continue };
        let mut boundary = Boundary { name: name.clone(), condition, in_forces };
        let mut suffix = 1;
        while boundaries.iter().any(|other| other.name == boundary.name && *other != boundary) {
            if *named {
                return Err(format!("{origin} has the name of an earlier entry but other settings; rename one"));
            }
            suffix += 1;
            boundary.name = format!("{name}_{suffix}");
        }
        numbers[row] = boundaries.iter().position(|other| *other == boundary).unwrap_or_else(|| {
            boundaries.push(boundary);
            boundaries.len() - 1
        });
    }
    Ok((boundaries, numbers))
}
