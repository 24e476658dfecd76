//! A small wing, as a grid file that can be mirrored and turned.

use std::path::Path;

use fulmar::grid::Point;
use fulmar::internals::case::RecipeFile;

use crate::project::Project;
use crate::samples::{AWKWARD_NAME, plot3d};

const RECIPE: &str = "reynolds = 1e5\n[wing]\ncells = [32, 8, 16]\nfarfield = 20\nsection = 'naca2412'\n\
    [[wing.station]]\ny = 0\nchord = 1\n[[wing.station]]\ny = 2\nchord = 0.6\nsweep = 20\ndihedral = 10\n";

/// The right half of a wing with sweep and dihedral, or both halves. `up` is `y` or `z`.
pub fn wing(is_whole: bool, up: &str) -> Project {
    let half = RecipeFile::parse(RECIPE, Path::new("wing.toml"), &[]).unwrap().build(None).unwrap().blocks;
    let turn = |[x, y, z]: Point| if up == "z" { [x, y, z] } else { [x, z, -y] };
    let sides = if is_whole { &[1.0, -1.0][..] } else { &[1.0] };
    let side = |&side: &f64| half.iter().map(move |block| block.map(|[x, y, z]| turn([x, side * y, z])).unwrap());
    let blocks: Vec<_> = sides.iter().flat_map(side).collect();
    let faces =
        |face: &str| String::from_iter((1..=blocks.len()).map(|n| format!("{{ block = {n}, face = '{face}' }},")));
    let root = if is_whole { "" } else { "[[boundary]]\ntype = 'symmetry'\non = [{ block = 1, face = 'jmin' }]" };
    let case = format!(
        "[grid]\nfile = 'wing.xyz'\nup = '{up}'\n[flow]\nmodel = 'sa-neg'\nmach = 0.4\nalpha = 3\nreynolds = 1e5\n\
         [reference]\narea = {}\nlength = 0.8\nspan = 4\nmoment_center = {:?}\n\
         [[boundary]]\nname = {AWKWARD_NAME:?}\ntype = 'wall'\non = [{}]\n\
         [[boundary]]\ntype = 'farfield'\non = [{}]\n{root}",
        1.6 * sides.len() as f64,
        turn([0.5, 0.0, 0.1]),
        faces("kmin"),
        faces("kmax"),
    );
    Project::with(&case, &[("wing.xyz", &plot3d(&blocks))])
}
