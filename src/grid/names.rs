//! The words for conditions, and the names of a grid's boundaries.

use super::Boundary;
use super::declared::{Declared, Meaning};
use crate::model::Condition;

/// A name without the differences that do not count: letter case, and hyphens or spaces for underscores.
pub(super) fn spelling(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

/// The condition's `type` in a case file.
pub(crate) fn type_name(condition: &Condition) -> &'static str {
    match condition {
        Condition::Wall { .. } | Condition::MovingWall { .. } => "wall",
        Condition::SlipWall => "slip_wall",
        Condition::Symmetry => "symmetry",
        Condition::Farfield => "farfield",
        Condition::Inflow { .. } => "inflow",
        Condition::Outflow { .. } | Condition::MassOutflow { .. } => "outflow",
        Condition::SupersonicInflow => "supersonic_inflow",
        Condition::SupersonicOutflow => "supersonic_outflow",
        Condition::Extrapolate => "extrapolate",
        Condition::Periodic { .. } => "periodic",
    }
}

/// Makes boundaries of the declarations that are `used`, and gives each of those its boundary's number.
///
/// Declarations that share a name and a condition are one boundary. Where only the name is shared, the user's choice
/// keeps it and the others get a number after it.
pub(super) fn boundaries(declared: &[Declared], used: &[bool]) -> Result<(Vec<Boundary>, Vec<usize>), String> {
    let mut order: Vec<usize> = (0..declared.len()).filter(|&row| used[row]).collect();
    order.sort_by_key(|&row| !declared[row].named);
    let mut boundaries: Vec<Boundary> = Vec::new();
    let mut numbers = vec![usize::MAX; declared.len()];
    for row in order {
        let Declared { origin, name, named, meaning, .. } = &declared[row];
        let Meaning::Boundary { condition, in_forces } = *meaning else { continue };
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
