//! Coordinate files as people have them.

use fulmar::case::Case;
use fulmar::mesher::Topology;
use fulmar::mesher::section::Section;
use glam::DVec2;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{assert_mentions, distance, gap, load, random, refusal, stations};

/// The upper and the lower surface, each from the nose to the tail.
pub fn surfaces(section: &Section, intervals: usize) -> [Vec<DVec2>; 2] {
    [1.0, -1.0].map(|side| stations(intervals).map(|x| section.point(side * x.sqrt())).collect())
}

/// From the upper trailing edge round the nose.
pub fn selig([upper, lower]: &[Vec<DVec2>; 2]) -> Vec<DVec2> {
    upper.iter().rev().chain(&lower[1..]).copied().collect()
}

pub fn rows(points: &[DVec2], digits: usize) -> Vec<String> {
    points.iter().map(|point| format!("{:.digits$} {:.digits$}", point.x, point.y)).collect()
}

pub fn read(rows: &[String]) -> Section {
    Section::from_coordinates("test", &rows.join("\n")).unwrap()
}

/// A titled file with five digits: the tail is on lines 2 and 62, and the nose on line 32.
pub fn clean(name: &str) -> Vec<String> {
    [vec![name.to_owned()], rows(&selig(&surfaces(&load(name), 30)), 5)].concat()
}

/// The ways in which a file may list the points. Each gives the lines of the file.
fn layout(kind: usize, surfaces: &[Vec<DVec2>; 2], row: impl Fn(&DVec2) -> String) -> Vec<String> {
    let list = |points: &[DVec2]| points.iter().map(&row).collect::<Vec<_>>();
    let back = |rows: &[String]| rows.iter().rev().cloned().collect::<Vec<_>>();
    let line = |text: &str| vec![text.to_owned()];
    let (round, [upper, lower]) = (list(&selig(surfaces)), surfaces.each_ref().map(|points| list(points)));
    let middle = row(&surfaces[0].last().unwrap().midpoint(*surfaces[1].last().unwrap()));
    match kind {
        0 => round,
        1 => back(&round),
        2 => [line(&format!("  {}.  {}.", upper.len(), lower.len())), line(""), upper, line(""), lower].concat(),
        3 => [line("Lower surface"), lower, line("Upper surface"), upper].concat(),
        4 => [back(&upper), back(&lower)].concat(),
        5 => [upper, back(&lower)].concat(),
        6 => [&round[..], &round[..1]].concat(),
        7 => [line(&middle), round, line(&middle)].concat(),
        8 => round.iter().flat_map(|row| [row.clone(), row.clone()]).collect(),
        9 => [line("-2.0 3.0 -2.5 3.5"), round].concat(),
        _ => [line(&round.len().to_string()), round].concat(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_layout_gives_the_section_back(
        (seed, intervals, kind) in (0..1000_u64, 40..120_usize, 0..11_usize),
        (chord, offset) in (select(&[1.0, 100.0, 0.25, 1234.5]), select(&[[0.0, 0.0], [-0.25, 0.0], [3.0, 7.0]])),
        title in select(&["", "\u{feff}", "NACA 4412 12%\n", "# x y\n\n", "Eppler 387, 1.5 scale\nx/c,y/c\n"]),
        (separator, mark) in select(&[(" ", "."), ("\t", "."), (",", "."), (", ", "."), (";", ","), ("\t", ",")]),
        (ending, exponent) in (select(&["\n", "\r\n", "\r", " \t\n\n", " # note\n"]), select(&["e", "E", "D"])),
    ) {
        let section = load(random::section(seed));
        let plain = surfaces(&section, intervals);
        let row = |point: &DVec2| {
            let DVec2 { x, y } = chord * (point + DVec2::from(offset));
            format!("{x:.14e}{separator}{y:.14e}").replace('.', mark).replace('e', exponent)
        };
        let text = title.to_owned() + &layout(kind, &plain, row).join(ending);
        let (file, clean) = (Section::from_coordinates("test", &text).unwrap(), read(&rows(&selig(&plain), 15)));
        prop_assert!((-20..=20).map(|n| f64::from(n) / 20.0).all(|u| file.point(u).distance(clean.point(u)) < 1e-9));
        prop_assert_eq!(Topology::suiting(&file), Topology::suiting(&section));

        // The file's leading edge is its point furthest from the tail, which on a cambered nose is not the origin.
        let place = |nose: DVec2| move |point: DVec2| (point - nose) / nose.distance(DVec2::X);
        let misfit = |nose: DVec2| place(nose)(DVec2::X).distance(file.trailing_edge());
        let noses = (-300..=3000).map(|n| section.point(f64::from(n) / 1e4));
        let nose = noses.min_by(|a, b| misfit(*a).total_cmp(&misfit(*b))).unwrap();
        for point in selig(&surfaces(&section, 23)).into_iter().map(place(nose)) {
            prop_assert!(gap(point, &file) < 2e-4, "{} is {} off", point, gap(point, &file));
        }
    }

    #[test]
    fn damaged_files_are_read_or_refused_without_a_panic(
        edits in prop::collection::vec((0..62_usize, 0..62_usize, "[-0-9. ,;e\n]{0,12}"), 1..5),
        length in 1..90_usize,
    ) {
        let mut rows = clean("naca2412");
        for (from, to, text) in edits {
            if text.len() < 4 { rows.swap(from, to) } else { rows[from] = text }
        }
        rows.truncate(length);
        if let Ok(section) = Section::from_coordinates("test", &rows.join("\n")) {
            let chord = section.trailing_edge().distance(section.leading_edge());
            let is_scaled = (section.trailing_edge().length() - 1.0).abs() < 1e-12;
            prop_assert!((is_scaled || (chord - 1.0).abs() < 0.1) && section.point(0.5).is_finite());
        }
    }
}

#[test]
fn habits_of_the_databases_give_the_clean_result() {
    let (rows, section) = (clean("naca0012-blunt"), read(&clean("naca0012-blunt")));
    let edited =
        |edit: &dyn Fn(&String) -> String| [&rows[..1], &rows[1..].iter().map(edit).collect::<Vec<_>>()].concat();
    let table = (1..32).rev().map(|n| format!("{} {}", rows[n], rows[62 - n].split_once(' ').unwrap().1)).collect();
    let with = |at: usize, line: &str| [&rows[..at], &[line.to_owned()], &rows[at..]].concat();
    let files = [
        edited(&|row| format!("{row} 0.0")),
        edited(&|row| format!("0 {row}")),
        edited(&|row| format!("({})", row.replace(' ', ", "))),
        edited(&|row| row.replace("0.", ".").replace('-', "\u{2212}")),
        with(1, "1.0000 ......"),
        with(1, "0012"),
        with(62, "Smoothed on 3 May 1994, to 0.1%\u{1a}"),
        table,
    ];
    for file in files {
        assert!(distance(&read(&file), &section) < 1e-7, "{file:?}");
    }
    assert!(section.is_symmetric());
    assert!((section.trailing_edge_thickness() - 0.00252).abs() < 1e-7);
}

#[test]
fn notes_and_further_tables_are_skipped() {
    let (points, section) = (clean("naca2412"), read(&clean("naca2412")));
    let camber_line =
        rows(&stations(30).map(|x| DVec2::new(x, 0.08 * x * (1.0 - x))).collect::<Vec<_>>(), 5).join("\n");
    let around = [
        (
            "Name,Test\nChord(mm),1\n,\nAirfoil surface,\nX,Y",
            format!(",\nCamber line,\nX,Y\n{camber_line}\n,\nChord line,\n0,0\n1,0"),
        ),
        ("62 NumCoords ! with the reference point\n0.25 0", String::new()),
        ("! reference point\n0.25 0.0\n! shape", String::new()),
        ("2.5 m glider", "06.12.2006".into()),
        ("", "\n1994".into()),
        ("", "9%_1.4%_CM0=0.015 see the notes\nThickness 12.0\n12.0 2.0\nRe 200000\n0.0 0.25 0.01".into()),
    ];
    for (before, after) in around {
        let file = read(&[&[before.to_owned()], &points[1..], std::slice::from_ref(&after)].concat());
        assert_eq!(file.point(0.3), section.point(0.3), "{before} ... {after}");
        assert_eq!(file.point(-0.99), section.point(-0.99), "{before} ... {after}");
    }
}

#[test]
fn a_sharp_edge_need_not_be_listed_twice() {
    let rows = clean("naca2412");
    assert!(distance(&read(&rows[..61]), &read(&rows)) < 1e-9);
}

#[test]
fn the_few_stations_of_a_naca_table_give_the_nose() {
    let percent =
        [0.0, 1.25, 2.5, 5.0, 7.5, 10.0, 15.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0, 90.0, 95.0, 100.0_f64];
    let section = load("naca0012-blunt");
    let surfaces = [1.0, -1.0].map(|side| percent.map(|x| 100.0 * section.point(side * (x / 100.0).sqrt())).into());
    let file = read(&rows(&selig(&surfaces), 3));
    assert!(distance(&file, &section) < 1e-4, "{}", distance(&file, &section));
    assert!((file.nose_radius() / section.nose_radius() - 1.0).abs() < 0.03);
}

#[test]
fn a_nose_between_two_points_is_found() {
    let section = load("naca0012");
    let points: Vec<_> = (0..80).map(|n| section.point(1.0 - f64::from(n) / 39.5)).collect();
    let file = read(&rows(&points, 7));
    assert!(file.is_symmetric() && distance(&file, &section) < 5e-6, "{}", distance(&file, &section));
}

#[test]
fn rounding_leaves_no_ripples() {
    let section = load("naca0012");
    let file = read(&rows(&selig(&surfaces(&section, 300)), 5));
    assert!(distance(&file, &section) < 1e-5, "{}", distance(&file, &section));
    let turn = |u: f64| (file.point(u) - file.point(u - 1e-3)).angle_to(file.point(u + 1e-3) - file.point(u));
    assert!((-999..=999).all(|n| turn(f64::from(n) / 1000.0) < 0.0), "the section is convex");
}

#[test]
fn an_inclined_chord_keeps_its_angle() {
    let (section, turn) = (load("naca0012-blunt"), DVec2::from_angle(-0.2));
    let points: Vec<_> =
        selig(&surfaces(&section, 60)).iter().map(|&point| 250.0 * turn.rotate(point) + 40.0).collect();
    let file = read(&rows(&points, 12));
    assert!(file.trailing_edge().distance(turn) < 1e-12);
    assert!(stations(20).all(|x| (file.ordinates(x)[1] - section.ordinates(x)[1]).abs() < 1e-6));
}

#[test]
fn a_round_tail_is_kept() {
    let ellipse = |n| DVec2::from_angle(std::f64::consts::TAU * f64::from(n) / 200.0) * DVec2::new(0.5, 0.1);
    let file = read(&rows(&(0..=200).map(ellipse).collect::<Vec<_>>(), 12));
    assert_eq!((file.trailing_edge_thickness(), Topology::suiting(&file)), (0.0, Topology::O));
    assert!(stations(77).all(|x| gap(DVec2::new(x, 0.2 * (x * (1.0 - x)).sqrt()), &file) < 1e-6));
}

#[test]
fn faults_are_refused_with_their_cause_and_line() {
    let refuses = |edit: &dyn Fn(&mut Vec<String>), cause: &str| {
        let mut rows = clean("naca0012");
        edit(&mut rows);
        assert_mentions(Section::from_coordinates("test", &rows.join("\n")).unwrap_err().to_string(), cause);
    };
    refuses(&|rows| rows[9] = "0.83 O.02".into(), "line 10: \"0.83 O.02\" is not a row of numbers");
    refuses(&|rows| rows[1] = "1.0 nan".into(), "line 2: ");
    refuses(&|rows| rows[50] = "0.70337-0.03612".into(), "line 51: ");
    refuses(&|rows| rows[9] = "0.83".into(), "line 10: expected 2 numbers, found 1");
    refuses(&|rows| rows.swap(9, 10), "line 11: the surface turns back after line 10");
    refuses(&|rows| rows[9] = rows[9].replace(" 0.0", " -0.1"), "crosses below the lower one");
    refuses(&|rows| rows.truncate(32), "line 32: the points end after one surface");
    refuses(&|rows| rows.truncate(50), "line 50: this end lies");
    refuses(&|rows| rows.insert(1, "31. 32.".into()), "line 2: it counts 31 and 32 points, but 61 follow");
    refuses(&|rows| rows.extend(["999.0 999.0".into(), "1.1 0.0".into()]), "line 63: a second element");
    refuses(&|rows| rows.extend(clean("naca4412")), "line 64: a second element");
    refuses(&|rows| rows[60] = "0.99726 -O.0004".into(), "line 61: ");
    refuses(&|rows| rows[61] = "1.00000 O.0".into(), "line 62: ");
    refuses(&|rows| (1..62).for_each(|n| rows[n] = format!("{n} {}", rows[n])), "cannot tell which of 3 columns");
    refuses(&|rows| (1..62).for_each(|n| rows[n].insert(0, '-')), "the nose must face the stream");
    refuses(&|rows| *rows = rows.iter().skip(1).step_by(10).cloned().collect(), "at least 5 points");
    refuses(&|rows| *rows = rows[1..32].iter().map(|row| format!("{row} 0")).collect(), "which of 3 columns");
    refuses(&|rows| rows.truncate(1), "no table of coordinates");
    refuses(&|rows| rows.resize(10_002, "1 0".into()), "limit of 10000 points");
}

#[test]
fn a_case_finds_its_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wing root");
    std::fs::write(&path, [b"Profil \xe9pais\n", clean("naca0012-blunt").join("\r\n").as_bytes()].concat()).unwrap();
    let text = "[grid]\nairfoil = 'wing root'\ncells = [56, 16]\n[flow]\nmodel = 'euler'\nmach = 0.3";
    let blocks = |overrides: &[&str]| {
        Case::parse(text, &folder.path().join("case.toml"), overrides).unwrap().load().unwrap().grid.blocks.len()
    };
    assert_ne!(blocks(&["grid.topology=C"]), blocks(&["grid.topology=o"]));

    std::fs::write(&path, vec![b' '; (2 << 20) + 1]).unwrap();
    assert_mentions(refusal(path.to_str().unwrap()), "limit of 2 MiB");
}
