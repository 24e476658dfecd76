//! The zones and the families of a file.

use std::collections::HashMap;

use super::container::Result;
use super::physics;
use super::tree::Node;
use super::zone::Zone;
use crate::grid::Block;

/// The parts of a file that describe its grid.
#[derive(Default)]
pub(super) struct Contents {
    pub zones: Vec<Zone>,
    /// By path, such as `/Base/Wing`.
    pub families: HashMap<String, Node>,
}

impl Contents {
    /// Takes the bases with the most dimensions; any others are surfaces or lines.
    ///
    /// Within a base, zones go by the bytes of their names, as the CGNS library numbers them.
    pub fn survey(root: &Node) -> Result<Self> {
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
    pub fn families_of(&self, zone: &Zone, names: &[String]) -> Result<Vec<Node>> {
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
pub(super) struct File<'a> {
    pub contents: &'a Contents,
    pub blocks: &'a [Block],
}

impl File<'_> {
    /// What a message calls a condition or a connection of a zone.
    pub fn origin(&self, what: &str, node: &Node, zone: usize) -> String {
        format!("the {what} {:?} of zone {:?} (block {})", node.name, self.contents.zones[zone].node.name, zone + 1)
    }
}
