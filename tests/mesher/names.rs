//! A NACA name gives the section of its own family, or a refusal.

use std::f64::consts::{LN_2, PI};

use super::files::clean;
use super::{assert_mentions, load, refusal};

#[test]
fn a_family_without_a_formula_is_refused_by_name() {
    let six =
        ["NACA 64-012", "naca64012", "naca63415", "naca63012", "naca64a010", "NACA 63(2)-415", "NACA 64\u{2081}-212"];
    let more =
        ["naca641212", "NACA 65,3-418 a=0.5", "NACA 64 012", "naca_64_012-blunt", "NACA 65\u{2013}210", "NACA 62-012"];
    let others = [
        ("NACA 747A315", "7-series"),
        ("naca835a216", "8-series"),
        ("NACA 15-012", "1-series"),
        ("NACA 35-215", "5-series"),
    ];
    for (name, family) in six.into_iter().chain(more).map(|name| (name, "6-series")).chain(others) {
        assert_mentions(refusal(name), family);
        assert_mentions(refusal(name), "coordinate file");
    }
    assert_mentions(refusal("NACA 4410-5"), "unknown airfoil");
    assert_mentions(refusal("NACA 0012-69"), "from 2 to 6");
    assert_mentions(refusal("naca64012.dat"), "cannot read");
}

#[test]
fn a_file_may_have_the_name_of_such_a_section() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("naca64012");
    std::fs::write(path, clean("naca0012").join("\n")).unwrap();
    assert!(fulmar::mesher::section::Section::load(&"naca64012".into(), folder.path()).unwrap().is_symmetric());
}

#[test]
fn separators_do_not_change_a_family_that_is_clear() {
    let same = [
        ("naca6412", "NACA 64-12"),
        ("naca23012", "NACA 230-12"),
        ("naca16212", "NACA 16-212"),
        ("naca001264", "NACA 0012-64"),
    ];
    for (plain, typed) in same {
        assert_eq!(load(typed).point(0.3), load(plain).point(0.3));
    }
    assert_eq!(load("NACA 16-009").point(0.3), load("NACA 0009-45").point(0.3));
}

/// Ordinates in percent, from Abbott and von Doenhoff's Theory of Wing Sections, appendix I.
#[test]
fn modified_thickness_forms_have_their_published_ordinates() {
    let stations = [1.25, 5.0, 20.0, 40.0, 60.0, 80.0, 95.0, 100.0_f64];
    let forms = [
        ("NACA 0010-34", [0.944, 2.078, 4.244, 5.000, 4.433, 2.767, 0.856, 0.100]),
        ("NACA 0012-64", [1.813, 3.267, 5.293, 6.000, 5.320, 3.320, 1.027, 0.120]),
        ("NACA 16-009", [0.969, 1.882, 3.498, 4.391, 4.376, 3.149, 1.061, 0.090]),
    ];
    for (name, ordinates) in forms {
        let section = load(name);
        assert!(section.is_symmetric());
        for (x, published) in stations.into_iter().zip(ordinates) {
            let y = 100.0 * section.point((x / 100.0).sqrt()).y;
            assert!((y - published).abs() < 0.01, "{name}: {y} at {x}");
        }
    }
}

#[test]
fn cambered_forms_have_their_mean_lines() {
    let height = |name: &str, x: f64| load(name).point(x.sqrt()).midpoint(load(name).point(-x.sqrt())).y;
    assert!((height("NACA 16-509", 0.5) - 0.5 * LN_2 / (4.0 * PI)).abs() < 1e-15);
    assert!((height("NACA 6412-34", 0.4) - 0.06).abs() < 1e-15);
    assert!((height("NACA 23012-64", 0.15) - height("naca23012", 0.15)).abs() < 1e-15);
    assert!(load("NACA 16-921").trailing_edge_thickness() > 0.0);
}
