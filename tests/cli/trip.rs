//! Trips on airfoils and wings.

use crate::project::{Project, from_recipe};
use crate::samples::{assert_mentions, numbers};

const SWEPT: &str = "[wing]\nsection = 'naca0008'\ncells = [64, 8, 32]\nfarfield = 20\n\
                     station = [{ y = 0, chord = 2 }, { y = 4, chord = 1, sweep = 30 }]";

#[test]
fn a_share_of_a_unit_chord_is_its_x() {
    let project = Project::new();
    let forces = |keys: &str| {
        project.run(&format!("--threads 1 --overwrite {keys}"), 0);
        ["cl", "cd", "cm"].map(|key| project.number(key))
    };
    let by_share = forces("--set turbulence.trip_x_over_c=0.05 --set turbulence.trip_lower_x_over_c=0.4");
    assert_eq!(by_share, forces("--set turbulence.trip=0.05 --set turbulence.trip_lower=0.4"));
    assert!(by_share[1] < 0.95 * forces("")[1]);
}

/// The friction is laminar ahead of the trip and turbulent behind it, on each side of each station.
#[test]
fn a_swept_and_tapered_wing_is_tripped_at_the_same_share_of_every_chord() {
    let project = from_recipe(SWEPT);
    project.run(
        "--threads 1 --set solver.residual_drop=5 --set output.stations=[0.5,2,3.5] \
         --set turbulence.trip_x_over_c=0.15 --set turbulence.trip_lower_x_over_c=0.35",
        0,
    );
    let [station, z, x, cf] = ["station", "z", "x_over_c", "cf"].map(|name| numbers(&project.result("cuts.csv"), name));
    for (place, (side, trip)) in [0.5, 2.0, 3.5].into_iter().flat_map(|at| [(at, (1.0, 0.15)), (at, (-1.0, 0.35))]) {
        let rows = (0..x.len()).filter(|&n| station[n] == place && z[n] * side > 0.0 && (0.06..0.5).contains(&x[n]));
        let (laminar, turbulent): (Vec<_>, Vec<_>) = rows.partition(|&n| x[n] < trip);
        assert!(laminar.len() > 2 && laminar.iter().all(|&n| cf[n] < 0.0025), "at {place}, on side {side}");
        assert!(turbulent.len() > 2 && turbulent.iter().all(|&n| cf[n] > 0.003), "at {place}, on side {side}");
    }
}

#[test]
fn a_trip_that_misses_the_body_is_pointed_out() {
    let (airfoil, wing) = (Project::new(), from_recipe(SWEPT));
    assert_mentions(airfoil.check("--set turbulence.trip=30", 0), &["behind the walls,", "`trip_x_over_c = 0.3`"]);
    let lower = "--set turbulence.trip=0.1 --set turbulence.trip_lower=-0.2";
    assert_mentions(airfoil.check(lower, 0), &["`turbulence.trip_lower` misses", "ahead of the walls,"]);
    // The leading edge passes x = 1.2 at y = 2.08.
    assert_mentions(wing.check("--set turbulence.trip=1.2", 0), &["ahead of the walls over 48% of the span"]);

    let cone = from_recipe("[ramp]\ncells = [16, 64]\n[span]\ndegrees = 180\ncells = 6");
    for (project, keys) in [
        (&airfoil, "turbulence.trip=0"),
        (&airfoil, "turbulence.trip=1"),
        (&wing, "turbulence.trip=0.1 --set turbulence.trip_sweep=30"),
        (&wing, "turbulence.trip_x_over_c=0.1"),
        (&cone, "turbulence.trip=0.1 --set flow.mach=2"),
    ] {
        let text = project.check(&format!("--set {keys}"), 0);
        assert!(!text.contains("misses"), "{text}");
    }
}

#[test]
fn the_keys_of_a_trip_must_go_together() {
    let project = Project::new();
    for (keys, phrase) in [
        ("turbulence.trip_x_over_c=30", "from 0 to 1"),
        ("turbulence.trip_x_over_c=0.1 --set turbulence.trip=0.1", "not both"),
        ("turbulence.trip_x_over_c=0.1 --set turbulence.trip_sweep=20", "needs `trip`"),
        ("turbulence.trip_lower_x_over_c=0.1", "needs `trip_x_over_c`"),
        ("turbulence.trip_x_over_c=0.1 --set flow.model=laminar", "needs a turbulence model"),
        ("turbulence.trip_x_over_c=0.1 --set boundary=[{type='slip_wall',on=['airfoil']}]", "no chord"),
    ] {
        assert_mentions(project.check(&format!("--set {keys}"), 2), &[phrase]);
    }
}
