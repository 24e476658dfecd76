//! NACA and CST sections against their definitions.

use std::f64::consts::PI;

use fulmar::mesher::section::Cst;
use fulmar::mesher::section::Section;
use fulmar::mesher::section::SectionSpec;
use glam::DVec2;

use super::{assert_mentions, distance, load, refusal, stations};

fn half_thickness(x: f64, thickness: f64, last: f64) -> f64 {
    5.0 * thickness * (0.2969 * x.sqrt() - 0.1260 * x - 0.3516 * x.powi(2) + 0.2843 * x.powi(3) + last * x.powi(4))
}

fn cst(upper: &[f64], lower: &[f64], trailing_edge_thickness: f64) -> SectionSpec {
    SectionSpec::Cst(Cst { upper: upper.into(), lower: lower.into(), trailing_edge_thickness })
}

/// The point of a NACA section's camber line at `x`.
fn camber(section: &Section, x: f64) -> DVec2 {
    section.point(x.sqrt()).midpoint(section.point(-x.sqrt()))
}

#[test]
fn symmetric_sections_lie_on_their_formulas() {
    let tmr = |x: f64| {
        let terms = -0.127125232 * x - 0.357907906 * x.powi(2) + 0.291984971 * x.powi(3) - 0.105174606 * x.powi(4);
        0.594689181 * (0.298222773 * x.sqrt() + terms)
    };
    let formulas: [(_, &dyn Fn(f64) -> f64); 3] = [
        ("naca0012-tmr", &tmr),
        ("naca0021", &|x| half_thickness(x, 0.21, -0.1036)),
        ("naca0012-blunt", &|x| half_thickness(x, 0.12, -0.1015)),
    ];
    for (name, formula) in formulas {
        let section = load(name);
        assert!(section.is_symmetric());
        assert!(stations(50).all(|x| (section.ordinates(x)[1] - formula(x)).abs() < 1e-14), "{name}");
    }
    assert_eq!(load("naca2412").trailing_edge_thickness(), 0.0);
    assert!((load("naca0012-blunt").trailing_edge_thickness() - 0.00252).abs() < 1e-15);
    assert!((load("naca0012").nose_radius() / (1.1019 * 0.12 * 0.12) - 1.0).abs() < 0.01);
}

#[test]
fn a_cambered_section_lies_half_a_thickness_from_its_camber_line() {
    let section = load("naca4412");
    for x in stations(50) {
        let (height, slope) = match x < 0.4 {
            true => (0.04 / 0.16 * (0.8 * x - x * x), 0.08 / 0.16 * (0.4 - x)),
            false => (0.04 / 0.36 * (0.2 + 0.8 * x - x * x), 0.08 / 0.36 * (0.4 - x)),
        };
        let normal = DVec2::new(-slope, 1.0).normalize();
        let upper = DVec2::new(x, height) + half_thickness(x, 0.12, -0.1036) * normal;
        assert!(section.point(x.sqrt()).distance(upper) < 1e-14);
        assert!(camber(&section, x).distance(DVec2::new(x, height)) < 1e-14);
    }
}

/// By thin-airfoil theory, the digits give the design lift and the place of the crest, and reflex cancels the moment.
#[test]
fn five_digit_camber_lines_do_what_their_digits_say() {
    for digits in ["210", "220", "230", "240", "250", "221", "231", "241", "251", "430"] {
        let section = load(format!("naca{digits}12").as_str());
        let line: Vec<_> = stations(2000).map(|x| camber(&section, x)).collect();
        let fourier = |order: f64| {
            let term = |(edge, n): (&[DVec2], u32)| {
                let step = edge[1] - edge[0];
                step.y / step.x * (order * PI * (f64::from(n) + 0.5) / 2000.0).cos() / 1000.0
            };
            line.windows(2).zip(0..).map(term).sum::<f64>()
        };
        let [lift, crest, reflexed] = [0, 1, 2].map(|n| f64::from(digits.as_bytes()[n] - b'0'));
        assert!((PI * fourier(1.0) / (0.15 * lift) - 1.0).abs() < 0.03, "{digits}");
        assert!((line.iter().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap().x - 0.05 * crest).abs() < 0.002, "{digits}");
        assert_eq!((PI / 4.0 * (fourier(2.0) - fourier(1.0))).abs() < 0.002, reflexed == 1.0, "{digits}");
    }
}

#[test]
fn names_are_read_as_people_type_them() {
    let same = [("naca2412", "NACA 2412"), ("naca23012", " Naca-23012\t"), ("naca0012-tmr", "NACA 0012 TMR")];
    for (plain, typed) in same {
        assert_eq!(load(typed).point(0.3), load(plain).point(0.3));
    }
}

#[test]
fn equal_cst_coefficients_give_the_class_function() {
    let section = load(cst(&[0.2; 5], &[-0.1; 3], 0.01));
    for x in stations(50) {
        let [lower, upper] = section.ordinates(x);
        assert!((upper - 0.2 * x.sqrt() * (1.0 - x) - 0.005 * x).abs() < 1e-14);
        assert!((lower + 0.1 * x.sqrt() * (1.0 - x) + 0.005 * x).abs() < 1e-14);
    }
    assert!((section.point(1e-6) + section.point(-1e-6)).length() < 1e-11, "the nose is passed at one speed");
}

#[test]
fn a_cst_fit_recovers_a_cst_section_and_nears_any_other() {
    let section = load(cst(&[0.17, 0.12, 0.2, 0.21], &[-0.13, -0.2, -0.05, 0.06], 0.003));
    let fit = Cst::fit(&section, 4);
    assert!(fit.error(&section) < 1e-13 && (fit.lower[3] - 0.06).abs() < 1e-12, "{fit:?}");

    let section = load("naca0012-blunt");
    let [few, many] = [4, 12].map(|count| Cst::fit(&section, count));
    assert!(many.error(&section) < 1e-4 && many.error(&section) < 0.3 * few.error(&section));
    assert!(distance(&load(SectionSpec::Cst(many)), &section) < 1e-4);
}

#[test]
fn bad_sections_are_refused_with_their_cause() {
    for name in ["", "0012", "naca012", "naca00l2", "naca2412-tmr", "rae2822", "naca００12"] {
        assert_mentions(refusal(name), "unknown airfoil");
    }
    let names = [
        ("naca0000", "thickness"),
        ("naca0041", "thickness"),
        ("naca2012", "second digit"),
        ("naca8125", "crosses itself"),
        ("naca63-215", "6-series"),
        ("absent.dat", "cannot read"),
    ];
    names.into_iter().for_each(|(name, cause)| assert_mentions(refusal(name), cause));
    let tables = [
        (cst(&[], &[-0.1], 0.0), "1 to 32"),
        (cst(&[0.1], &[0.1], 0.0), "negative one in `lower`"),
        (cst(&[0.1], &[-0.1], -0.01), "trailing_edge_thickness"),
        (cst(&[0.1, 0.1], &[-0.1, 0.3], 0.0), "crosses below the lower one at 50"),
        (cst(&[0.1, f64::NAN], &[-0.1], 0.0), "crosses"),
        (cst(&[2.0], &[-2.0], 0.0), "% thick"),
    ];
    tables.into_iter().for_each(|(spec, cause)| assert_mentions(refusal(spec), cause));
}
