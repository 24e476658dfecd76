//! What the data sets and the properties of a boundary condition add to its type.

use super::container::Result;
use super::tree::Node;

const INVISCID: &str = "BCWallInviscid";

#[derive(Default)]
pub(super) struct Prescribed {
    /// The type of each data set that has one, and whether it holds on all of the condition's faces.
    kinds: Vec<(String, bool)>,
    /// The name of each array or property, and whether it is zero.
    values: Vec<(String, bool)>,
}

impl Prescribed {
    /// From a `BC_t`, and the `FamilyBC_t` of its family. `covers` tells whether a data set is on all of its faces.
    pub fn read<'a>(conditions: impl Iterator<Item = &'a Node>, covers: impl Fn(&Node) -> bool) -> Result<Self> {
        let standard = ["PointRange", "PointList", "FamilyName", "GridLocation", "InwardNormalIndex"];
        let mut found = Self::default();
        for condition in conditions {
            for (_, child) in condition.children_except(&standard) {
                match child? {
                    (label, set) if label.ends_with("BCDataSet_t") => found.add_set(&set, covers(&set))?,
                    (label, property) if label == "BCProperty_t" => found.add_property(&property)?,
                    _ => {}
                }
            }
        }
        Ok(found)
    }

    fn add_set(&mut self, set: &Node, covers: bool) -> Result<()> {
        let kind = set.text()?;
        if kind.starts_with("BC") && !kind.starts_with("BCType") {
            self.kinds.push((kind, covers));
        }
        for side in ["Dirichlet", "Neumann"] {
            let Some(data) = set.child(&format!("{side}Data"))? else { continue };
            for array in data.labelled("DataArray_t")? {
                self.values.push((format!("the {side} value {:?}", array.name), array.is_zero()?));
            }
        }
        Ok(())
    }

    fn add_property(&mut self, property: &Node) -> Result<()> {
        for name in ["WallFunction", "Area"] {
            let Some(node) = property.child(name)? else { continue };
            match node.text_of(&format!("{name}Type"))? {
                Some(kind) if kind.ends_with("Null") => {}
                kind => self.values.push((format!("{name}_t {:?}", kind.unwrap_or_default()), false)),
            }
        }
        Ok(())
    }

    /// The type that results from the condition's own, and the names of all that this type does not express.
    pub fn applied_to(mut self, mut kind: String) -> (String, Vec<String>) {
        // A wall may have a set for viscous flow and one for inviscid flow. Fulmar's wall slips in an Euler run.
        let is_viscous = |kind: &str| kind.starts_with("BCWallViscous");
        if self.kinds.iter().any(|(kind, covers)| *covers && is_viscous(kind)) && kind != INVISCID {
            self.kinds.retain(|(kind, covers)| !(*covers && kind == INVISCID));
        }
        // The names of the narrower types of wall begin with those of the wider.
        let narrows = |wide: &str, narrow: &str| wide.starts_with("BCWall") && narrow.starts_with(wide);
        for (own, _) in self.kinds.iter().filter(|(_, covers)| *covers) {
            if narrows(&kind, own) {
                kind.clone_from(own);
            }
        }
        let is_adiabatic = |kind: &str| ["BCWall", "BCWallViscous", "BCWallViscousHeatFlux"].contains(&kind);
        let agrees = |own: &str| {
            own == kind
                || narrows(own, &kind)
                || is_adiabatic(own) && is_adiabatic(&kind)
                || ["BCGeneral", "BCDirichlet", "BCNeumann"].contains(&own)
        };
        let sets =
            self.kinds.iter().filter(|(own, _)| !agrees(own)).map(|(own, _)| format!("a data set of type {own:?}"));
        // By the standard, a wall has no velocity and no heat flux unless it is given some.
        let values = self.values.into_iter().filter(|(_, is_zero)| !(*is_zero && kind.starts_with("BCWall")));
        let unapplied = sets.chain(values.map(|(name, _)| name)).collect();
        (kind, unapplied)
    }
}
