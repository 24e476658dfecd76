//! `flow.vtm`, or a frame: the volume block by block, and the walls by name.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use ndarray::Array4;
use rayon::prelude::*;

use super::folder::{FLOW, Frame, PIECES, Series};
use super::layout::{Layout, component};
use super::vtk::{Array, DataSet, multiblock};
use super::{OutputError, replacing, writing};
use crate::case::{Problem, Setup};
use crate::grid::{Grid, Point};
use crate::solver::{Quantities, Slab, WallFace};

/// The arrays that every volume begins with. The solver's other results follow as they are.
const COMMON: [&str; 6] = ["density", "velocity", "pressure", "temperature", "mach", "cp"];

/// Which `.vtm` file is being written, and whether it has means and variances.
#[derive(Clone, Copy, Default)]
pub(super) struct Sheet {
    pub frame: Option<Frame>,
    pub has_moments: bool,
}

/// The array that one of the solver's results belongs to, and its axis if that is a vector.
type Slot<'a> = (&'a str, Option<usize>);

/// Writes `flow.vtm`, and the files that it lists, in a folder that has been claimed. `fetch` gives a slab's values of
/// [`Quantities::results`].
pub fn write_flow(
    folder: &Path,
    setup: &Setup,
    surface: &[WallFace],
    fetch: impl FnMut(&Slab) -> Array4<f64>,
) -> Result<(), OutputError> {
    let text = write_pieces(folder, setup, Sheet::default(), surface, fetch)?;
    replacing(&folder.join(FLOW), |path| std::fs::write(path, text))
}

/// Writes the files of the blocks and the walls, and gives the text of the `.vtm` file that lists them.
pub(super) fn write_pieces(
    folder: &Path,
    setup: &Setup,
    Sheet { frame, has_moments }: Sheet,
    surface: &[WallFace],
    mut fetch: impl FnMut(&Slab) -> Array4<f64>,
) -> Result<String, OutputError> {
    let grid = &setup.grid;
    let mut quantities = Quantities::new(grid, &setup.problem);
    quantities.moments.retain(|_| has_moments);
    let slot = |name| component(grid, name).map_or((name, None), |(vector, axis)| (vector, Some(axis)));
    let slots: Vec<_> = quantities.results().into_iter().map(slot).collect();
    // A frame's `.vtm` file lies among its pieces.
    let (base, prefix) = match frame {
        Some(frame) => (folder.join(PIECES), frame.stem() + "-"),
        None => (folder.to_owned(), format!("{PIECES}/")),
    };
    let volume = (0..grid.blocks.len()).map(|block| {
        let (file, layout) = (prefix.clone() + &Series::BLOCKS.name(block), Layout::new(grid, block));
        writing(&base.join(&file), |path| write_block(path, layout, &setup.problem, &slots, &mut fetch))?;
        Ok((format!("block {}", block + 1), file))
    });
    let mut faces_by_name = BTreeMap::<&str, Vec<&WallFace>>::new();
    for face in surface {
        faces_by_name.entry(&grid.boundaries[face.boundary].name).or_default().push(face);
    }
    // Files go by number, since a name may be no valid file name.
    let walls = faces_by_name.into_iter().enumerate().map(|(index, (name, faces))| {
        let file = prefix.clone() + &Series::WALLS.name(index);
        writing(&base.join(&file), |path| write_wall(path, grid, &faces))?;
        Ok((name.to_owned(), file))
    });
    let groups = [("volume", volume.collect::<Result<_, _>>()?), ("walls", walls.collect::<Result<_, _>>()?)];
    Ok(multiblock(&groups))
}

fn write_block(
    path: &Path,
    layout: Layout,
    problem: &Problem,
    slots: &[Slot],
    fetch: &mut impl FnMut(&Slab) -> Array4<f64>,
) -> io::Result<()> {
    let mut written: Vec<&str> = slots.iter().map(|&(name, _)| name).filter(|name| !COMMON.contains(name)).collect();
    written.dedup();
    written.splice(..0, COMMON);
    let [nodes, cells] = [layout.node_shape(), layout.cell_shape()].map(|shape| shape.iter().product());
    let array = |&name: &&str| (if is_vector(name) { Array::new::<Point> } else { Array::new::<f64> })(name, cells);
    let extent = layout.size().map(|nodes| format!("0 {}", nodes - 1)).join(" ");
    let (file, mut cursors) = DataSet {
        kind: "StructuredGrid",
        attributes: format!(r#"WholeExtent="{extent}""#),
        piece_attributes: format!(r#"Extent="{extent}""#),
        sections: vec![
            ("Points", vec![Array::new::<Point>("points", nodes)]),
            ("CellData", written.iter().map(array).collect()),
        ],
    }
    .create(path)?;
    layout.nodes().try_for_each(|nodes| cursors[0].write(&file, &nodes?))?;
    layout.slabs().try_for_each(|slab| {
        let values = fetch(&slab);
        let stored = slots.iter().copied().zip(values.outer_iter().map(|values| layout.flatten(values))).collect();
        let arrays: Vec<_> = written.par_iter().map(|name| cell_values(name, &stored, problem)).collect();
        cursors[1..].iter_mut().zip(arrays).try_for_each(|(cursor, values)| cursor.write(&file, &values))
    })
}

fn is_vector(name: &str) -> bool {
    name.ends_with("velocity")
}

/// The components of an array in some cells, from the solver's results there.
fn cell_values<'a>(name: &'a str, stored: &'a HashMap<Slot<'a>, Cow<[f64]>>, problem: &Problem) -> Cow<'a, [f64]> {
    let (pressure, temperature) = (&*stored[&("pressure", None)], &*stored[&("temperature", None)]);
    let vector = if is_vector(name) { name } else { "velocity" };
    let components = [0, 1, 2].map(|axis| stored.get(&(vector, Some(axis))).map(|values| &**values));
    let velocity = |cell: usize| -> Point { components.map(|values| values.map_or(0.0, |values| values[cell])) };
    let (gamma, dynamic_pressure, cells) = (problem.gas.gamma, 0.5 * problem.flow.mach.powi(2), 0..pressure.len());
    match name {
        "density" => cells.map(|cell| gamma * pressure[cell] / temperature[cell]).collect(),
        _ if is_vector(name) => cells.map(velocity).collect::<Vec<_>>().into_flattened().into(),
        "mach" => cells.map(|cell| (dot(velocity(cell), velocity(cell)) / temperature[cell]).sqrt()).collect(),
        "cp" => cells.map(|cell| (pressure[cell] - 1.0 / gamma) / dynamic_pressure).collect(),
        _ => Cow::Borrowed(&stored[&(name, None)]),
    }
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
    let offsets: Vec<_> = (1..=count).map(|face| (face * corners) as i64).collect();
    let (scalar, vector) = (Array::new::<f64>, Array::new::<Point>);
    let (file, mut cursors) = DataSet {
        kind: "PolyData",
        attributes: String::new(),
        piece_attributes: format!(r#"NumberOfPoints="{}" NumberOf{shape}="{count}""#, points.len()),
        sections: vec![
            ("Points", vec![vector("points", points.len())]),
            (shape, vec![Array::new::<i64>("connectivity", connectivity.len()), Array::new::<i64>("offsets", count)]),
            ("CellData", vec![scalar("cp", count), vector("cf", count), scalar("yplus", count), vector("area", count)]),
        ],
    }
    .create(path)?;
    cursors[0].write(&file, &points)?;
    cursors[1].write(&file, &connectivity)?;
    cursors[2].write(&file, &offsets)?;
    cursors[3].write(&file, &faces.iter().map(|face| face.cp).collect::<Vec<_>>())?;
    cursors[4].write(&file, &faces.iter().map(|face| to_file(face.cf)).collect::<Vec<_>>())?;
    cursors[5].write(&file, &faces.iter().map(|face| face.yplus).collect::<Vec<_>>())?;
    cursors[6].write(&file, &faces.iter().map(|face| to_file(face.area)).collect::<Vec<_>>())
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
