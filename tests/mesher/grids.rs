//! The grids' shape, spacing and boundaries.

use fulmar::case::{BoundaryEntry, Condition, Reference, Selector};
use fulmar::grid::Block;
use fulmar::internals::grid::PatchKind;
use fulmar::mesher::section::Section;
use fulmar::mesher::{AirfoilSpec, DEFAULT_CELLS, DEFAULT_FARFIELD, Topology, airfoil};
use glam::DVec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_mentions, gap, load, random};

/// A sharp and a blunt edge in each topology.
const KINDS: [(&str, Topology); 4] =
    [("", Topology::C), ("", Topology::O), ("-blunt", Topology::C), ("-blunt", Topology::O)];

/// The first block of a generated grid, with the index at which its wall starts.
struct Round {
    block: Block,
    ni: usize,
    nj: usize,
    wake: usize,
}

impl Round {
    fn new(section: &Section, spec: AirfoilSpec) -> Self {
        let mut mesh = airfoil(section, &spec).unwrap();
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

fn spec(topology: Topology, cells: [usize; 2], unit_reynolds: f64) -> AirfoilSpec {
    AirfoilSpec { topology, cells, farfield: DEFAULT_FARFIELD, unit_reynolds }
}

fn c_grid(name: &str, cells: [usize; 2], unit_reynolds: f64) -> Round {
    Round::new(&load(name), spec(Topology::C, cells, unit_reynolds))
}

fn ratio(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

#[test]
fn the_default_grid_names_its_boundaries_and_reference() {
    let mesh = airfoil(&load("naca0012"), &spec(Topology::C, DEFAULT_CELLS, 6e6)).unwrap();
    assert_eq!(mesh.blocks[0].size(), [449, 129, 1]);
    assert_eq!(mesh.reference, Reference { area: 1.0, length: 1.0, moment_center: [0.25, 0.0, 0.0] });
    let named: Vec<_> = mesh.boundaries.iter().map(|entry| (entry.name.as_deref().unwrap(), entry.condition)).collect();
    assert_eq!(named, [("airfoil", Condition::Wall { temperature_ratio: None }), ("farfield", Condition::Farfield)]);
    let Selector::Region { nodes: [Some(ends), ..], .. } = mesh.boundaries[0].on[0] else { panic!() };
    assert_eq!(ends, [65, 385]);
    assert_eq!(ends.map(|i| mesh.blocks[0].node([i - 1, 0, 0])), [[1.0, 0.0, 0.0]; 2]);
    assert_eq!(mesh.blocks[0].node([224, 0, 0]), [0.0; 3]);
}

#[test]
fn boundaries_and_interfaces_cover_every_block() {
    for ((edge, topology), interfaces) in KINDS.into_iter().zip([2, 2, 4, 2]) {
        for (cells, reynolds) in [([112, 32], 1e9), ([101, 23], f64::INFINITY)] {
            let mesh = airfoil(&load(format!("naca4412{edge}").as_str()), &spec(topology, cells, reynolds)).unwrap();
            let condition = Condition::Wall { temperature_ratio: Some(1.5) };
            let on = vec![Selector::Named("airfoil".into())];
            let heated = BoundaryEntry { name: None, condition, in_forces: true, on };
            let grid = fulmar::internals::grid::assemble(mesh.blocks, None, &mesh.boundaries, &[heated]).unwrap();
            assert!(grid.boundaries.iter().any(|boundary| boundary.condition == condition));
            let cuts = grid.patches.iter().filter(|patch| matches!(patch.beyond, PatchKind::Interface(_)));
            assert_eq!(cuts.count(), interfaces);
        }
    }
}

#[test]
fn the_wall_lies_on_the_section_and_keeps_its_corners() {
    for (edge, topology) in KINDS {
        let section = load(format!("naca23015{edge}").as_str());
        let grid = Round::new(&section, spec(topology, [113, 16], 6e6));
        let corners = [-1.0, 1.0].map(|u| section.point(u));
        let first = (0..grid.ni).position(|i| grid.at(i, 0) == corners[0]).unwrap();
        assert_eq!(grid.at(grid.ni - first, 0), corners[1]);
        assert!((first..grid.ni - first).all(|i| gap(grid.at(i, 0), &section) < 1e-9));
        let off_base = |i| corners.map(|corner| corner.distance(grid.at(i, 0))).iter().sum::<f64>();
        assert!((grid.wake..first).all(|i| off_base(i) < section.trailing_edge_thickness() + 1e-15));
    }
}

#[test]
fn a_symmetric_section_gives_an_exactly_symmetric_grid() {
    for ((edge, topology), cells) in KINDS.into_iter().flat_map(|kind| [(kind, [112, 32]), (kind, [101, 23])]) {
        let grid = Round::new(&load(format!("naca0015{edge}").as_str()), spec(topology, cells, 1e6));
        for (i, j) in ndarray::indices((grid.ni + 1, grid.nj + 1)) {
            assert_eq!(grid.at(i, j), grid.at(grid.ni - i, j) * DVec2::new(1.0, -1.0));
        }
    }
}

#[test]
fn the_default_grid_is_orthogonal_at_the_wall_and_smooth() {
    let grid = c_grid("naca2412", DEFAULT_CELLS, 6e6);
    for i in grid.wall() {
        let angle = (grid.at(i + 1, 0) - grid.at(i - 1, 0)).angle_to(grid.out(i, 0)).to_degrees();
        assert!((angle - 90.0).abs() < 0.1, "{angle} degrees at {i}");
    }
    for (i, j) in ndarray::indices((grid.ni - 1, grid.nj - 1)) {
        let limit = if grid.wall().contains(&i) && grid.at(i, j).distance(grid.at(i, 0)) < 0.5 { 1.35 } else { 1.75 };
        assert!(ratio(grid.along(i, j).length(), grid.along(i + 1, j).length()) < limit, "along i at {i}, {j}");
        assert!(ratio(grid.out(i, j).length(), grid.out(i, j + 1).length()) < limit, "along j at {i}, {j}");
        assert!(grid.along(i, j).angle_to(grid.out(i, j)).sin() > 0.65, "skew at {i}, {j}");
    }
    let longest = grid.wall().map(|i| grid.along(i, 0).length()).fold(0.0, f64::max);
    assert!([grid.wake, grid.ni / 2].iter().all(|&end| grid.along(end, 0).length() < 0.15 * longest));
    assert!(grid.along(grid.wake, 0).length() < 2e-5, "the trailing edge is resolved");
    assert!(grid.out(0, 0).length() > 1e4 * grid.out(grid.wake, 0).length(), "the wake fans out");
}

#[test]
fn first_cells_are_within_a_wall_unit() {
    let first_centres = |reynolds| {
        let grid = c_grid("naca0012", [112, 128], reynolds);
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
    let grid = c_grid("naca0012", [224, 64], f64::INFINITY);
    let aspect = |i| ratio(grid.along(i, 0).length(), grid.out(i, 0).length());
    assert!(aspect(grid.ni / 2) < 1.1);
    assert!(grid.wall().all(|i| aspect(i) < 4.0));
}

#[test]
fn halving_the_counts_gives_every_other_node() {
    for ((edge, topology), reynolds) in KINDS.into_iter().zip([6e6, f64::INFINITY, 1e7, 1e6]) {
        let section = load(format!("naca2412{edge}").as_str());
        let [coarse, fine] = [[112, 32], [224, 64]].map(|cells| airfoil(&section, &spec(topology, cells, reynolds)));
        for (coarse, fine) in coarse.unwrap().blocks.iter().zip(&fine.unwrap().blocks) {
            let [ni, nj, _] = coarse.size();
            assert_eq!(fine.size(), [2 * ni - 1, 2 * nj - 1, 1]);
            for (i, j) in ndarray::indices((ni, nj)) {
                assert_eq!(coarse.node([i, j, 0]), fine.node([2 * i, 2 * j, 0]));
            }
        }
    }
}

#[test]
fn wake_and_wall_can_be_halved_when_the_total_can() {
    for (cells, unit) in [(448, 64), (896, 128), (512, 64), (384, 64), (320, 16), (200, 8)] {
        assert_eq!(c_grid("naca0012", [cells, 16], 6e6).wake % unit, 0, "{cells}");
    }
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let (section, small) = (load("naca0012"), spec(Topology::C, [56, 16], 6e6));
    let refuses = |spec, cause| assert_mentions(airfoil(&section, &spec).unwrap_err().to_string(), cause);
    for cells in [[0, 0], [31, 64], [224, 15], [8193, 64], [224, usize::MAX]] {
        refuses(AirfoilSpec { cells, ..small }, "32 to 8192");
    }
    for value in [-1.0, 0.0, 1e11, f64::NAN, f64::NEG_INFINITY] {
        refuses(AirfoilSpec { farfield: value, ..small }, "5 to 10000 chords");
        refuses(AirfoilSpec { unit_reynolds: value, ..small }, "Reynolds");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn random_sections_and_sizes_give_sound_grids(
        (seed, topology) in (0..1000_u64, prop::sample::select(&[Topology::C, Topology::O])),
        cells in (32..200_usize, 16..70_usize),
        reynolds in prop::option::weighted(0.8, 2.0..9.0),
        farfield in 0.7..4.0,
    ) {
        let unit_reynolds = reynolds.map_or(f64::INFINITY, |order| 10f64.powf(order));
        let farfield = 10f64.powf(farfield);
        let spec = AirfoilSpec { topology, cells: cells.into(), farfield, unit_reynolds };
        let grid = Round::new(&load(random::section(seed)), spec);
        prop_assert_eq!((grid.ni, grid.nj), cells);
        for (i, j) in ndarray::indices(cells) {
            let diagonals = [grid.at(i + 1, j + 1) - grid.at(i, j), grid.at(i, j + 1) - grid.at(i + 1, j)];
            prop_assert!(diagonals[0].perp_dot(diagonals[1]) > 0.0);
        }
        let from_chord = |node: DVec2| node.distance(DVec2::new(node.x.clamp(0.0, 1.0), 0.0)) / farfield;
        let outflow = (0..=grid.nj).filter(|_| topology == Topology::C).map(|j| grid.at(0, j));
        let outer = (0..=grid.ni).map(|i| grid.at(i, grid.nj)).chain(outflow);
        prop_assert!(outer.map(from_chord).all(|distance| (0.999..1.42).contains(&distance)));
    }
}
