//! Every kind of file that is meant for ParaView, opened by ParaView itself.

use std::path::Path;
use std::process::Command;

use fulmar::grid::Block;
use serde_json::{Value, json};

use crate::project::Project;
use crate::samples::{Channel, numbers, plot3d};

#[test]
fn paraview_opens_the_flow_its_frames_and_slices_the_checkpoint_and_folded_cells() {
    let case = Channel::Solid.case().replace("sa-neg", "laminar") + "[output]\nslices = [{ x = 1.5 }]\n";
    let with_grid = |grid: &str| Project::with(&case, &[("channel.xyz", grid)]);
    let [steady, in_time] = [(); 2].map(|()| with_grid(&Channel::Solid.plot3d(0.25)));
    steady.run("--threads 1 --set solver.max_iterations=2", 3);
    in_time.run("--threads 1 --set time.end=0.02 --set time.frame_every=0.01", 0);
    let x = [0.0, 1.0, 2.0, 1.5, 4.0, 5.0];
    let folded = with_grid(&plot3d(&[Block::from_fn([6, 3, 3], |[i, j, k]| [x[i], j as f64, k as f64])]));
    folded.check("", 2);

    let mut paraview = Command::new("pvpython");
    paraview.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/read_in_paraview.py"));
    paraview.args([steady.result("flow.vtm"), in_time.result("flow.pvd"), steady.result("checkpoint.xdmf")]);
    let Ok(read) = paraview.arg(folded.result("folded.vtu")).output() else {
        return eprintln!("skipped: there is no pvpython");
    };
    let complaints = String::from_utf8_lossy(&read.stderr);
    assert!(read.status.success() && !complaints.contains("ERR|"), "{complaints}");
    let [flow, frames, checkpoint, cells]: [Vec<Vec<Value>>; 4] = serde_json::from_slice(&read.stdout).unwrap();

    let counts = |pieces: &Vec<Value>| Vec::from_iter(pieces.iter().map(|piece| piece["cells"].as_u64().unwrap()));
    let ([volume, _, wall, slice], cp) = (flow[0].as_array().unwrap(), numbers(&steady.result("surface.csv"), "cp"));
    assert_eq!(counts(&flow[0]), [30, 30, cp.len() as u64, 6]);
    assert_eq!(Vec::from_iter(frames.iter().map(counts)), [(); 3].map(|()| counts(&flow[0])));
    assert_eq!(wall["of_cells"]["cp"], json!([f64::min, f64::max].map(|extreme| cp.iter().copied().reduce(extreme))));
    assert_eq!(volume["of_cells"]["pressure"], checkpoint[0][0]["of_cells"]["pressure"]);
    for mach in [&volume["of_cells"]["mach"], &volume["of_points"]["mach"], &slice["of_cells"]["mach"]] {
        assert!(mach[0].as_f64() > Some(0.0) && mach[1].as_f64() < Some(1.0), "{mach}");
    }
    assert_eq!((counts(&cells[0]), &cells[0][0]["of_cells"]["i"]), (vec![4], &json!([3.0, 3.0])));
}
