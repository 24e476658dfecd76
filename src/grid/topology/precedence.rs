//! Which declaration holds on each facet.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::connect::{Matcher, area_ratio};
use super::declared::{Declared, PatchType, first_alike, spelling};
use super::face_map::{FaceMap, facets, rectangles};
use super::region::{Facet, Region};
use super::report::{list, selector, table, whereabouts};
use crate::grid::{Block, PatchKind};
use crate::model::Condition;

/// A facet this much smaller than the opposite face of its cell has no normal to apply a condition along.
const NO_AREA: f64 = 1e-7;
/// Below this, a facet that has no condition and meets nothing is a collapsed one with rounded coordinates.
const ROUNDED_AREA: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Open,
    Collapsed,
    /// The number of a declaration.
    By(u32),
}

pub struct Precedence<'a> {
    blocks: &'a [Block],
    pub declared: &'a [Declared],
    from_case: usize,
    first_alike: Vec<usize>,
    face_map: FaceMap<Claim>,
}

impl<'a> Precedence<'a> {
    /// The first `from_case` declarations are the case's, which override the file's.
    pub fn new(matcher: &Matcher<'a>, declared: &'a [Declared], from_case: usize) -> Result<Self, String> {
        let (blocks, first_alike) = (matcher.blocks, first_alike(declared));
        let mut precedence =
            Self { blocks, declared, from_case, first_alike, face_map: FaceMap::new(blocks, Claim::Open) };
        precedence.paint(0..from_case, |_, _| false)?;
        // Some programs put a placeholder on every face, those with connections included.
        let connects = |row: &Declared| matches!(row.meaning, PatchType::Joined | PatchType::Periodic(_));
        precedence
            .paint(from_case..declared.len(), |a, b| a.kind == b.kind || connects(a) && b.condition().is_none())?;
        for facet in facets(blocks).filter(|&facet| area_ratio(blocks, facet) <= NO_AREA) {
            precedence.face_map[facet] = Claim::Collapsed;
        }
        precedence.check_topology(matcher)?;
        Ok(precedence)
    }

    pub fn row(&self, facet: Facet) -> Option<usize> {
        match self.face_map[facet] {
            Claim::By(row) => Some(row as usize),
            _ => None,
        }
    }

    pub fn meaning(&self, facet: Facet) -> Option<PatchType> {
        Some(self.declared[self.row(facet)?].meaning)
    }

    pub fn condition(&self, facet: Facet) -> Option<Condition> {
        self.declared[self.row(facet)?].condition()
    }

    pub fn origin(&self, facet: Facet) -> &str {
        self.row(facet).map_or("the grid", |row| &self.declared[row].origin)
    }

    pub fn has_area(&self, facet: Facet) -> bool {
        self.face_map[facet] != Claim::Collapsed
    }

    /// Whether a facet is an interface if it lies on another.
    pub fn is_open(&self, facet: Facet) -> bool {
        let is_taken =
            |row: usize| matches!(self.declared[row].meaning, PatchType::Boundary { .. } | PatchType::Periodic(_));
        self.has_area(facet) && !self.row(facet).is_some_and(is_taken)
    }

    /// What lies beyond a facet that meets no other.
    pub fn beyond(&self, facet: Facet) -> Option<PatchKind> {
        if self.condition(facet).is_some() {
            return self.row(facet).map(|row| PatchKind::Boundary(self.first_alike[row]));
        }
        (area_ratio(self.blocks, facet) <= ROUNDED_AREA).then_some(PatchKind::Collapsed)
    }

    pub fn locate(&self, region: &Region) -> String {
        format!("{}  {}", selector(self.blocks, region), whereabouts(self.blocks, region))
    }

    /// Lays some declarations where no earlier ones are. Among themselves they may overlap only where they `agree`.
    fn paint(&mut self, rows: Range<usize>, agree: impl Fn(&Declared, &Declared) -> bool) -> Result<(), String> {
        for row in rows.clone() {
            let own = &self.declared[row];
            let rival = |precedence: &Self, facet| {
                let other = precedence.row(facet).filter(|other| *other != row && rows.contains(other))?;
                (!agree(own, &precedence.declared[other])).then_some(other)
            };
            let claimed = || own.regions.iter().flat_map(Region::facets);
            if claimed().any(|facet| rival(self, facet).is_some()) {
                let mut inside = FaceMap::new(self.blocks, false);
                claimed().for_each(|facet| inside[facet] = true);
                let overlaps = rectangles(self.blocks, |facet| rival(self, facet).filter(|_| inside[facet]));
                let lines = overlaps.iter().map(|(region, other)| {
                    format!("{}, also in {}", self.locate(region), self.declared[*other].origin)
                });
                return Err(list(&format!("faces of {} are given two conditions:", own.origin), lines));
            }
            for facet in claimed() {
                if self.row(facet).is_none_or(|other| other >= rows.start) {
                    self.face_map[facet] = Claim::By(row as u32);
                }
            }
        }
        Ok(())
    }

    /// Refuses the file's types that need values, where the case has not replaced them.
    pub fn check_complete(&self) -> Result<(), String> {
        let keys =
            |row: usize| if let PatchType::Incomplete(keys) = self.declared[row].meaning { Some(keys) } else { None };
        if !(0..self.declared.len()).any(|row| keys(row).is_some()) {
            return Ok(());
        }
        let (mixed, mut offered) = (self.mixed_names(), HashSet::new());
        let mut wanting = rectangles(self.blocks, |facet| self.row(facet).and_then(|row| Some((row, keys(row)?))));
        wanting.sort_by_key(|(_, (row, _))| *row);
        let tables = wanting.into_iter().map(|(region, (row, keys))| {
            let Declared { name, kind, unapplied, .. } = &self.declared[row];
            let by_name = !mixed.contains(&spelling(name));
            let on =
                if by_name { toml::Value::from(name.as_str()).to_string() } else { selector(self.blocks, &region) };
            let remark = match &unapplied[..] {
                [] if by_name && kind == name => String::new(),
                [] => format!("  # {kind:?} in the file"),
                _ => format!("  # {kind:?} in the file, with {}, which Fulmar does not apply", unapplied.join(", ")),
            };
            table(keys, &on) + &remark
        });
        let tables: Vec<_> = tables.filter(|table| offered.insert(table.clone())).collect();
        let heading = "the grid has types whose conditions the case must give. Add, with your values:";
        if tables.is_empty() { Ok(()) } else { Err(list(heading, tables.into_iter())) }
    }

    /// The file's names that select faces of more than one type.
    fn mixed_names(&self) -> HashSet<String> {
        let (mut kinds, mut mixed) = (HashMap::new(), HashSet::new());
        for own in &self.declared[self.from_case..] {
            let mut holders = own.regions.iter().flat_map(Region::facets).filter_map(|facet| self.row(facet));
            let shared = holders.any(|row| row < self.from_case || self.declared[row].kind != own.kind);
            for name in [&own.name, &own.alias].map(|name| spelling(name)) {
                if *kinds.entry(name.clone()).or_insert(&own.kind) != &own.kind || shared {
                    mixed.insert(name);
                }
            }
        }
        mixed
    }

    /// Holds the file's interfaces and poles against the coordinates, where no condition has replaced them.
    fn check_topology(&self, matcher: &Matcher) -> Result<(), String> {
        let stands = |facet: Facet| self.is_open(facet);
        for declared in self.declared {
            let mut standing = declared.regions.iter().take(1).flat_map(Region::facets).filter(|&facet| stands(facet));
            let fault = match declared.meaning {
                PatchType::Interface(map) => standing.find_map(|facet| {
                    let twin = facet.across(&map, self.blocks).filter(|&twin| stands(twin))?;
                    (!matcher.meets(facet, &map)).then(|| {
                        let [from, to] = [facet, twin].map(|side| side.describe(self.blocks));
                        format!("an interface whose nodes do not meet: {from} is joined to {to}")
                    })
                }),
                PatchType::Collapsed => standing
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
}
