//! A recipe: one TOML file, whose table names a grid generator.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::generator::{Context, Generator};
use super::limits::{positive, require};
use super::simple::{Airfoil, Bump, Cuboid, Cylinder, Plate, Ramp, Span};
use super::wing::Wing;
use super::{BoundaryLayer, Mesh, MeshError};
use crate::model::Reference;

/// How to generate a grid. It has exactly one generator's table.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The Reynolds number that sets the wall spacing for `fulmar mesh`. A case uses its own.
    pub reynolds: Option<f64>,
    /// The length in that Reynolds number, in grid units; the generator's reference length by default.
    pub reynolds_length: Option<f64>,
    /// In place of `reynolds`: `fulmar mesh` writes a grid for the Euler equations.
    #[serde(default)]
    pub inviscid: bool,
    /// Spreads the cells of `[airfoil]` more evenly along the chord, as transition needs. A case with
    /// `"sa-neg-aft"` sets it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transitional: bool,
    /// A 2-D grid round an airfoil.
    pub airfoil: Option<Airfoil>,
    /// A half wing with a rounded tip.
    pub wing: Option<Wing>,
    /// The flat plate of NASA's Turbulence Modeling Resource.
    pub plate: Option<Plate>,
    /// The 2-D or 3-D bump in a channel of NASA's Turbulence Modeling Resource.
    pub bump: Option<Bump>,
    /// A wedge or an expansion corner in supersonic flow.
    pub ramp: Option<Ramp>,
    /// A circular cylinder.
    pub cylinder: Option<Cylinder>,
    /// A tube, a rectangle or a box.
    #[serde(rename = "box")]
    pub cuboid: Option<Cuboid>,
    /// Extrudes a 2-D grid along z.
    pub span: Option<Span>,
}

impl Recipe {
    /// Generates the grid. Paths in the recipe start at `folder`.
    ///
    /// `unit_reynolds` is a case's Reynolds number per unit grid length, which is infinite for the Euler equations.
    /// Without one, the recipe's own is used. A case should then call [`Mesh::set_free_stream`].
    pub fn build(&self, folder: &Path, unit_reynolds: Option<f64>) -> Result<Mesh, MeshError> {
        let boundary_layer = BoundaryLayer::of(self.transitional);
        let context = Context { folder, unit_reynolds: unit_reynolds.or(self.unit_reynolds()?), boundary_layer };
        let mesh = self.clone().generator()?.build(&context)?;
        match &self.span {
            Some(span) => span.extrude(&mesh),
            None => Ok(mesh),
        }
    }

    /// The reference values that the grid will have, without the cost of generating it.
    pub fn reference(&self) -> Result<Reference, MeshError> {
        let reference = self.clone().generator()?.reference()?;
        Ok(self.span.as_ref().map_or(reference, |span| span.reference(reference)))
    }

    /// The generator's cell counts, followed by the span's if there is one.
    pub fn cells(&self) -> Result<Vec<usize>, MeshError> {
        let mut cells = self.clone().generator()?.resolution().0.clone();
        cells.extend(self.span.as_ref().map(|span| span.cells));
        Ok(cells)
    }

    /// Changes the counts that [`Self::cells`] gives. A wall spacing that the recipe fixes changes with the last of the
    /// generator's counts, so that the grid stays in its family.
    pub fn set_cells(&mut self, cells: &[usize]) -> Result<(), MeshError> {
        let own = self.cells()?;
        require(cells.len() == own.len(), "cells", format!("must be {} numbers here, such as {own:?}", own.len()))?;
        let mut cells = cells.to_vec();
        if let Some(span) = &mut self.span {
            span.cells = cells.pop().unwrap_or_default();
        }
        let (counts, wall_spacing) = self.generator()?.resolution();
        if let (Some(spacing), Some(&old), Some(&new)) = (wall_spacing, counts.last(), cells.last()) {
            *spacing *= old as f64 / new as f64;
        }
        *counts = cells;
        Ok(())
    }

    fn generator(&mut self) -> Result<&mut dyn Generator, MeshError> {
        fn given(table: &mut Option<impl Generator>) -> Option<&mut dyn Generator> {
            table.as_mut().map(|table| table as _)
        }
        let tables = [
            ("[airfoil]", given(&mut self.airfoil)),
            ("[wing]", given(&mut self.wing)),
            ("[plate]", given(&mut self.plate)),
            ("[bump]", given(&mut self.bump)),
            ("[ramp]", given(&mut self.ramp)),
            ("[cylinder]", given(&mut self.cylinder)),
            ("[box]", given(&mut self.cuboid)),
        ];
        let names = tables.each_ref().map(|(name, _)| *name).join(", ");
        let mut generators = tables.into_iter().filter_map(|(_, table)| table);
        match (generators.next(), generators.next()) {
            (Some(generator), None) => Ok(generator),
            _ => {
                let message = format!("a recipe needs exactly one of the tables {names}");
                Err(MeshError::Recipe { key: String::new(), message })
            }
        }
    }

    fn unit_reynolds(&self) -> Result<Option<f64>, MeshError> {
        let Some(reynolds) = self.reynolds else { return Ok(self.inviscid.then_some(f64::INFINITY)) };
        require(!self.inviscid, "inviscid", "cannot be given with `reynolds`")?;
        let length = self.reynolds_length.unwrap_or(self.reference()?.length);
        Ok(Some(positive("reynolds", reynolds)? / positive("reynolds_length", length)?))
    }
}
