//! Decides what lies beyond every facet.
//!
//! In order of precedence: a facet with no area is collapsed; then come the case's conditions, the file's, and the
//! interfaces found from the coordinates.

use std::ops::Range;

use super::connect::{Matcher, Seams, area_ratio};
use super::declared::{Declared, Meaning, first_alike};
use super::region::{Facet, Region};
use super::report::{ANY_TYPE, list, selector, table, whereabouts};
use super::skin::{Skin, facets, rectangles};
use super::{Beyond, Block, Patch};
use crate::case::Condition;

/// A facet this much smaller than the opposite face of its cell has no normal to apply a condition along.
const NO_AREA: f64 = 1e-7;
/// Below this, a facet that has no condition and meets nothing is a collapsed one with rounded coordinates.
const ROUNDED_AREA: f64 = 1e-3;

/// Covers the blocks' sides with patches, whose boundaries are indices into `declared`.
///
/// The first `from_case` declarations are the case's, and the rest the file's.
pub(super) fn patches(blocks: &[Block], declared: &[Declared], from_case: usize) -> Result<Vec<Patch>, String> {
    let (matcher, skin) = (Matcher::new(blocks), Skin::new(blocks, Claim::Open));
    let mut claims = Claims { blocks, matcher, declared, first_alike: first_alike(declared), skin };
    claims.paint(from_case..declared.len(), |a, b| a.name == b.name)?;
    claims.paint(0..from_case, |_, _| false)?;
    for facet in facets(blocks).filter(|&facet| area_ratio(blocks, facet) <= NO_AREA) {
        claims.skin[facet] = Claim::Collapsed;
    }
    claims.check_complete()?;
    claims.check_topology()?;

    let seams = Seams::find(&claims.matcher, |facet| claims.condition(facet).is_none() && claims.has_area(facet));
    let mut patches = Vec::new();
    let mut bare = Vec::new();
    for (region, beyond) in rectangles(blocks, |facet| (!seams.joins(facet)).then(|| claims.beyond(facet))) {
        match beyond {
            Some(beyond) => patches.push(region.leading_to(beyond)),
            None => bare.push(region),
        }
    }
    if !bare.is_empty() {
        return Err(claims.describe_bare(&bare));
    }
    claims.warn_of_thin_walls();
    let interfaces = seams.interfaces(blocks).into_iter().flatten();
    patches.extend(interfaces.map(|(region, map)| region.leading_to(Beyond::Interface(map))));
    patches.sort_by_key(|patch| (patch.block, patch.face, [2, 1, 0].map(|axis| patch.cells[axis].start)));
    Ok(patches)
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Open,
    Collapsed,
    /// The number of a declaration.
    By(u32),
}

struct Claims<'a> {
    blocks: &'a [Block],
    matcher: Matcher<'a>,
    declared: &'a [Declared],
    first_alike: Vec<usize>,
    skin: Skin<Claim>,
}

impl Claims<'_> {
    fn row(&self, facet: Facet) -> Option<usize> {
        match self.skin[facet] {
            Claim::By(row) => Some(row as usize),
            _ => None,
        }
    }

    fn condition(&self, facet: Facet) -> Option<Condition> {
        self.declared[self.row(facet)?].condition()
    }

    fn has_area(&self, facet: Facet) -> bool {
        self.skin[facet] != Claim::Collapsed
    }

    /// What lies beyond a facet that meets no other.
    fn beyond(&self, facet: Facet) -> Option<Beyond> {
        if self.condition(facet).is_some() {
            return self.row(facet).map(|row| Beyond::Boundary(self.first_alike[row]));
        }
        (area_ratio(self.blocks, facet) <= ROUNDED_AREA).then_some(Beyond::Collapsed)
    }

    /// Lays some declarations over what is there. Among themselves they may overlap only where they `agree`.
    fn paint(&mut self, rows: Range<usize>, agree: impl Fn(&Declared, &Declared) -> bool) -> Result<(), String> {
        for row in rows.clone() {
            let own = &self.declared[row];
            let rival = |claims: &Self, facet| {
                let other = claims.row(facet).filter(|other| *other != row && rows.contains(other))?;
                (!agree(own, &claims.declared[other])).then_some(other)
            };
            let claimed = || own.regions.iter().flat_map(Region::facets);
            if claimed().any(|facet| rival(self, facet).is_some()) {
                let mut inside = Skin::new(self.blocks, false);
                claimed().for_each(|facet| inside[facet] = true);
                let overlaps = rectangles(self.blocks, |facet| rival(self, facet).filter(|_| inside[facet]));
                let lines = overlaps.iter().map(|(region, other)| {
                    format!("{}, also in {}", self.locate(region), self.declared[*other].origin)
                });
                return Err(list(&format!("faces of {} are given two conditions:", own.origin), lines));
            }
            claimed().for_each(|facet| self.skin[facet] = Claim::By(row as u32));
        }
        Ok(())
    }

    fn locate(&self, region: &Region) -> String {
        format!("{}  {}", selector(self.blocks, region), whereabouts(self.blocks, region))
    }

    /// Refuses the map's types that need values, where the case has not replaced them.
    fn check_complete(&self) -> Result<(), String> {
        let mut tables: Vec<String> = Vec::new();
        for (row, declared) in self.declared.iter().enumerate() {
            let Meaning::Incomplete(keys) = declared.meaning else { continue };
            if declared.regions.iter().flat_map(Region::facets).any(|facet| self.row(facet) == Some(row)) {
                let offer = table(keys, &toml::Value::from(declared.name.as_str()).to_string());
                tables.extend((!tables.contains(&offer)).then_some(offer));
            }
        }
        if tables.is_empty() {
            return Ok(());
        }
        Err(list("the map has types whose conditions the case must give. Add, with your values:", tables.into_iter()))
    }

    /// Holds the map's interfaces and poles against the coordinates, where no condition has replaced them.
    fn check_topology(&self) -> Result<(), String> {
        let stands = |facet: Facet| self.condition(facet).is_none() && self.has_area(facet);
        for declared in self.declared {
            let mut standing = declared.regions.iter().take(1).flat_map(Region::facets).filter(|&facet| stands(facet));
            let fault = match declared.meaning {
                Meaning::Interface(map) => standing.find_map(|facet| {
                    let twin = facet.across(&map, self.blocks).filter(|&twin| stands(twin))?;
                    (!self.matcher.meets(facet, &map)).then(|| {
                        let [from, to] = [facet, twin].map(|side| side.describe(self.blocks));
                        format!("an interface whose nodes do not meet: {from} is joined to {to}")
                    })
                }),
                Meaning::Collapsed => standing
                    .find(|&facet| self.beyond(facet).is_none())
                    .map(|facet| format!("a collapsed face that has area: {}", facet.describe(self.blocks))),
                _ => None,
            };
            if let Some(fault) = fault {
                return Err(format!("{} declares {fault}", declared.origin));
            }
        }
        Ok(())
    }

    /// The message for regions that have no condition.
    fn describe_bare(&self, bare: &[Region]) -> String {
        let seams = Seams::find(&self.matcher, |facet| self.has_area(facet));
        let tables = bare.iter().map(|region| {
            let one_sided = region.facets().any(|facet| seams.joins(facet));
            let hint = "\n# This meets a face that has a condition. Give both sides one, or neither for an interface.";
            let offer = table(ANY_TYPE, &selector(self.blocks, region));
            format!("{offer}\n{}{}", whereabouts(self.blocks, region), if one_sided { hint } else { "" })
        });
        list("some faces have no condition and meet no other face. Add to the case, with their types:", tables)
    }

    /// Walls back to back may be a plate of no thickness, but are more often a wake cut taken for part of the body.
    fn warn_of_thin_walls(&self) {
        let wall = |facet| self.condition(facet).is_some_and(Condition::is_wall);
        let pairs = Seams::find(&self.matcher, wall).interfaces(self.blocks);
        if !pairs.is_empty() {
            let heading = "these walls lie back to back with others, and are solved as a plate of no thickness; \
                           if they are a wake cut or an interface, leave them out of the wall:";
            tracing::warn!("{}", list(heading, pairs.iter().map(|[(region, _), _]| self.locate(region))));
        }
    }
}
