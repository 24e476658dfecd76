//! `flow.vtm`: the volume block by block, and the walls by name.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use ndarray::Array4;
use rayon::prelude::*;

use super::folder::{FLOW, Series};
use super::layout::{Layout, VELOCITY, file_name};
use super::vtk::{Array, DataSet, multiblock};
use super::{OutputError, replacing, writing};
use crate::case::Setup;
use crate::grid::{Grid, Point};
use crate::solver::{Outcome, WallFace};

/// Writes `flow.vtm`, and the files that it lists, in a folder that has been claimed.
pub fn write_flow(folder: &Path, setup: &Setup, outcome: &Outcome) -> Result<(), OutputError> {
    let grid = &setup.grid;
    let volume = (0..grid.blocks.len()).into_par_iter().map(|block| {
        let file = Series::BLOCKS.file(block);
        writing(&folder.join(&file), |path| write_block(path, setup, outcome, block))?;
        Ok((format!("block {}", block + 1), file))
    });
    let mut faces_by_name = BTreeMap::<&str, Vec<&WallFace>>::new();
    for face in &outcome.surface {
        faces_by_name.entry(&grid.boundaries[face.boundary].name).or_default().push(face);
    }
    // Files go by number, since a name may be no valid file name.
    let walls = faces_by_name.into_iter().enumerate().map(|(index, (name, faces))| {
        let file = Series::WALLS.file(index);
        writing(&folder.join(&file), |path| write_wall(path, grid, &faces))?;
        Ok((name.to_owned(), file))
    });
    let groups = [("volume", volume.collect::<Result<_, _>>()?), ("walls", walls.collect::<Result<_, _>>()?)];
    replacing(&folder.join(FLOW), |path| std::fs::write(path, multiblock(&groups)))
}

fn write_block(path: &Path, Setup { grid, problem, .. }: &Setup, outcome: &Outcome, block: usize) -> io::Result<()> {
    let layout = Layout::new(grid, block);
    let unknowns = outcome.field.unknowns.iter().map(|unknown| file_name(grid, unknown));
    let mut stored: HashMap<_, _> = unknowns.zip(columns(layout, &outcome.field.blocks[block])).collect();
    if let Some(values) = outcome.turbulence.get(block) {
        stored.extend(["eddy_viscosity", "wall_distance"].into_iter().zip(columns(layout, values)));
    }
    let (pressure, temperature) = (&*stored["pressure"], &*stored["temperature"]);
    let components = VELOCITY.map(|name| stored.get(name).map(|values| &**values));
    let velocity = |cell: usize| -> Point { components.map(|values| values.map_or(0.0, |values| values[cell])) };
    let (gamma, dynamic_pressure) = (problem.gas.gamma, 0.5 * problem.flow.mach.powi(2));

    let cells = pressure.len();
    let mut arrays = vec![
        Array::new("density", cells, |cell| gamma * pressure[cell] / temperature[cell]),
        Array::new("velocity", cells, velocity),
        Array::of("pressure", pressure),
        Array::of("temperature", temperature),
        Array::new("mach", cells, |cell| (dot(velocity(cell), velocity(cell)) / temperature[cell]).sqrt()),
        Array::new("cp", cells, |cell| (pressure[cell] - 1.0 / gamma) / dynamic_pressure),
    ];
    for name in ["nu_tilde", "eddy_viscosity", "wall_distance"] {
        arrays.extend(stored.get(name).map(|values| Array::of(name, values)));
    }
    let nodes = layout.nodes()?;
    let extent = layout.size().map(|nodes| format!("0 {}", nodes - 1)).join(" ");
    DataSet {
        kind: "StructuredGrid",
        attributes: format!(r#"WholeExtent="{extent}""#),
        piece_attributes: format!(r#"Extent="{extent}""#),
        sections: vec![("Points", vec![Array::of("points", &nodes)]), ("CellData", arrays)],
    }
    .write(path)
}

fn columns<'a>(layout: Layout, values: &'a Array4<f64>) -> Vec<Cow<'a, [f64]>> {
    values.outer_iter().map(|column| layout.flatten(column)).collect()
}

/// A wall is quadrilaterals in 3-D and lines in 2-D.
fn write_wall(path: &Path, grid: &Grid, faces: &[&WallFace]) -> io::Result<()> {
    let to_file = |vector| grid.frame.to_file(vector);
    let (mut points, mut numbers, mut connectivity) = (Vec::new(), HashMap::new(), Vec::new());
    for face in faces {
        connectivity.extend(corners(grid, face).into_iter().map(|node| {
            *numbers.entry((face.block, node)).or_insert_with(|| {
                points.push(to_file(grid.blocks[face.block].node(node)));
                points.len() as i64 - 1
            })
        }));
    }
    let (count, corners) = (faces.len(), connectivity.len() / faces.len());
    let shape = if grid.dimensions == 3 { "Polys" } else { "Lines" };
    let offsets = Array::new("offsets", count, |face| ((face + 1) * corners) as i64);
    let loads = vec![
        Array::new("cp", count, |face| faces[face].cp),
        Array::new("cf", count, |face| to_file(faces[face].cf)),
        Array::new("yplus", count, |face| faces[face].yplus),
        Array::new("area", count, |face| to_file(faces[face].area)),
    ];
    DataSet {
        kind: "PolyData",
        attributes: String::new(),
        piece_attributes: format!(r#"NumberOfPoints="{}" NumberOf{shape}="{count}""#, points.len()),
        sections: vec![
            ("Points", vec![Array::of("points", &points)]),
            (shape, vec![Array::of("connectivity", &connectivity), offsets]),
            ("CellData", loads),
        ],
    }
    .write(path)
}

/// The nodes of a face. A quadrilateral's run anticlockwise as seen from the fluid, whatever the block's handedness.
fn corners(grid: &Grid, wall: &WallFace) -> Vec<[usize; 3]> {
    let [first, second] = [1, 2].map(|step| (wall.face.axis + step) % grid.dimensions);
    let corner = |&[along_first, along_second]: &[usize; 2]| {
        let mut node = wall.cell;
        node[wall.face.axis] += usize::from(wall.face.high);
        node[first] += along_first;
        node[second] += along_second;
        node
    };
    let mut nodes: Vec<_> = [[0, 0], [1, 0], [1, 1], [0, 1]][..1 << (grid.dimensions - 1)].iter().map(corner).collect();
    if let [a, b, c, d] = nodes[..] {
        let node = |index| grid.blocks[wall.block].node(index);
        let [u, v]: [Point; 2] = [(a, c), (b, d)].map(|(from, to)| [0, 1, 2].map(|x| node(to)[x] - node(from)[x]));
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(x, y)| u[x] * v[y] - u[y] * v[x]);
        if dot(normal, wall.area) < 0.0 {
            nodes.reverse();
        }
    }
    nodes
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
