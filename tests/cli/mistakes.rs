//! Cases that must be refused, with a message that leads to the cure.

use std::fs;
use std::path::Path;

use fulmar::case::Case;
use tempfile::tempdir;

use crate::samples::{AIRFOIL, Channel, assert_mentions};

fn refusal(text: &str, overrides: &[&str]) -> String {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("channel.xyz"), Channel::Plane.plot3d(0.25)).unwrap();
    let loaded = Case::parse(text, &folder.path().join("case.toml"), overrides).and_then(|case| case.load());
    loaded.err().unwrap_or_else(|| panic!("accepted {overrides:?} on:\n{text}")).to_string()
}

#[test]
fn a_mistake_is_shown_on_its_line() {
    for (right, wrong, phrases) in [
        ("mach = 0.15", "mahc = 0.15", &["unknown key `mahc`", "case.toml:7:1", "did you mean `mach`?"][..]),
        ("[flow]", "[flwo]", &["case.toml:5:2", "did you mean `flow`?"]),
        ("\"sa-neg\"", "\"sa_neg\"", &["case.toml:6:9", "did you mean `sa-neg`?"]),
        ("mach = 0.15", "mach = nan", &["case.toml:7:8", "finite"]),
        ("mach = 0.15", "mach = -0.15", &["case.toml:7:8", "from 0.003 to 50"]),
        ("mach = 0.15", "mach = 0.001", &["case.toml:7:8", "from 0.003 to 50"]),
        ("mach = 0.15", "mach = \"0.15\"", &["case.toml:7:8", "expected a number"]),
        ("mach = 0.15", "mach = 0,15", &["case.toml:7:"]),
        ("reynolds = 1e6", "reynolds = inf", &["case.toml:9:12", "finite"]),
        ("reynolds = 1e6", "reynolds = 1e999", &["case.toml:9:12", "finite"]),
        ("alpha = 4.0", "MACH = 4.0", &["given twice"]),
        ("[96, 32]", "[96, 32, 8]", &["case.toml:3:9", "expected a list of 2 whole numbers"]),
        ("alpha = 4.0", "Cells = [4]\ncells = [4]", &["given twice"]),
        ("[96, 32]", "[96, -32]", &["case.toml:3:14", "whole number"]),
        ("cells = [96, 32]", "up = 'z'", &["case.toml:3:6", "applies only with `file`"]),
        ("cells = [96, 32]", "file = 'a.xyz'", &["only one of"]),
    ] {
        let message = refusal(&AIRFOIL.replace(right, wrong), &[]);
        assert_mentions(&message, phrases);
        assert!(phrases == ["given twice"] || message.contains(wrong), "{message}");
    }
}

#[test]
fn a_missing_key_is_named() {
    assert_mentions(refusal(&AIRFOIL.replace("mach = 0.15", ""), &[]), &["missing key `mach`", "[flow]"]);
    assert_mentions(refusal(&AIRFOIL.replace("reynolds = 1e6", ""), &[]), &["needs `reynolds`", "sa-neg"]);
    assert_mentions(refusal(&AIRFOIL.replace("airfoil = \"naca0012\"", ""), &[]), &["needs `airfoil`"]);
    assert_mentions(refusal("", &[]), &["missing key `grid`", "case.toml"]);
    let channel = Channel::Plane.case();
    assert_mentions(refusal(&channel.replace("area = 5", ""), &[]), &["`area`", "[reference]"]);
    assert_mentions(
        refusal(&channel.replace("\npressure_ratio = 1", ""), &[]),
        &["needs `pressure_ratio`", "'outflow'"],
    );
}

#[test]
fn a_mistake_in_a_boundary_blames_its_own_table() {
    let text = Channel::Plane.case().replace("\npressure_ratio = 1", "\npresure_ratio = 1");
    let line = 1 + text.lines().position(|line| line.starts_with("presure")).unwrap();
    assert_mentions(refusal(&text, &[]), &[&format!("case.toml:{line}:1"), "did you mean `pressure_ratio`?"]);
}

#[test]
fn a_mistyped_patch_is_shown_with_the_nearest_name() {
    let text = format!("{AIRFOIL}[[boundary]]\ntype = 'slip_wall'\non = ['farfield', 'airfiol']");
    assert_mentions(refusal(&text, &[]), &["case.toml:12:19", "did you mean \"airfoil\"?"]);
}

#[test]
fn a_mistake_in_an_override_shows_the_override() {
    for (wrong, phrase) in [
        ("flow.mach", "expected table.key=value"),
        ("mach=0.3", "`mach` belongs in [flow]"),
        ("flow.alhpa=3", "did you mean `alpha`?"),
        ("flow.mach=", "expected a number"),
        ("flow.mach=fast", "expected a number"),
        ("flow.mach.x=1", "not inside a table"),
        ("flow.mach=0", "from 0.003 to 50"),
        ("flow.alpha=400", "from -180 to 180"),
        ("flow.temperature=-10", "above 0"),
        ("flow.reynolds=0", "above 0"),
        ("gas.gamma=1", "above 1"),
        ("turbulence.nu_tilde_ratio=-1", "above 0"),
        ("reference.area=0", "above 0"),
        ("reference.moment_center=[0, nan, 0]", "finite"),
        ("solver.max_iterations=0", "at least 1"),
        ("solver.max_iterations=2.5", "whole number"),
        ("output.checkpoint_seconds=-1", "at least 0"),
        ("grid.farfield=20", "applies only with `airfoil`"),
        ("grid.up=x", "y, z"),
        ("boundary.9.type=wall", "from 1 to 4"),
        ("boundary.1.type=wal", "did you mean `wall`?"),
        ("boundary.1.name=\"a\\nb\"", "one line"),
        ("boundary.1.pressure_ratio=1", "applies only with `type = \"outflow\"`"),
        ("boundary.4.in_forces=false", "`type = \"wall\"` or `type = \"slip_wall\"`"),
        ("boundary.1.temperature_ratio=0", "above 0"),
        ("boundary.1.on=[]", "1 or more"),
        ("boundary.1.on=[1]", "expected text or a table"),
        ("boundary.1.on=[{ block = 0, face = 'jmin' }]", "counted from 1"),
        ("boundary.1.on=[{ block = 1, face = 'jmn' }]", "did you mean `jmin`?"),
        ("boundary.1.on=[{ block = 1, fase = 'jmin' }]", "did you mean `face`?"),
        ("boundary.1.on=[{ block = 1, face = 'jmin', j = [1, 2] }]", "fixed on this face"),
        ("boundary.1.on=[{ block = 1, face = 'jmin', i = [0, 2] }]", "counted from 1"),
        ("boundary.1.on=[{ block = 1, face = 'jmin', i = [2, 2] }]", "two different nodes"),
        ("boundary.1.on=[{ block = 7, face = 'jmin' }]", "no block 7"),
        ("boundary.1.on=['floor']", "matches nothing"),
        ("grid.file=absent.xyz", "cannot be read"),
        ("grid.map=absent.nmf", "cannot be read"),
        ("boundary.2.total_pressure_ratio=0.9", "cannot drive a flow"),
        ("boundary.2.direction=[0, 0, 0]", "not zero"),
        ("boundary.4.type=supersonic_inflow", "at least 1"),
    ] {
        assert_mentions(refusal(&Channel::Plane.case(), &["flow.alpha=0", wrong]), &["--set", wrong, phrase]);
    }
}

#[test]
fn a_run_in_time_has_no_target_lift() {
    let wanted = "flow.target_cl=0.5";
    assert_mentions(
        refusal(&Channel::Plane.case(), &[wanted, "time.end=1", "time.step=1"]),
        &[wanted, "for steady runs"],
    );
}

#[test]
fn a_flow_direction_that_contradicts_a_boundary_is_refused() {
    let load = |channel: Channel, overrides: &[&str]| {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("channel.xyz"), channel.plot3d(0.25)).unwrap();
        Case::parse(&channel.case(), &folder.path().join("case.toml"), overrides).unwrap().load()
    };
    assert!(load(Channel::Solid, &["flow.alpha=4"]).is_ok() && load(Channel::Solid, &["grid.up=y"]).is_ok());
    assert_mentions(
        load(Channel::Solid, &["grid.up=y", "flow.alpha=4"]).unwrap_err(),
        &["through the symmetry plane", "grid.up"],
    );
    for channel in Channel::ALL {
        assert!(load(channel, &["boundary.2.direction=[1, 0, 0]"]).is_ok());
        for wrong in ["boundary.2.direction=[-1, 0, 0]", "flow.alpha=90"] {
            assert_mentions(load(channel, &[wrong]).unwrap_err(), &["does not enter", "`inflow` on block 1"]);
        }
    }
}

#[test]
fn files_that_cannot_be_read_are_named() {
    assert_mentions(refusal(&Channel::Plane.case(), &["grid.file=absent.xyz"]), &["absent.xyz"]);
    assert_mentions(refusal(AIRFOIL, &["grid.airfoil=clark-y"]), &["unknown airfoil", "grid.airfoil=clark-y"]);
    assert_mentions(Case::read(Path::new("absent.toml"), &[]).unwrap_err(), &["cannot read", "absent.toml"]);
    let folder = tempdir().unwrap();
    let path = folder.path().join("grid.xyz");
    for (bytes, phrase) in [(vec![b'#'; 9 << 20], "limit of 8 MiB"), (vec![0xff, 0xfe], "not UTF-8")] {
        fs::write(&path, bytes).unwrap();
        assert_mentions(Case::read(&path, &[]).unwrap_err(), &[phrase]);
    }
}

/// Messages index into the text, so a cut or a wide character anywhere must still give one.
#[test]
fn a_damaged_case_never_panics() {
    let text = Channel::Plane.case();
    let mut refused = 0;
    for (at, _) in text.char_indices() {
        let (head, tail) = text.split_at(at);
        for damaged in [head.to_owned(), format!("\u{feff}{head}“{tail}")] {
            refused += usize::from(Case::parse(&damaged, Path::new("case.toml"), &["flow.alpha=1"]).is_err());
        }
    }
    assert!(refused > text.len());
}

#[test]
fn a_residual_drop_counts_orders() {
    for drop in ["1e-6", "0.5", "-6"] {
        let wrong = format!("solver.residual_drop={drop}");
        assert_mentions(refusal(AIRFOIL, &[&wrong]), &[&wrong, "at least 1", "counts orders", "1e-6, write 6"]);
    }
}
