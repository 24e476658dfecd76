//! A zone's boundary conditions, and the families that they belong to.

use super::places::{Points, regions};
use super::tree::{Node, Result};
use super::{File, Role, Row};
use crate::case::Condition;
use crate::grid::declared::Meaning;
use crate::grid::report::{ANY_TYPE, INFLOW, OUTFLOW};

const WALL: &str = "type = \"wall\"\n\
    # temperature_ratio = 1.0  # over the free stream's static temperature; without it, the wall is adiabatic";
const ISOTHERMAL: &str = "type = \"wall\"\ntemperature_ratio = 1.0  # over the free stream's static temperature";

/// What a `BCType_t` stands for. Values in the file are never used, so a type that comes with some is left to the case.
pub(super) fn meaning(kind: &str, has_values: bool) -> Meaning {
    let condition = match kind.to_lowercase().as_str() {
        "bcwall" | "bcwallviscous" | "bcwallviscousheatflux" if has_values => return Meaning::Incomplete(WALL),
        "bcwall" | "bcwallviscous" | "bcwallviscousheatflux" => Condition::Wall { temperature_ratio: None },
        "bcwallviscousisothermal" => return Meaning::Incomplete(ISOTHERMAL),
        "bcwallinviscid" => Condition::SlipWall,
        "bcsymmetryplane" => Condition::Symmetry,
        "bcfarfield" => Condition::Farfield,
        "bcextrapolate" => Condition::Extrapolate,
        "bcinflowsupersonic" if !has_values => Condition::SupersonicInflow,
        "bcoutflowsupersonic" => Condition::SupersonicOutflow,
        "bcdegenerateline" | "bcdegeneratepoint" | "bcsymmetrypolar" => return Meaning::Collapsed,
        "bcinflowsubsonic" | "bctunnelinflow" => return Meaning::Incomplete(INFLOW),
        "bcoutflowsubsonic" | "bctunneloutflow" => return Meaning::Incomplete(OUTFLOW),
        _ => return Meaning::Incomplete(ANY_TYPE),
    };
    Meaning::Boundary { condition, in_forces: true }
}

pub(super) fn read(file: &File, zone: usize) -> Result<Vec<Row>> {
    let Some(conditions) = file.contents.zones[zone].node.child("ZoneBC")? else { return Ok(Vec::new()) };
    let rows = conditions.labelled("BC_t")?.into_iter().map(|node| condition(file, zone, &node));
    rows.filter_map(Result::transpose).collect()
}

fn condition(file: &File, zone: usize, node: &Node) -> Result<Option<Row>> {
    let origin = file.origin("condition", node, zone);
    let family = node.text_of("FamilyName")?;
    let (mut kind, mut source) = (node.text()?, node.clone());
    if !kind.starts_with("BC") || kind.starts_with("BCType") {
        let family = family.as_ref().map(|name| family_condition(file, zone, name)).transpose()?;
        if let Some(shared) = family.flatten() {
            (kind, source) = (shared.text()?, shared);
        }
    }
    // The standard has no type for the rim of an overset block, so programs use words of their own.
    if source.names().chain([kind.as_str(), source.name.as_str()]).any(|word| word.to_lowercase().starts_with("bcover"))
    {
        return Err(format!("overset grids are not supported: {origin} is an overset boundary"));
    }
    let regions = regions(node, &Points::of(node, "", file, zone)?, file.blocks, zone)?;
    let has_values = has_values(node)? || source.path != node.path && has_values(&source)?;
    let name = family.as_ref().map_or(node.name.as_str(), |path| path.rsplit('/').next().unwrap_or(path));
    let name = if name.is_empty() { "unnamed".into() } else { name.replace(char::is_control, " ") };
    let row = Row { origin, name, alias: node.name.clone(), role: Role::Condition { kind, has_values }, regions };
    Ok(Some(row).filter(|row| !row.regions.is_empty()))
}

/// The `FamilyBC_t` of a family. Families may be nested, and then go by their paths.
fn family_condition(file: &File, zone: usize, name: &str) -> Result<Option<Node>> {
    let path = file.contents.zones[zone].path_to(name);
    let outermost = path.match_indices('/').nth(2).map_or(path.len(), |(at, _)| at);
    let mut family = file.contents.families.get(&path[..outermost]).cloned();
    for inner in path[outermost..].split('/').skip(1) {
        family = family.map_or(Ok(None), |family| family.child(inner))?;
    }
    family.map_or(Ok(None), |family| Ok(family.labelled("FamilyBC_t")?.into_iter().next()))
}

/// Whether a condition has a data set that prescribes something.
fn has_values(condition: &Node) -> Result<bool> {
    let standard = ["PointRange", "PointList", "FamilyName", "GridLocation", "InwardNormalIndex"];
    for name in condition.names().filter(|name| !standard.contains(name)) {
        let set = condition.required(name)?;
        for data in ["DirichletData", "NeumannData"] {
            if set.child(data)?.is_some_and(|data| data.names().next().is_some()) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
