//! NASA's neutral map files: the blocks' sizes, then a row for each patch.
//!
//! A row is `type block face s1 e1 s2 e2`, and an interface's goes on `block face s1 e1 s2 e2 swap`. After a wall,
//! Construct2D says whether it counts towards the forces; after a pole, NASA's generators give its direction.

use crate::grid::error::extent;
use crate::grid::topology::declared::{Declared, PatchType, spelling};
use crate::grid::topology::flatten::span_last;
use crate::grid::topology::region::{Facet, Region};
use crate::grid::topology::report::{ANY_TYPE, INFLOW, OUTFLOW};
use crate::grid::{Block, Face};
use crate::model::Condition;

/// For faces 1 and 2, 3 and 4, and 5 and 6: the axis across them, then those of their two ranges.
type Faces = &'static [[usize; 3]];
const FACES: Faces = &[[2, 0, 1], [0, 1, 2], [1, 2, 0]];
/// Those of Construct2D's 2-D maps. Their face 1 has no cells under the usual numbers, so the two cannot be confused.
const PLANE_FACES: Faces = &[[0, 1, 2], [1, 0, 2]];

/// What a type other than an interface stands for.
fn meaning(name: &str, in_forces: bool) -> PatchType {
    let condition = match name {
        "viscous" | "viscous_solid" | "viscous_wall" | "viscous_surface" | "no_slip" | "noslip" | "wall" => {
            Condition::Wall { temperature_ratio: None }
        }
        "tangency" | "inviscid" | "inviscid_solid" | "inviscid_wall" | "inviscid_surface" | "slip_wall" => {
            Condition::SlipWall
        }
        "farfield" | "far_field" | "farfield_riem" | "farfield_roe" | "riemann" | "freestream" => Condition::Farfield,
        "extrapolate" | "extrapolation" | "farfield_extr" => Condition::Extrapolate,
        "supersonic_inflow" => Condition::SupersonicInflow,
        "supersonic_outflow" => Condition::SupersonicOutflow,
        "symmetry" => Condition::Symmetry,
        "pole" | "pole_dir1" | "pole_dir2" | "collapsed" | "singular_axis" => return PatchType::Collapsed,
        "inflow" | "subsonic_inflow" | "subsonic_inflow_pt" => return PatchType::Incomplete(INFLOW),
        "outflow" | "subsonic_outflow" | "subsonic_outflow_p0" | "back_pressure" | "farfield_pbck" => {
            return PatchType::Incomplete(OUTFLOW);
        }
        "periodic" => return PatchType::Periodic(None),
        _ if name.starts_with("symmetry_") => Condition::Symmetry,
        _ => return PatchType::Incomplete(ANY_TYPE),
    };
    PatchType::Boundary { condition, in_forces: in_forces || !condition.is_wall() }
}

/// Reads a map, which describes the blocks or, if they are 2-D, may describe their twins that are one cell thick.
pub fn parse(text: &str, blocks: &[Block]) -> Result<Vec<Declared>, String> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..).map(|(line, number)| (number, Line::new(line)));
    let is_title = |line: &Line| line.words.first().is_none_or(|word| word.parse::<usize>().is_err());
    let mut lines = lines.filter(|(_, line)| !line.words.is_empty()).skip_while(|(_, line)| is_title(line));
    let at = |number: usize| move |problem: String| format!("line {number}: {problem}");

    let (number, line) = lines.next().ok_or("is not a neutral map file: it has no block count")?;
    match integers(&line.words).map_err(at(number))?[..] {
        [count] if count == blocks.len() => {}
        [count] => return Err(at(number)(format!("the map has {count} block(s), but the grid {}", blocks.len()))),
        _ => return Err(at(number)("the block count should stand alone".into())),
    }
    let mut shapes = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let (number, line) = lines.next().ok_or(format!("ends before the size of block {}", index + 1))?;
        shapes.push(Shape::new(&line, block, index).map_err(at(number))?);
    }
    let lines: Vec<_> = lines.collect();
    let rows = |shapes: &[Shape]| -> Result<Vec<Declared>, String> {
        lines.iter().filter_map(|(number, line)| row(line, *number, shapes).map_err(at(*number)).transpose()).collect()
    };
    rows(&shapes).or_else(|problem| {
        let names_face_5_or_6 = lines.iter().any(|(_, line)| matches!(line.words.get(2), Some(&("5" | "6"))));
        if names_face_5_or_6 || shapes.iter().any(|shape| shape.size[2] > 1) {
            return Err(problem);
        }
        shapes.iter_mut().for_each(|shape| shape.faces = PLANE_FACES);
        rows(&shapes)
    })
}

/// The words of a line, less its comment and closing backslash. The first may be quoted.
///
/// A Fortran logical that was written as text leaves zero bytes for false.
struct Line<'a> {
    words: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn new(line: &'a str) -> Self {
        let quotes = ['\'', '"'];
        let line = line.trim();
        let (name, rest) = line.strip_prefix(quotes).and_then(|rest| rest.split_once(quotes)).unwrap_or(("", line));
        let data = rest.split(['#', '!']).next().unwrap_or_default();
        let words = [name].into_iter().chain(data.split(|c: char| c.is_whitespace() || ",;\\\0".contains(c)));
        Self { words: words.filter(|word| !word.is_empty()).collect() }
    }
}

fn integers(words: &[&str]) -> Result<Vec<usize>, String> {
    words.iter().map(|word| word.parse().map_err(|_| format!("{word:?} should be a whole number"))).collect()
}

/// A block as the map sees it.
struct Shape {
    size: [usize; 3],
    /// For a 2-D block, the map's axes for its i, its j and the span.
    order: Option<[usize; 3]>,
    faces: Faces,
}

impl Shape {
    /// The block number that leads the line is often wrong, so blocks go by their order.
    fn new(line: &Line, block: &Block, index: usize) -> Result<Self, String> {
        let ([_, ni, nj, nk] | [ni, nj, nk]) = integers(&line.words)?[..] else {
            return Err(format!("this should be the number and the three sizes of block {}", index + 1));
        };
        let (size, actual) = ([ni, nj, nk], block.size());
        let twin = |&[u, v, span]: &[usize; 3]| [size[u], size[v], 1] == actual && matches!(size[span], 1 | 2);
        let order = [0, 2, 1].map(span_last).into_iter().find(twin);
        if order.is_none() && size != actual {
            let (mapped, actual) = (extent(&size), extent(&actual[..block.dimensions()]));
            return Err(format!("block {} has {mapped} nodes in the map, but {actual} in the grid", index + 1));
        }
        Ok(Self { size, order, faces: FACES })
    }
}

/// One side of a row, in the map's axes.
struct Side {
    region: Region,
    /// Whether the range along each of the face's tangents descends, and whether the row has them in the other order.
    descending: [bool; 2],
    is_transposed: bool,
}

impl Side {
    fn new(words: &[&str], shapes: &[Shape]) -> Result<Self, String> {
        let [block, face, s1, e1, s2, e2] = integers(words)?[..] else {
            return Err("a patch should be six numbers: block, face and two ranges".into());
        };
        let shape = shapes.get(block.wrapping_sub(1)).ok_or(format!("there is no block {block}"))?;
        let Some(&[axis, u, v]) = shape.faces.get(face.wrapping_sub(1) / 2) else {
            return Err(format!("there is no face {face}; they run from 1 to {}", 2 * shape.faces.len()));
        };
        let (face, mut nodes) = (Face { axis, high: face % 2 == 0 }, [None; 3]);
        (nodes[u], nodes[v]) = (Some([s1, e1]), Some([s2, e2]));
        Ok(Self {
            region: Region::between(block - 1, face, shape.size, nodes)?,
            descending: face.tangents().map(|axis| nodes[axis].is_some_and(|[start, end]| start > end)),
            is_transposed: face.tangents() != [u, v],
        })
    }

    /// The facet at which both ranges start.
    fn start(&self) -> Facet {
        let [mut start, last] = self.region.ends();
        for (axis, descending) in start.face.tangents().into_iter().zip(self.descending) {
            if descending {
                start.cell[axis] = last.cell[axis];
            }
        }
        start
    }

    /// The region on the grid itself; nothing for the span face of a 2-D block's twin.
    fn on_grid(&self, shapes: &[Shape]) -> Option<Region> {
        shapes[self.region.block].order.map_or(Some(self.region.clone()), |order| self.region.flattened(order))
    }
}

/// What a row declares, if anything.
fn row(line: &Line, number: usize, shapes: &[Shape]) -> Result<Option<Declared>, String> {
    let (name, words) = (spelling(line.words[0]), &line.words[1..]);
    let (meaning, sides) = match name.as_str() {
        "one_to_one" | "onetoone" | "1_to_1" => interface(words, shapes)?,
        "periodic" if words.len() > 7 => (meaning(&name, true), interface(words, shapes)?.1),
        "patched" => return Err("patched interfaces, whose nodes do not match, are not supported".into()),
        "unprocessed" => return Ok(None),
        _ => {
            let (patch, rest) = words.split_at(words.len().min(6));
            let in_forces = match rest {
                [] => true,
                ["1" | "2" | "3"] if meaning(&name, true) == PatchType::Collapsed => true,
                [word] => logical(word)?,
                _ => return Err("a patch should be six numbers, and at most a true or false after them".into()),
            };
            (meaning(&name, in_forces), vec![Side::new(patch, shapes)?])
        }
    };
    let regions = sides.iter().filter_map(|side| side.on_grid(shapes)).collect();
    Ok(Some(Declared::new(format!("line {number} of the map ({name:?})"), name, meaning, regions)))
}

fn logical(word: &str) -> Result<bool, String> {
    match word.trim_matches(['.', '\'', '"']).to_lowercase().as_str() {
        "false" | "f" | "0" => Ok(false),
        "true" | "t" | "1" => Ok(true),
        _ => Err(format!("{word:?} should be true or false")),
    }
}

fn interface(words: &[&str], shapes: &[Shape]) -> Result<(PatchType, Vec<Side>), String> {
    if !matches!(words.len(), 12 | 13) {
        return Err("an interface should be two patches of six numbers each, then true or false".into());
    }
    let (from, to) = (Side::new(&words[..6], shapes)?, Side::new(&words[6..12], shapes)?);
    let swap = words.get(12).map_or(Ok(false), |word| logical(word))?;
    let pairing = if swap ^ from.is_transposed ^ to.is_transposed { [1, 0] } else { [0, 1] };
    let axes = pairing.map(|range| to.region.face.tangents()[range]);
    let lengths = |side: &Side, axes: [usize; 2]| axes.map(|axis| side.region.cells[axis].len() + 1);
    let (near, far) = (lengths(&from, from.region.face.tangents()), lengths(&to, axes));
    if near != far {
        return Err(format!(
            "the interface has {} nodes on one side, but {} on the other",
            extent(&near),
            extent(&far)
        ));
    }
    let reversed = [0, 1].map(|range| from.descending[range] != to.descending[pairing[range]]);
    let mut map = from.start().map_to(&to.start(), axes, reversed);
    if let (Some(own), Some(other)) = (shapes[from.region.block].order, shapes[map.block].order) {
        map = map.flattened(own, other);
        if map.axis[2] != 2 {
            return Err("the interface joins the span of a 2-D grid to another direction".into());
        }
    }
    Ok((PatchType::Interface(map), vec![from, to]))
}
