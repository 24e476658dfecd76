//! `folded.vtu`: the cells for which a grid was refused.

use std::path::{Path, PathBuf};

use super::vtk::{Array, DataSet};
use super::{OutputError, replacing};
use crate::grid::{BrokenCell, Point};

/// VTK goes round a face, where a cell's corners have i fastest.
const VTK_ORDER: [usize; 8] = [0, 1, 3, 2, 4, 5, 7, 6];
const VTK_QUAD: i64 = 9;
const VTK_HEXAHEDRON: i64 = 12;

/// Writes the cells in `folder`, which it creates if need be, and gives the file's path.
pub fn write_folded(folder: &Path, cells: &[BrokenCell]) -> Result<PathBuf, OutputError> {
    let (points, count): (Vec<Point>, _) = (cells.iter().flat_map(in_vtk_order).collect(), cells.len());
    let column = |value: &dyn Fn(&BrokenCell) -> i64| cells.iter().map(value).collect::<Vec<_>>();
    let shape = [
        ("connectivity", (0..points.len() as i64).collect()),
        ("offsets", (1..=count).map(|number| (number * points.len() / count) as i64).collect()),
        ("types", column(&|cell| if cell.corners.len() == 4 { VTK_QUAD } else { VTK_HEXAHEDRON })),
    ];
    let index = |axis: usize| column(&|cell| cell.index[axis] as i64 + 1);
    let places = [("block", column(&|cell| cell.block as i64 + 1)), ("i", index(0)), ("j", index(1)), ("k", index(2))];
    let arrays = |columns: &[(&str, Vec<i64>)]| {
        columns.iter().map(|(name, values)| Array::new::<i64>(name, values.len(), 1)).collect()
    };
    let data = DataSet {
        kind: "UnstructuredGrid",
        attributes: String::new(),
        piece_attributes: format!(r#"NumberOfPoints="{}" NumberOfCells="{count}""#, points.len()),
        sections: vec![
            ("Points", vec![Array::new::<f64>("points", points.len(), 3)]),
            ("Cells", arrays(&shape)),
            ("CellData", arrays(&places)),
        ],
    };
    let path = folder.join("folded.vtu");
    replacing(&path, |path| {
        std::fs::create_dir_all(folder)?;
        let (file, mut cursors) = data.create(path)?;
        cursors[0].write(&file, points.as_flattened())?;
        for (cursor, (_, values)) in cursors[1..].iter_mut().zip(shape.iter().chain(&places)) {
            cursor.write(&file, values)?;
        }
        Ok(())
    })?;
    Ok(path)
}

fn in_vtk_order(cell: &BrokenCell) -> impl Iterator<Item = Point> {
    VTK_ORDER[..cell.corners.len()].iter().map(|&corner| cell.corners[corner])
}
