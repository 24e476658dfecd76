use glam::DVec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::grid::Beyond;
use crate::grid::Block;

/// A generated grid, with the index of the lower trailing edge.
struct CGrid {
    block: Block,
    ni: usize,
    nj: usize,
    wake: usize,
}

impl CGrid {
    fn new(spec: &AirfoilSpec) -> Self {
        let mut mesh = airfoil(spec).unwrap();
        let Selector::Region { nodes: [Some([first, _]), ..], .. } = mesh.boundaries[0].on[0] else { panic!() };
        let block = mesh.blocks.remove(0);
        let [ni, nj, _] = block.cells();
        Self { block, ni, nj, wake: first - 1 }
    }

    fn at(&self, i: usize, j: usize) -> DVec2 {
        DVec2::from_slice(&self.block.node([i, j, 0]))
    }

    fn along(&self, i: usize, j: usize) -> DVec2 {
        self.at(i + 1, j) - self.at(i, j)
    }

    fn out(&self, i: usize, j: usize) -> DVec2 {
        self.at(i, j + 1) - self.at(i, j)
    }

    /// The wall's nodes, but for the trailing edge.
    fn wall(&self) -> std::ops::Range<usize> {
        self.wake + 1..self.ni - self.wake
    }
}

fn spec(section: &str, cells: [usize; 2], unit_reynolds: f64) -> AirfoilSpec {
    AirfoilSpec { section: section.into(), cells: Some(cells), farfield: DEFAULT_FARFIELD, unit_reynolds }
}

fn small(section: &str) -> AirfoilSpec {
    spec(section, [56, 16], 6e6)
}

fn half_thickness(x: f64, thickness: f64) -> f64 {
    5.0 * thickness * (0.2969 * x.sqrt() - 0.1260 * x - 0.3516 * x.powi(2) + 0.2843 * x.powi(3) - 0.1036 * x.powi(4))
}

fn ratio(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

#[test]
fn the_default_grid_names_its_boundaries_and_reference() {
    let mesh = airfoil(&AirfoilSpec { cells: None, ..small("naca0012") }).unwrap();
    assert_eq!(mesh.blocks[0].size(), [449, 129, 1]);
    assert_eq!(mesh.reference, Reference { area: 1.0, length: 1.0, moment_center: [0.25, 0.0, 0.0] });
    let named: Vec<_> = mesh.boundaries.iter().map(|entry| (entry.name.as_deref().unwrap(), entry.condition)).collect();
    assert_eq!(named, [("airfoil", Condition::Wall { temperature_ratio: None }), ("farfield", Condition::Farfield)]);
    let Selector::Region { nodes: [Some(ends), ..], .. } = mesh.boundaries[0].on[0] else { panic!() };
    assert_eq!(ends.map(|i| mesh.blocks[0].node([i - 1, 0, 0])), [[1.0, 0.0, 0.0]; 2]);
    assert_eq!(mesh.blocks[0].node([224, 0, 0]), [0.0; 3]);
}

#[test]
fn its_boundaries_and_wake_cut_cover_the_whole_block() {
    for (cells, reynolds) in [([112, 32], 1e9), ([101, 23], f64::INFINITY)] {
        let mesh = airfoil(&spec("naca4412", cells, reynolds)).unwrap();
        let condition = Condition::Wall { temperature_ratio: Some(1.5) };
        let heated =
            BoundaryEntry { name: None, condition, in_forces: true, on: vec![Selector::Named("airfoil".into())] };
        let grid = crate::grid::assemble(mesh.blocks, None, &mesh.boundaries, &[heated]).unwrap();
        assert!(grid.boundaries.iter().any(|boundary| boundary.condition == condition));
        let cuts = grid.patches.iter().filter(|patch| matches!(patch.beyond, Beyond::Interface(_)));
        let wake = (cells[0] as f64 / 7.0).round() as usize;
        assert_eq!(cuts.map(|patch| patch.cells[0].len()).collect::<Vec<_>>(), [wake; 2]);
    }
}

#[test]
fn symmetric_sections_lie_on_their_formulas() {
    let tmr = |x: f64| {
        let terms = -0.127125232 * x - 0.357907906 * x.powi(2) + 0.291984971 * x.powi(3) - 0.105174606 * x.powi(4);
        0.594689181 * (0.298222773 * x.sqrt() + terms)
    };
    let formulas: [(_, &dyn Fn(f64) -> f64); 2] = [("naca0012-tmr", &tmr), ("naca0021", &|x| half_thickness(x, 0.21))];
    for (name, formula) in formulas {
        let grid = CGrid::new(&spec(name, [113, 16], 6e6));
        for i in grid.wall() {
            let (node, side) = (grid.at(i, 0), if 2 * i < grid.ni { -1.0 } else { 1.0 });
            assert!((node.y - side * formula(node.x)).abs() < 1e-14, "{name}: {node}");
        }
    }
}

#[test]
fn a_cambered_section_lies_half_a_thickness_from_its_camber_line() {
    let camber = |x: f64| match x < 0.4 {
        true => (0.04 / 0.16 * (0.8 * x - x * x), 0.08 / 0.16 * (0.4 - x)),
        false => (0.04 / 0.36 * (0.2 + 0.8 * x - x * x), 0.08 / 0.36 * (0.4 - x)),
    };
    let grid = CGrid::new(&spec("naca4412", [113, 16], 6e6));
    for i in grid.wall() {
        let node = grid.at(i, 0);
        let x = (0..50).fold(node.x, |x, _| node.x + (node.y - camber(x).0) * camber(x).1);
        let above = (node.y - camber(x).0) * camber(x).1.hypot(1.0);
        let side = if 2 * i < grid.ni { -1.0 } else { 1.0 };
        assert!((above - side * half_thickness(x, 0.12)).abs() < 1e-12, "{node}");
    }
}

#[test]
fn a_symmetric_section_gives_an_exactly_symmetric_grid() {
    for cells in [[112, 32], [101, 23]] {
        let grid = CGrid::new(&spec("naca0015", cells, 1e6));
        for (i, j) in ndarray::indices((grid.ni + 1, grid.nj + 1)) {
            assert_eq!(grid.at(i, j), grid.at(grid.ni - i, j) * DVec2::new(1.0, -1.0));
        }
    }
}

#[test]
fn the_default_grid_is_orthogonal_at_the_wall_and_smooth() {
    let grid = CGrid::new(&spec("naca2412", DEFAULT_CELLS, 6e6));
    for i in grid.wall() {
        let angle = (grid.at(i + 1, 0) - grid.at(i - 1, 0)).angle_to(grid.out(i, 0)).to_degrees();
        assert!((angle - 90.0).abs() < 0.1, "{angle} degrees at {i}");
    }
    for (i, j) in ndarray::indices((grid.ni - 1, grid.nj - 1)) {
        let limit = if grid.wall().contains(&i) && grid.at(i, j).distance(grid.at(i, 0)) < 0.5 { 1.25 } else { 1.5 };
        assert!(ratio(grid.along(i, j).length(), grid.along(i + 1, j).length()) < limit, "along i at {i}, {j}");
        assert!(ratio(grid.out(i, j).length(), grid.out(i, j + 1).length()) < limit, "along j at {i}, {j}");
        assert!(grid.along(i, j).angle_to(grid.out(i, j)).sin() > 0.7, "skew at {i}, {j}");
    }
    let longest = grid.wall().map(|i| grid.along(i, 0).length()).fold(0.0, f64::max);
    assert!([grid.wake, grid.ni / 2].iter().all(|&end| grid.along(end, 0).length() < 0.15 * longest));
    assert!(grid.out(0, 0).length() > 1e4 * grid.out(grid.wake, 0).length(), "the wake fans out");
}

#[test]
fn first_cells_are_within_a_wall_unit() {
    let first_centres = |reynolds| {
        let grid = CGrid::new(&spec("naca0012", [112, 128], reynolds));
        grid.wall().map(|i| 0.5 * grid.out(i, 0).length()).fold(0.0, f64::max)
    };
    let yplus = |reynolds: f64, cf: f64| first_centres(reynolds) * reynolds * (0.5 * cf).sqrt();
    // CFL3D's suction peak at 15 degrees, from NASA's Turbulence Modeling Resource.
    assert!((0.3..0.7).contains(&yplus(6e6, 0.0526)));
    // A turbulent plate a hundredth of a chord from its edge, under three times the free stream's speed.
    for reynolds in [1e5_f64, 1e7, 1e9] {
        let cf = 9.0 * 0.027 * (0.03 * reynolds).powf(-1.0 / 7.0);
        assert!((0.1..1.0).contains(&yplus(reynolds, cf)), "{reynolds}");
    }
}

#[test]
fn euler_wall_cells_are_nearly_square() {
    let grid = CGrid::new(&spec("naca0012", [224, 64], f64::INFINITY));
    let aspect = |i| ratio(grid.along(i, 0).length(), grid.out(i, 0).length());
    assert!(aspect(grid.ni / 2) < 1.1);
    assert!(grid.wall().all(|i| aspect(i) < 4.0));
}

#[test]
fn doubling_the_counts_refines_the_same_grid() {
    let [coarse, fine] = [[224, 32], [448, 64]].map(|cells| CGrid::new(&spec("naca2412", cells, 6e6)));
    for i in 0..=coarse.ni {
        assert!(coarse.at(i, 0).distance(fine.at(2 * i, 0)) < 1e-9 * (1.0 + coarse.at(i, 0).x));
        for j in 1..=coarse.nj {
            let height = coarse.at(i, j).distance(coarse.at(i, 0));
            assert!(coarse.at(i, j).distance(fine.at(2 * i, 2 * j)) < 0.03 * height, "at {i}, {j}");
        }
    }
}

#[test]
fn wake_and_wall_can_be_halved_when_the_total_can() {
    for (cells, unit) in [(448, 64), (896, 128), (512, 64), (384, 64), (320, 16), (200, 8)] {
        assert_eq!(CGrid::new(&spec("naca0012", [cells, 16], 6e6)).wake % unit, 0, "{cells}");
    }
}

#[test]
fn names_are_read_as_people_type_them() {
    let same = [("naca2412", "NACA 2412"), ("naca2412", " Naca-2412\t"), ("naca0012-tmr", "NACA 0012 TMR")];
    for (plain, typed) in same {
        assert_eq!(airfoil(&small(typed)).unwrap(), airfoil(&small(plain)).unwrap());
    }
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let refuses = |spec: AirfoilSpec, cause: &str| {
        let message = airfoil(&spec).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    };
    for name in ["", "0012", "naca012", "naca23012", "naca00l2", "naca2412-tmr", "rae2822", "naca００12"] {
        refuses(small(name), "unknown airfoil");
    }
    refuses(small("naca0000"), "thickness");
    refuses(small("naca0041"), "thickness");
    refuses(small("naca2012"), "second digit");
    refuses(small("naca8125"), "crosses itself");
    for cells in [[0, 0], [31, 64], [224, 15], [8193, 64], [224, usize::MAX]] {
        refuses(spec("naca0012", cells, 6e6), "32 to 8192");
    }
    for value in [-1.0, 0.0, 1e11, f64::NAN, f64::NEG_INFINITY] {
        refuses(AirfoilSpec { farfield: value, ..small("naca0012") }, "5 to 10000 chords");
        refuses(AirfoilSpec { unit_reynolds: value, ..small("naca0012") }, "Reynolds");
    }
}

#[test]
fn a_folded_cell_is_found() {
    let mut block = Block::from_fn([4, 4, 1], |index| index.map(|index| index as f64)).read_all().unwrap();
    assert_eq!(folded_cell(&block), None);
    block[[0, 3, 3]] = [2.2, 2.2, 0.0];
    assert_eq!(folded_cell(&block), Some([2, 2]));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn random_sections_and_sizes_give_sound_grids(
        (camber, crest, thickness) in (0..=8, 1..=9, 4..=25),
        cells in (32..200_usize, 16..70_usize),
        reynolds in prop::option::weighted(0.8, 2.0..9.0),
        farfield in 0.7..4.0,
    ) {
        // These cross themselves.
        prop_assume!(crest > 1 || camber * thickness < 130);
        let reynolds = reynolds.map_or(f64::INFINITY, |order| 10f64.powf(order));
        let (name, farfield) = (format!("naca{camber}{crest}{thickness:02}"), 10f64.powf(farfield));
        let grid = CGrid::new(&AirfoilSpec { farfield, ..spec(&name, cells.into(), reynolds) });
        prop_assert_eq!((grid.ni, grid.nj), cells);
        for (i, j) in ndarray::indices(cells) {
            let diagonals = [grid.at(i + 1, j + 1) - grid.at(i, j), grid.at(i, j + 1) - grid.at(i + 1, j)];
            prop_assert!(diagonals[0].perp_dot(diagonals[1]) > 0.0);
        }
        let bits = |i| grid.block.node([i, 0, 0]).map(f64::to_bits);
        prop_assert!((0..=grid.wake).all(|i| bits(i) == bits(grid.ni - i)));

        let from_chord = |node: DVec2| node.distance(DVec2::new(node.x.clamp(0.0, 1.0), 0.0)) / farfield;
        let outer = (0..=grid.ni).map(|i| grid.at(i, grid.nj)).chain((0..=grid.nj).map(|j| grid.at(0, j)));
        prop_assert!(outer.map(from_chord).all(|distance| (0.9999..1.42).contains(&distance)));
    }
}
