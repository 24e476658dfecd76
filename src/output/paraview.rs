//! `flow.vtm`, or a frame: the volume block by block, the walls by name, and slices.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use ndarray::Array4;

use super::arrays::{Arrays, Fetch};
use super::folder::{FLOW, Frame, PIECES, Series};
use super::layout::Layout;
use super::nodal::{Nodal, Window};
use super::slice::{Plane, slice};
use super::surface_mesh::{self, SurfaceMesh, Values};
use super::vtk::{Array, DataSet, PolyData, multiblock};
use super::{OutputError, replacing};
use crate::case::Setup;
use crate::grid::{Grid, SharedNodes};
use crate::solver::{Slab, WallFace};

/// Which `.vtm` file is being written, and whether it has means and variances.
#[derive(Clone, Copy, Default)]
pub(super) struct FrameSpec {
    pub frame: Option<Frame>,
    pub has_moments: bool,
}

/// Writes `flow.vtm`, and the files that it lists, in a folder that has been claimed. `fetch` gives a slab's values of
/// [`Quantities::results`](crate::solver::Quantities::results).
pub fn write_flow(
    folder: &Path,
    setup: &Setup,
    surface: &[WallFace],
    fetch: impl FnMut(&Slab) -> Array4<f64>,
) -> Result<(), OutputError> {
    let text = write_pieces(folder, setup, FrameSpec::default(), surface, fetch)?;
    replacing(&folder.join(FLOW), |path| std::fs::write(path, text))
}

/// Writes the files of the blocks, the walls and the slices, and gives the text of the `.vtm` file that lists them.
pub(super) fn write_pieces(
    folder: &Path,
    setup @ Setup { grid, settings, .. }: &Setup,
    FrameSpec { frame, has_moments }: FrameSpec,
    surface: &[WallFace],
    mut fetch: impl FnMut(&Slab) -> Array4<f64>,
) -> Result<String, OutputError> {
    let (arrays, joins) = (Arrays::new(setup, has_moments), SharedNodes::new(grid));
    // A frame's `.vtm` file lies among its pieces.
    let (base, prefix) = match frame {
        Some(frame) => (folder.join(PIECES), frame.stem() + "-"),
        None => (folder.to_owned(), format!("{PIECES}/")),
    };
    // Files go by number, since a name may be no valid file name.
    let group = |series: Series, names: Vec<String>, write: &mut dyn FnMut(&Path, usize) -> io::Result<()>| {
        let listing = |(index, name)| {
            let file = prefix.clone() + &series.name(index);
            replacing(&base.join(&file), |path| write(path, index)).map(|()| (name, file))
        };
        names.into_iter().enumerate().map(listing).collect::<Result<Vec<_>, _>>()
    };
    let mut groups = vec![("volume", Vec::new())];
    if settings.output.volume {
        let (nodal, names) = (
            Nodal::new(grid, &joins, &arrays, &mut fetch),
            (1..=grid.blocks.len()).map(|block| format!("block {block}")),
        );
        groups[0].1 = group(Series::BLOCKS, names.collect(), &mut |path, block| {
            write_block(path, Layout::new(grid, block), &arrays, &nodal, &mut fetch)
        })?;
    }
    let (surface_mesh, mut walls) = (SurfaceMesh::new(grid, &joins, surface), BTreeMap::<_, Vec<_>>::new());
    surface_mesh
        .iter()
        .for_each(|facet| walls.entry(grid.boundaries[facet.0.boundary].name.as_str()).or_default().push(facet));
    let (names, walls): (_, Vec<_>) = walls.into_iter().map(|(name, faces)| (name.to_owned(), faces)).unzip();
    groups.push((
        "walls",
        group(Series::WALLS, names, &mut |path, index| wall(grid, &surface_mesh, &walls[index]).write(path))?,
    ));
    let planes: Vec<_> = settings.output.slices.iter().map(|plane| plane.place()).collect();
    if !planes.is_empty() {
        let names = planes.iter().map(|&(axis, at)| format!("{} = {at}", ["x", "y", "z"][axis])).collect();
        let write = &mut |path: &Path, index: usize| {
            sliced(grid, Plane::through(grid, planes[index]), &arrays, &mut fetch)?.write(path)
        };
        groups.push(("slices", group(Series::SLICES, names, write)?));
    }
    Ok(multiblock(&groups))
}

fn write_block(path: &Path, layout: Layout, arrays: &Arrays, nodal: &Nodal, fetch: Fetch) -> io::Result<()> {
    let [nodes, cells] = [layout.node_shape(), layout.cell_shape()].map(|shape| shape.iter().product());
    let extent = layout.size().map(|nodes| format!("0 {}", nodes - 1)).join(" ");
    let (file, mut cursors) = DataSet {
        kind: "StructuredGrid",
        attributes: format!(r#"WholeExtent="{extent}""#),
        piece_attributes: format!(r#"Extent="{extent}""#),
        sections: vec![
            ("Points", vec![Array::new::<f64>("points", nodes, 3)]),
            ("CellData", arrays.names.iter().map(|name| Array::new::<f64>(name, cells, Arrays::width(name))).collect()),
            (
                "PointData",
                nodal
                    .arrays
                    .iter()
                    .map(|(array, range)| Array::new::<f32>(&arrays.names[*array], nodes, range.len()))
                    .collect(),
            ),
        ],
    }
    .create(path)?;
    layout.nodes().try_for_each(|nodes| cursors[0].write(&file, nodes?.as_flattened()))?;
    let (of_cells, of_nodes) = cursors[1..].split_at_mut(arrays.names.len());
    let (mut window, mut boxes) = (Window::default(), Slab::cover(0, layout.size()).peekable());
    for slab in layout.slabs() {
        let values = arrays.in_slab(layout, &slab, fetch);
        of_cells.iter_mut().zip(&values).try_for_each(|(cursor, values)| cursor.write(&file, values))?;
        nodal.push(&mut window, &values);
        while let Some(values) =
            boxes.peek().and_then(|nodes| nodal.take(&mut window, slab.block, layout.size(), &nodes.cells))
        {
            of_nodes.iter_mut().zip(&values).try_for_each(|(cursor, values)| cursor.write(&file, values))?;
            boxes.next();
        }
    }
    Ok(())
}

/// Quadrilaterals in 3-D, and lines in 2-D.
fn wall(grid: &Grid, surface_mesh: &SurfaceMesh, faces: &[(&WallFace, &[usize])]) -> PolyData {
    let (mut data, mut numbers) = (PolyData::new(grid.dimensions == 2), HashMap::new());
    let (mut of_faces, mut of_points, mut areas) = (Vec::new(), Vec::new(), Vec::new());
    for &(face, nodes) in faces {
        data.add(
            nodes.iter().map(|&node| (node, grid.frame.to_file(surface_mesh.points[node].into()))),
            &mut numbers,
            |&node| of_points.push(surface_mesh.means[node]),
        );
        of_faces.push(surface_mesh::values(face));
        areas.extend(grid.frame.to_file(face.area));
    }
    let arrays = |values: &[Values]| {
        let (scalar, friction) = (
            |n: usize| values.iter().map(|values| values[n]).collect(),
            |&[_, x, y, z, ..]: &Values| grid.frame.to_file([x, y, z]),
        );
        let arrays = [
            ("cp", scalar(0)),
            ("cf", values.iter().flat_map(friction).collect()),
            ("yplus", scalar(4)),
            ("heat_flux", scalar(5)),
        ];
        Vec::from(arrays.map(|(name, values)| (name.to_owned(), values)))
    };
    (data.cell_arrays, data.point_arrays) = (arrays(&of_faces), arrays(&of_points));
    data.cell_arrays.insert(3, ("area".into(), areas));
    data
}

fn sliced(grid: &Grid, plane: Plane, arrays: &Arrays, fetch: Fetch) -> io::Result<PolyData> {
    let (mut data, mut numbers) = (PolyData::new(false), HashMap::new());
    data.cell_arrays = arrays.names.iter().map(|name| (name.clone(), Vec::new())).collect();
    slice(
        grid,
        Some(plane),
        |_| true,
        (arrays, fetch),
        |polygons, values| {
            for corners in polygons.iter() {
                data.add(
                    corners.iter().map(|corner| (corner.to_array().map(f64::to_bits), corner.to_array())),
                    &mut numbers,
                    |_| {},
                );
            }
            data.cell_arrays.iter_mut().zip(values).for_each(|((_, all), values)| all.extend(values));
        },
    )?;
    Ok(data)
}
