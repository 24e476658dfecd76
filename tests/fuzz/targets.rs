//! Each parser, with sound inputs to start from.

use std::f64::consts::PI;
use std::path::Path;

use fulmar::case::{BoundaryEntry, Case, Condition, Selector};
use fulmar::grid::{Block, Face};
use fulmar::internals::case::RecipeFile;
use fulmar::internals::grid::{Source, assemble, load, read_blocks};
use fulmar::mesher::section::Section;

use crate::mutate::{self, Random};
use crate::writers::cgns::*;
use crate::writers::gzipped;
use crate::writers::plot3d::Records;

/// The file that a parser is given, in the worker's folder.
pub const INPUT: &str = "input";

type Outcome = Result<(), String>;

pub struct Target {
    pub seeds: Vec<Vec<u8>>,
    /// What else the folder must hold.
    pub files: Vec<(&'static str, String)>,
    pub parse: fn(&Path) -> Outcome,
    form: Form,
}

enum Form {
    Text,
    Binary,
    /// The trees behind the seeds, and whether the container is HDF5.
    Cgns(Vec<Node>, bool),
}

impl Target {
    pub fn damaged(&self, random: &mut Random) -> Vec<u8> {
        let (mut bytes, changes) = (random.pick(&self.seeds).clone(), *random.pick(&[1, 1, 1, 2, 2, 3, 8]));
        match &self.form {
            Form::Text => (0..changes).for_each(|_| mutate::text(&mut bytes, &self.seeds, random)),
            Form::Cgns(trees, hdf5) if random.below(2) == 0 => {
                let mut tree = random.pick(trees).clone();
                (0..changes).for_each(|_| mutate::tree(&mut tree, random));
                bytes = tree.file(Style { hdf5: *hdf5, ..Style::numbered(random.below(64) as u8) });
            }
            _ => (0..changes).for_each(|_| mutate::bytes(&mut bytes, random)),
        }
        if random.below(30) == 0 {
            bytes = gzipped(&bytes);
            (0..random.below(2)).for_each(|_| mutate::bytes(&mut bytes, random));
        }
        bytes
    }
}

fn outcome<T>(result: Result<T, impl ToString>) -> Outcome {
    result.map(drop).map_err(|error| error.to_string())
}

/// Two blocks of 3 x 4 x `nk` nodes that meet at the first one's imax.
fn blocks(nk: usize) -> [Block; 2] {
    [0, 2].map(|start| Block::from_fn([3, 4, nk], |[i, j, k]| [(start + i) as f64, 0.5 * j as f64, k as f64]))
}

fn records() -> Vec<Records> {
    let flavours = [(3, 3, 2, None), (2, 3, 2, Some(1)), (1, 2, 2, None), (3, 3, 1, None), (1, 2, 1, Some(1))];
    flavours
        .map(|(nk, dimensions, count, iblank)| Records::new(&blocks(nk)[..count], dimensions, count > 1, iblank))
        .into()
}

/// Reads the blocks, and assembles them with no conditions and with a symmetry plane on every face.
fn plot3d(folder: &Path) -> Outcome {
    let blocks = read_blocks(&folder.join(INPUT)).map_err(|error| error.to_string())?;
    let (dimensions, up) = (blocks[0].dimensions(), Some(1));
    let sides = |block| Face::all(dimensions).map(move |face| Selector::Region { block, face, nodes: [None; 3] });
    let on = (1..=blocks.len()).flat_map(sides).collect();
    let closed = BoundaryEntry { name: None, condition: Condition::Symmetry, in_forces: true, on };
    outcome(assemble(blocks.clone(), up, &[], &[]).or_else(|_| assemble(blocks, up, &[], &[closed])))
}

pub fn plot3d_text() -> Target {
    let seeds = records().iter().flat_map(|records| (0..4).map(|style| records.text(style).into())).collect();
    Target { seeds, files: Vec::new(), parse: plot3d, form: Form::Text }
}

pub fn plot3d_binary() -> Target {
    let flavours =
        |records: &Records| [0, 1, 2, 3, 4, 5, 6, 7].map(|n| records.binary(n & 1 != 0, n & 2 != 0, n & 4 != 0));
    Target {
        seeds: records().iter().flat_map(flavours).collect(),
        files: Vec::new(),
        parse: plot3d,
        form: Form::Binary,
    }
}

const MAP: &str = "# A channel\n2\n1 3 4 2\n2 3 4 2\n\
    'one-to-one' 1 4 1 4 1 2  2 3 1 4 1 2 false \\\n\
    periodic 1 3 1 4 1 2\nperiodic 2 4 4 1 1 2\n\
    'viscous_solid' 1 5 1 2 1 3\n'tangency' 2 5 1 2 1 3\nfarfield_riem 1 6 1 2 1 3\nfarfield_extr 2 6 1 2 1 3\n\
    symmetry_z 1 1 1 3 1 4\nsymmetry_z 1 2 1 3 1 4\nsymmetry 2 1 1 3 1 4\nsymmetry 2 2 1 3 1 4\n";

fn grids() -> Vec<(&'static str, String)> {
    let text = |nk, dimensions| Records::new(&blocks(nk), dimensions, true, None).text(0);
    vec![("thin.xyz", text(2, 3)), ("flat.xyz", text(1, 2)), ("map.nmf", MAP.into())]
}

pub fn map() -> Target {
    let parse = |folder: &Path| {
        let with =
            |grid| outcome(load(&Source { file: folder.join(grid), map: Some(folder.join(INPUT)), up: Some(1) }, &[]));
        with("thin.xyz").and(with("flat.xyz"))
    };
    Target { seeds: vec![MAP.into()], files: grids(), parse, form: Form::Text }
}

/// The two blocks, periodic in x, with conditions given in every way.
fn channel<const N: usize>(nk: i64) -> Node {
    let at = |points: [[i64; 3]; 2]| points.map(|point| std::array::from_fn::<_, N, _>(|axis| point[axis]));
    let (left, right) = (at([[1, 1, 1], [1, 4, nk]]), at([[3, 1, 1], [3, 4, nk]]));
    let floor: Vec<_> = (0..3 * nk).map(|n| at([[1 + n % 3, 1, 1 + n / 3]; 2])[0]).collect();
    let mut conditions = vec![
        Node::new("Floor", "BC_t", Data::Text("FamilySpecified".into()))
            .with([points("PointList", &floor), Node::word("FamilyName", "Body")]),
        condition("Top", "BCFarfield", at([[1, 4, 1], [2, 4, nk - 1]]))
            .with([Node::word("GridLocation", "JFaceCenter")]),
    ];
    let span = |k| condition(&format!("Span {k}"), "BCSymmetryPlane", at([[1, 1, k], [3, 4, k]]));
    conditions.extend([1, nk].map(span).into_iter().filter(|_| N == 3));
    let period = periodic(&[0.0; N], &[0.0; N], &[4.0, 0.0, 0.0][..N]);
    let joins = vec![connection("Inner", right, "B", left), connection("Period", left, "B", right).with([period])];
    let [a, b] = blocks(nk as usize);
    let second = bare_zone("B", &b.size()[..N]).with([coordinates(&b), Node::link("ZoneBC", "", "/Base/A/ZoneBC")]);
    root([base("Base", N as i64, [zone("A", &a, conditions, joins), second, family("Body", "BCWall")])])
}

fn cgns(hdf5: bool) -> Target {
    let trees = vec![channel::<3>(3), channel::<3>(2), channel::<2>(1)];
    let styles = [0, 2, 12, 22, 32, 58].map(|bits| Style { hdf5, ..Style::numbered(bits) });
    let seeds = trees.iter().flat_map(|tree| styles.map(|style| tree.file(style))).collect();
    let parse = |folder: &Path| outcome(load(&Source { file: folder.join(INPUT), map: None, up: Some(1) }, &[]));
    Target { seeds, files: Vec::new(), parse, form: Form::Cgns(trees, hdf5) }
}

pub fn cgns_adf() -> Target {
    cgns(false)
}

pub fn cgns_hdf5() -> Target {
    cgns(true)
}

const CASE: &str = r#"[grid]
file = "thin.xyz"
map = "map.nmf"
up = "y"
[flow]
model = "sa-neg"
mach = 0.2
alpha = 1.0
reynolds = 3e6
temperature = 300.0
[gas]
gamma = 1.4
[reference]
area = 1.5
length = 1.0
moment_center = [0.0, 0.0, 0.0]
[[boundary]]
name = "hot"
type = "wall"
temperature_ratio = 1.2
on = [{ block = 1, face = "jmin", i = [1, 2] }, "tangency"]
[[boundary]]
type = "periodic"
translation = [4.0, 0.0, 0.0]
on = ["periodic"]
[[boundary]]
type = "outflow"
pressure_ratio = 1.0
on = ["farfield_extr"]
[solver]
max_iterations = 10
[output]
checkpoint_seconds = 600
"#;

/// A case is loaded too, if its grid is still the small one in the folder.
pub fn case() -> Target {
    let parse = |folder: &Path| {
        let case = Case::read(&folder.join(INPUT), &[]).map_err(|error| error.to_string())?;
        let grid = &case.settings().grid;
        let is_own = grid.file.as_deref() == Some("thin.xyz") && grid.map.as_deref().is_none_or(|map| map == "map.nmf");
        if is_own { outcome(case.load()) } else { Ok(()) }
    };
    let seeds = [CASE, include_str!("../../cases/naca0012.toml")].map(Vec::from).into();
    Target { seeds, files: grids(), parse, form: Form::Text }
}

/// A recipe is built too, if it asks for few cells.
pub fn recipe() -> Target {
    let parse = |folder: &Path| {
        let file = RecipeFile::read(&folder.join(INPUT), &[]).map_err(|error| error.to_string())?;
        let cells = file.recipe.cells().map_err(|error| error.to_string())?;
        if cells.into_iter().fold(1, usize::saturating_mul) < 4000 { outcome(file.build(Some(1e6))) } else { Ok(()) }
    };
    let seeds = [
        "[bump]\ncells = [88, 40]\n",
        "reynolds = 6e6\n[airfoil]\nsection = \"naca2412\"\ncells = [32, 16]\n[span]\nwidth = 0.2\ncells = 2\n",
        "[cylinder]\ncells = [32, 16]\nfarfield = 100.0\n",
        "[ramp]\nangle = 15.0\ncells = [16, 8]\n",
        "[box]\ncells = [8, 8, 8]\nblocks = [2, 2, 2]\nwaviness = 0.05\n",
    ];
    Target { seeds: seeds.map(Vec::from).into(), files: Vec::new(), parse, form: Form::Text }
}

pub fn airfoil() -> Target {
    let side = |sign: f64, gap: f64| -> Vec<String> {
        let point =
            |x: f64| format!("{x:.6} {:.6}\n", 0.1 * x * (1.0 - x) + sign * (0.15 * x.sqrt() * (1.0 - x) + gap * x));
        (0..=16).map(|n| point(0.5 - 0.5 * (PI * f64::from(n) / 16.0).cos())).collect()
    };
    let selig = |gap| side(1.0, gap).into_iter().skip(1).rev().chain(side(-1.0, gap)).collect::<String>();
    let lednicer = format!("A section\n17. 17.\n\n{}\n{}", side(1.0, 0.0).concat(), side(-1.0, 0.0).concat());
    let seeds = [format!("Sharp\n{}", selig(0.0)), selig(0.004).replace(' ', ", "), lednicer].map(Vec::from).into();
    let parse = |folder: &Path| {
        let section = Section::load(&INPUT.into(), folder).map_err(|error| error.to_string())?;
        assert!((-8..=8).all(|step| section.point(f64::from(step) / 8.0).is_finite()));
        Ok(())
    };
    Target { seeds, files: Vec::new(), parse, form: Form::Text }
}
