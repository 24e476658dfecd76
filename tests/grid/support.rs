//! Small grids, entries, and the invariants of every `Grid`.

use std::array::from_fn;
use std::collections::HashSet;
use std::fmt::Debug;
use std::ops::Range;

use fulmar::case::{BoundaryEntry, Condition, Selector};
use fulmar::grid::{Block, Face, Point};
use fulmar::internals::grid::{Grid, GridError, PatchKind};
use glam::DAffine3;
use proptest::test_runner::{Config, RngSeed};

pub const WALL: Condition = Condition::Wall { temperature_ratio: None };

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2822), failure_persistence: None, ..Config::default() }
}

/// A block of unit cubes, or squares, from the origin.
pub fn lattice(size: [usize; 3]) -> Block {
    Block::from_fn(size, |index| index.map(|n| n as f64))
}

pub fn moved(block: &Block, place: impl Fn(Point) -> Point) -> Block {
    block.map(place).unwrap()
}

/// A C-grid round a plate on 0 <= x <= 4 with a cut from there to 8: the whole of jmin is folded on itself.
pub fn slit(layers: usize) -> Block {
    Block::from_fn([17, 4, layers], |[i, j, k]| {
        let (u, v) = ((i as f64 - 8.0).signum() * (i as f64 - 8.0).abs().sqrt(), 0.5 * j as f64);
        [(i as f64 - 8.0).abs() - v * v, 2.0 * u * v, k as f64]
    })
}

/// Whole faces of a block, from their names: `"imin jmax"`.
pub fn faces(block: usize, names: &str) -> Vec<Selector> {
    names.split(' ').map(|name| part(block, name, [None; 3])).collect()
}

pub fn part(block: usize, name: &str, nodes: [Option<[usize; 2]>; 3]) -> Selector {
    Selector::Region { block, face: Face::all(3).find(|face| face.to_string() == name).unwrap(), nodes }
}

pub fn named(name: &str) -> Vec<Selector> {
    vec![Selector::Named(name.into())]
}

pub fn entry(condition: Condition, on: Vec<Selector>) -> BoundaryEntry {
    BoundaryEntry { name: None, condition, in_forces: true, on }
}

pub fn called(name: &str, condition: Condition, on: Vec<Selector>) -> BoundaryEntry {
    BoundaryEntry { name: Some(name.into()), ..entry(condition, on) }
}

pub fn inflow(direction: Option<Point>) -> Condition {
    Condition::Inflow { total_pressure_ratio: Some(1.02828), total_temperature_ratio: Some(1.008), direction }
}

/// Asserts an error whose message has all the phrases.
#[track_caller]
pub fn refused<T: Debug>(result: Result<T, GridError>, phrases: &[&str]) -> String {
    let Err(error) = result else { panic!("accepted, though it should fail with {phrases:?}") };
    let message = error.to_string();
    phrases.iter().for_each(|phrase| assert!(message.contains(phrase), "{phrase:?} is not in:\n{message}"));
    message
}

/// The patches in the user's terms, sorted: `"1 jmin 1-5 wall"`, with node ranges along the face.
pub fn outline(grid: &Grid) -> Vec<String> {
    let lines = grid.patches.iter().map(|patch| {
        let along = (0..grid.dimensions).filter(|&axis| axis != patch.face.axis).map(|axis| &patch.cells[axis]);
        let ranges: Vec<_> = along.map(|cells| format!("{}-{}", cells.start + 1, cells.end + 1)).collect();
        let beyond = match patch.beyond {
            PatchKind::Boundary(boundary) => grid.boundaries[boundary].name.clone(),
            PatchKind::Interface(map) => format!("to {}", map.block + 1),
            PatchKind::Collapsed => "collapsed".into(),
        };
        format!("{} {} {} {beyond}", patch.block + 1, patch.face, ranges.join(" "))
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

#[track_caller]
pub fn assert_has(grid: &Grid, patches: &[&str]) {
    let outline = outline(grid);
    patches.iter().for_each(|patch| assert!(outline.iter().any(|line| line == patch), "no {patch:?} in {outline:#?}"));
}

pub fn each(ranges: &[Range<usize>; 3]) -> Vec<[usize; 3]> {
    let indices = ndarray::indices([0, 1, 2].map(|axis| ranges[axis].len())).into_iter();
    indices.map(|index| from_fn(|axis| ranges[axis].start + <[usize; 3]>::from(index)[axis])).collect()
}

/// The indices `depth` cells past a face.
pub fn past(cell: [usize; 3], face: Face, depth: isize) -> [isize; 3] {
    let mut ghost = cell.map(|index| index as isize);
    ghost[face.axis] += if face.high { depth } else { -depth };
    ghost
}

fn face_center(block: &Block, cell: [usize; 3], face: Face) -> Point {
    let mut ranges = from_fn(|axis| cell[axis]..(cell[axis] + 2).min(block.size()[axis]));
    let level = cell[face.axis] + usize::from(face.high);
    ranges[face.axis] = level..level + 1;
    let nodes = each(&ranges);
    from_fn(|c| nodes.iter().map(|&node| block.node(node)[c]).sum::<f64>() / nodes.len() as f64)
}

pub fn distance(a: Point, b: Point) -> f64 {
    (0..3).map(|c| (a[c] - b[c]).powi(2)).sum::<f64>().sqrt()
}

/// Checks what `Grid` promises: one patch on every outer face, interfaces that meet and lead back, unique names.
pub fn assert_sound(grid: &Grid) {
    let mut covered = HashSet::new();
    for patch in &grid.patches {
        let (block, face) = (&grid.blocks[patch.block], patch.face);
        let layer = if face.high { block.cells()[face.axis] - 1 } else { 0 };
        assert!(face.axis < grid.dimensions && patch.cells[face.axis] == (layer..layer + 1));
        for cell in each(&patch.cells) {
            assert!((0..3).all(|axis| cell[axis] < block.cells()[axis]));
            assert!(covered.insert((patch.block, face, cell)), "{patch:?} overlaps another");
        }
        let PatchKind::Interface(map) = patch.beyond else { continue };
        assert!(grid.dimensions == 3 || (map.axis[2], map.sign[2], map.offset[2]) == (2, 1, 0));
        let (motion, undone) = (grid.motions[map.motion], grid.motions[map.inverse(0).motion]);
        assert!((motion * undone).abs_diff_eq(DAffine3::IDENTITY, 1e-12) && grid.motions[0] == DAffine3::IDENTITY);
        let back = PatchKind::Interface(map.inverse(patch.block));
        let mut twins: Vec<_> = Vec::new();
        for cell in each(&patch.cells) {
            let twin = map.apply(past(cell, face, 1)).map(|index| usize::try_from(index).unwrap());
            let (here, there) =
                (face_center(block, cell, face), face_center(&grid.blocks[map.block], twin, map.meets(face)));
            let there = motion.transform_point3(there.into()).into();
            assert!(distance(here, there) <= 1e-6 * distance(here, block.node([0; 3])).max(distance(here, [0.0; 3])));
            twins.push(twin);
        }
        twins.sort_unstable();
        let mirror =
            grid.patches.iter().find(|it| it.block == map.block && it.beyond == back && each(&it.cells) == twins);
        assert!(mirror.is_some_and(|it| it != patch && it.face == map.meets(face)), "{patch:?} has no mirror");
    }
    let outer = |block: &Block| {
        let cells = block.cells();
        (0..grid.dimensions).map(|axis| 2 * cells.iter().product::<usize>() / cells[axis]).sum::<usize>()
    };
    assert_eq!(covered.len(), grid.blocks.iter().map(outer).sum::<usize>());
    let names: HashSet<_> = grid.boundaries.iter().map(|boundary| &boundary.name).collect();
    assert_eq!(names.len(), grid.boundaries.len());
    assert!(
        (0..names.len()).all(|number| grid.patches.iter().any(|patch| patch.beyond == PatchKind::Boundary(number)))
    );
}

/// Assembles blocks with no defaults, z up in 3-D, and checks the result.
pub fn sound(blocks: Vec<Block>, entries: &[BoundaryEntry]) -> Result<Grid, GridError> {
    let up = blocks.first().is_some_and(|block| block.size()[2] > 1).then_some(2);
    fulmar::internals::grid::assemble(blocks, up, &[], entries).inspect(assert_sound)
}

/// The selectors in the TOML that a message offers.
pub fn offered(message: &str) -> Vec<Selector> {
    let tables: toml::Table = message.split_once('\n').unwrap().1.parse().unwrap();
    let number = |value: &toml::Value| value.as_integer().unwrap() as usize;
    let selector = |on: &toml::Value| {
        if let Some(name) = on.as_str() {
            return Selector::Named(name.into());
        }
        let nodes = ["i", "j", "k"].map(|key| on.get(key).map(|range| [number(&range[0]), number(&range[1])]));
        part(number(&on["block"]), on["face"].as_str().unwrap(), nodes)
    };
    tables["boundary"].as_array().unwrap().iter().map(|table| selector(&table["on"][0])).collect()
}
