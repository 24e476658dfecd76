//! `fulmar validate`.

use std::fs;

use crate::project::{Project, printed};
use crate::samples::assert_mentions;

fn verdicts(project: &Project) -> Vec<String> {
    let mut table = csv::Reader::from_path(project.path().join("results/validation/validation.csv")).unwrap();
    table.records().map(|row| row.unwrap()[6].to_owned()).collect()
}

/// On a GPU if there is one.
#[test]
fn the_quick_studies_pass_outside_the_checkout() {
    let project = Project::new();
    let text = printed(&mut project.command("validate --quick"), 0);
    eprintln!("{text}");
    assert_mentions(&text, &["Reference: CFL3D", "sst-2003m: Cf(0.8678)", "Not run: ", "taylor-green"]);
    let verdicts = verdicts(&project);
    assert!(verdicts.len() > 70 && verdicts.iter().all(|verdict| verdict == "ok"));

    let plot = fs::read_to_string(project.path().join("results/validation/sod.svg")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&plot);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert_mentions(plot, &["<svg", "<polyline", "WENO5-Z"]);
}

#[test]
fn a_miss_is_marked_and_fails_the_command() {
    let project = Project::with("", &[("coarse.toml", "plate = { cells = [34, 24] }")]);
    let grids = project.path().join("my 'data'/flatplate/grids");
    fs::create_dir_all(&grids).unwrap();
    printed(&mut project.command("mesh coarse.toml -o coarse.p2dfmt.gz"), 0);
    for (from, to) in
        [("coarse.p2dfmt.gz", "flatplate_273x193_rebuilt.p2dfmt.gz"), ("coarse.nmf", "flatplate_273x193.nmf")]
    {
        fs::rename(project.path().join(from), grids.join(to)).unwrap();
    }
    let text = printed(project.command("validate Plate --data").arg("my 'data'"), 1);
    assert_mentions(text, &["sst-vm, NASA's grid: CD", "4 of 8 checks pass", "error: misses in plate"]);
    assert_eq!(verdicts(&project), ["ok", "ok", "MISS", "MISS", "ok", "ok", "MISS", "MISS"]);
}

#[test]
fn a_wrong_name_or_folder_is_refused_before_any_study_runs() {
    let project = Project::new();
    assert_mentions(printed(&mut project.command("validate sod blasus"), 2), &["did you mean `blasius`?"]);
    assert_mentions(printed(&mut project.command("validate sod --data nowhere"), 2), &["nowhere", "no folder"]);
    assert_mentions(printed(&mut project.command("validate --list"), 0), &["onera-m6", "large"]);
    assert!(!project.path().join("results").exists());
}
