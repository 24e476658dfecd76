//! A zone's boundary conditions, and the families that they belong to.

use super::container::Result;
use super::contents::File;
use super::data_sets::Prescribed;
use super::entry::{Role, Row};
use super::physics;
use super::places::{self, Points};
use super::tree::Node;
use crate::grid::topology::declared::PatchType;
use crate::grid::topology::region::Region;
use crate::grid::topology::report::{ANY_TYPE, INFLOW, OUTFLOW};
use crate::model::Condition;

const WALL: &str = "type = \"wall\"\n\
    # temperature_ratio = 1.0  # over the free stream's static temperature; without it, the wall is adiabatic";
const SLIP_WALL: &str = "type = \"slip_wall\"";
const ISOTHERMAL: &str = "type = \"wall\"\ntemperature_ratio = 1.0  # over the free stream's static temperature";

/// What a `BCType_t` stands for. Values in the file are never used, so a type that comes with some is left to the case.
pub(super) fn meaning(kind: &str, has_values: bool) -> PatchType {
    let condition = match kind.to_lowercase().as_str() {
        "bcwall" | "bcwallviscous" | "bcwallviscousheatflux" if has_values => return PatchType::Incomplete(WALL),
        "bcwall" | "bcwallviscous" | "bcwallviscousheatflux" => Condition::Wall { temperature_ratio: None },
        "bcwallviscousisothermal" => return PatchType::Incomplete(ISOTHERMAL),
        "bcwallinviscid" if has_values => return PatchType::Incomplete(SLIP_WALL),
        "bcwallinviscid" => Condition::SlipWall,
        "bcsymmetryplane" if !has_values => Condition::Symmetry,
        // Its values are the free stream, which the case always gives.
        "bcfarfield" => Condition::Farfield,
        "bcextrapolate" if !has_values => Condition::Extrapolate,
        "bcinflowsupersonic" if !has_values => Condition::SupersonicInflow,
        "bcoutflowsupersonic" if !has_values => Condition::SupersonicOutflow,
        "bcdegenerateline" | "bcdegeneratepoint" | "bcsymmetrypolar" => return PatchType::Collapsed,
        "bcinflowsubsonic" | "bctunnelinflow" => return PatchType::Incomplete(INFLOW),
        "bcoutflowsubsonic" | "bctunneloutflow" => return PatchType::Incomplete(OUTFLOW),
        _ => return PatchType::Incomplete(ANY_TYPE),
    };
    PatchType::Boundary { condition, in_forces: true }
}

pub(super) fn read(file: &File, zone: usize) -> Result<Vec<Row>> {
    let Some(conditions) = file.contents.zones[zone].node.child("ZoneBC")? else { return Ok(Vec::new()) };
    let rows = conditions.labelled("BC_t")?.into_iter().map(|node| condition(file, zone, &node));
    rows.filter_map(Result::transpose).collect()
}

fn condition(file: &File, zone: usize, node: &Node) -> Result<Option<Row>> {
    let origin = file.origin("condition", node, zone);
    let family = node.text_of("FamilyName")?;
    let families = file.contents.families_of(&file.contents.zones[zone], family.as_slice())?;
    let own_family =
        families.last().filter(|last| family.as_ref().is_some_and(|path| path.rsplit('/').next() == Some(&last.name)));
    let shared = own_family.map_or(Ok(Vec::new()), |family| family.labelled("FamilyBC_t"))?.into_iter().next();
    let own = node.text()?;
    let source = shared.as_ref().filter(|_| !own.starts_with("BC") || own.starts_with("BCType")).unwrap_or(node);
    let kind = source.text()?;
    // The standard has no type for the rim of an overset block, so programs use words of their own.
    if source.names().chain([kind.as_str(), source.name.as_str()]).any(|word| word.to_lowercase().starts_with("bcover"))
    {
        return Err(format!("overset grids are not supported: {origin} is an overset boundary"));
    }
    let regions = places::regions(node, &Points::of(node, "", file, zone)?, file.blocks, zone)?;
    let covers = |set: &Node| {
        let count = |regions: &[Region]| regions.iter().map(Region::count).sum::<usize>();
        let own = Points::of(set, "", file, zone).and_then(|points| places::regions(set, &points, file.blocks, zone));
        !set.names().any(|name| name.starts_with("Point")) || own.is_ok_and(|own| count(&own) == count(&regions))
    };
    let (kind, mut unapplied) = Prescribed::read([node].into_iter().chain(&shared), covers)?.applied_to(kind);
    for family in families.iter().filter(|_| kind.starts_with("BCWall")) {
        let rotation = family.child("RotatingCoordinates")?.map_or(Ok(false), |frame| physics::rotates(&frame))?;
        unapplied.extend(rotation.then(|| "RotatingCoordinates_t".to_owned()));
    }
    let name = family.as_ref().map_or(node.name.as_str(), |path| path.rsplit('/').next().unwrap_or(path));
    let name = if name.is_empty() { "unnamed".into() } else { name.replace(char::is_control, " ") };
    let row = Row { origin, name, alias: node.name.clone(), role: Role::Condition { kind, unapplied }, regions };
    Ok(Some(row).filter(|row| !row.regions.is_empty()))
}
