//! The derivatives of coefficients: `gradients.json`, `sensitivity.csv` and `sensitivity.vtp`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use glam::DVec3;
use ndarray::Array2;
use serde::Serialize;

use super::folder::GRADIENTS;
use super::vtk::PolyData;
use super::{OutputError, as_text, replacing, rows};
use crate::grid::{Grid, WallNodes};

/// A coefficient and its derivatives, each by the unit of its key. With a target lift, those by the Mach number, the Reynolds
/// number and the surface are at that lift.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gradient {
    /// The coefficient's name.
    #[serde(skip)]
    pub of: String,
    /// The coefficient itself.
    pub value: f64,
    /// Per degree.
    pub alpha: f64,
    /// By the Mach number.
    pub mach: f64,
    /// If the case gives a Reynolds number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reynolds: Option<f64>,
    /// If it has a target lift.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_cl: Option<f64>,
    /// By each wall node, laid out as [`Solver::surface`](crate::Solver::surface), with the grid following it. A tangent has
    /// none, and nor has a periodic grid.
    #[serde(skip)]
    pub surface: Option<Array2<f64>>,
    /// Of its linear solves.
    pub linear_iterations: usize,
    /// The orders of magnitude by which their residuals fell.
    pub residual_drop: f64,
}

impl Gradient {
    /// By each wall node, in the solver's axes.
    pub(crate) fn by_walls(&self, grid: &Grid) -> Vec<DVec3> {
        let rows = self.surface.iter().flat_map(|surface| surface.rows());
        rows.map(|row| grid.frame.to_solver([row[0], row[1], row[2]]).into()).collect()
    }

    /// The same for a unit area that moves a unit length into the fluid.
    pub(crate) fn along_normals(&self, grid: &Grid, walls: &WallNodes) -> Vec<f64> {
        walls.nodes.iter().zip(self.by_walls(grid)).map(|(node, derivative)| node.along_normal(derivative)).collect()
    }
}

pub(crate) fn write_gradients(folder: &Path, grid: &Grid, gradients: &[Gradient]) -> Result<(), OutputError> {
    let [json, csv, vtp] = GRADIENTS.map(|name| folder.join(name));
    if gradients.iter().any(|gradient| gradient.surface.is_some()) {
        let (walls, mut arrays) = (WallNodes::new(grid), Vec::new());
        for gradient in gradients {
            arrays.push((gradient.of.clone(), gradient.surface.iter().flatten().copied().collect()));
            arrays.push((format!("{}_normal", gradient.of), gradient.along_normals(grid, &walls)));
        }
        replacing(&csv, |path| fs::write(path, table(grid, &walls, &arrays)))?;
        replacing(&vtp, |path| surface(grid, &walls, &arrays).write(path))?;
    }
    let by_name = serde_json::Map::from_iter(gradients.iter().map(|own| (own.of.clone(), serde_json::json!(own))));
    replacing(&json, |path| fs::write(path, serde_json::to_string_pretty(&by_name)? + "\n"))
}

/// Named values of each node: one, or three.
type Arrays = [(String, Vec<f64>)];

fn at(values: &[f64], walls: &WallNodes, node: usize) -> Vec<f64> {
    let width = values.len() / walls.nodes.len();
    values[node * width..][..width].into()
}

fn table(grid: &Grid, walls: &WallNodes, arrays: &Arrays) -> Vec<u8> {
    let columns = arrays.iter().flat_map(|(name, values)| {
        let suffixes: &[&str] = if values.len() == walls.nodes.len() { &[""] } else { &["_x", "_y", "_z"] };
        suffixes.iter().map(move |suffix| format!("{name}{suffix}"))
    });
    rows(|rows| {
        rows.write_record("boundary,block,i,j,k,x,y,z,area,nx,ny,nz".split(',').map(String::from).chain(columns))?;
        walls.nodes.iter().enumerate().try_for_each(|(number, node)| {
            let ((block, index), name) = (node.index, as_text(&grid.boundaries[node.boundary].name));
            let [position, normal] =
                [node.position, node.area_vector.normalize_or_zero()].map(|own| grid.frame.to_file(own.into()));
            let values = Vec::from_iter(arrays.iter().flat_map(|(_, values)| at(values, walls, number)));
            rows.serialize((name, block + 1, grid.frame.file_cell(block, index), position, node.area, normal, values))
        })
    })
}

fn surface(grid: &Grid, walls: &WallNodes, arrays: &Arrays) -> PolyData {
    let (mut data, mut numbers, mut order) = (PolyData::new(grid.dimensions == 2), HashMap::new(), Vec::new());
    for (_, corners) in &walls.faces {
        let corners = corners.iter().map(|&node| (node, grid.frame.to_file(walls.nodes[node].position.into())));
        data.add(corners, &mut numbers, |&node| order.push(node));
    }
    let ordered = |(name, values): &(String, Vec<f64>)| {
        (name.clone(), order.iter().flat_map(|&node| at(values, walls, node)).collect())
    };
    data.point_arrays = arrays.iter().map(ordered).collect();
    data
}
