//! The plate, bump, ramp, cylinder and box.

use std::fs;
use std::path::Path;

use fulmar::internals::case::RecipeFile;
use fulmar::internals::grid::{self, PatchKind};
use glam::DVec3;

use crate::common::reference;
use crate::support::{assembled, assert_near, assert_nested, at, attempt, mesh, shipped, solve};

const TMR_FLOW: &str = "model = 'sa-neg'\nmach = 0.2\ntemperature = 300\nreynolds = ";

#[test]
fn the_shipped_recipes_give_sound_right_handed_grids() {
    for path in fs::read_dir(shipped("meshes")).unwrap().map(|entry| entry.unwrap().path()) {
        let mesh = RecipeFile::read(&path, &[]).unwrap().build(None).unwrap();
        assert!(assembled(&mesh).blocks.iter().all(|block| block.is_right_handed()), "{}", path.display());
    }
}

#[test]
fn the_plate_and_bumps_have_nearly_nasas_nodes() {
    let twins = [
        ("plate = { cells = [136, 96] }", "flatplate/grids/flatplate_137x97.p2dfmt.gz"),
        ("bump = { cells = [176, 80] }", "bump2d/grids/bump_177x81.p2dfmt.gz"),
        ("bump = { cells = [88, 8, 40] }", "bump3d/grids/bump3d_9x89x41_rebuilt.xyz.gz"),
    ];
    for (recipe, file) in twins {
        let Some(file) = reference(file) else { return };
        let [own, nasa] =
            [mesh(recipe).blocks, grid::read_blocks(&file).unwrap()].map(|blocks| blocks[0].read_all().unwrap());
        let (up, span) = if own.dim().0 == 1 { (1, 0) } else { (2, own.dim().1 - 1) };
        for ((k, j, i), node) in own.indexed_iter() {
            let (twin, wall) = if up == 1 { ([k, j, i], [0, 0, i]) } else { ([k, i, span - j], [0, j, i]) };
            let twin_wall = if up == 1 { wall } else { [0, i, span - j] };
            assert!(DVec3::from(*node).distance(nasa[twin].into()) < 3e-3, "{recipe}: {i}, {j}, {k}");
            let heights = [node[up] - own[wall][up], nasa[twin][up] - nasa[twin_wall][up]];
            assert!((heights[0] - heights[1]).abs() <= 1e-3 * heights[1], "{recipe}: {i}, {j}, {k}");
        }
    }
}

/// CFL3D's values on NASA's grids of these sizes. Another code differs from them by a few percent.
#[test]
fn the_plate_and_bump_give_the_published_forces() {
    let [drag] = solve("plate = { cells = [68, 48] }", &format!("{TMR_FLOW}5e6"), ["cd"]);
    assert_near(drag, 0.00288438, 0.01);
    let [lift, friction] = solve("bump = { cells = [176, 80] }", &format!("{TMR_FLOW}3e6"), ["cl", "cd_viscous"]);
    assert_near(lift, 0.0244398, 0.01);
    assert_near(friction, 0.0032015, 0.01);
}

/// Blasius' drag, which a reservoir that stayed at Mach 0.2 would miss by a factor of three.
#[test]
fn the_plates_inflow_follows_the_mach_number() {
    let [drag] = solve("plate = { cells = [68, 48] }", "model = 'laminar'\nmach = 0.1\nreynolds = 5e5", ["cd"]);
    assert_near(drag, 1.328e-3, 0.03);
}

/// At Mach 2, an oblique shock of 10 degrees raises the pressure by 1.7066, and such a fan lowers it to 0.5480.
#[test]
fn ramps_give_the_exact_pressures() {
    for (angle, ratio) in [(10, 1.7066), (-10, 0.5480)] {
        let recipe = format!("ramp = {{ angle = {angle}, cells = [64, 48] }}");
        let [lift] = solve(&recipe, "model = 'euler'\nmach = 2", ["cl"]);
        assert_near(-lift, (ratio - 1.0) / 2.8, 0.01);
    }
}

/// Fornberg (J. Fluid Mech. 98, 1980) has 1.498.
#[test]
fn the_cylinder_gives_the_steady_drag_at_a_reynolds_number_of_40() {
    let [drag] = solve("[cylinder]", "model = 'laminar'\nmach = 0.1\nreynolds = 40", ["cd"]);
    assert_near(drag, 1.498, 0.02);
}

/// The shock stands about 0.70 radii ahead of a cylinder at Mach 3, and 0.39 at Mach 20.
#[test]
fn the_front_grid_has_room_for_the_bow_shock() {
    for (mach, standoff) in [(3, 0.70), (20, 0.39)] {
        let front = &mesh(&format!("inviscid = true\ncylinder = {{ cells = [8, 4], front_mach = {mach} }}")).blocks[0];
        let depth = |i| 2.0 * at(front, [i, 0, 0]).distance(at(front, [i, 4, 0]));
        assert!((1.3..2.0).contains(&(depth(4) / standoff)) && depth(0) > 2.0 * depth(4), "{}", depth(4));
    }
}

#[test]
fn doubling_the_counts_refines_the_same_grid() {
    for recipe in [
        "plate = { cells = [34, 24], wall_spacing = 1e-4 }",
        "bump = { cells = [44, 4, 20] }",
        "reynolds = 1e5\nramp = { cells = [16, 12] }",
        "reynolds = 1e4\ncylinder = { cells = [16, 12] }\nspan = { width = 2, cells = 3 }",
        "reynolds = 1e4\ncylinder = { cells = [16, 12], front_mach = 8 }",
        "box = { cells = [6, 4, 8], blocks = [2, 1, 2], waviness = 0.1 }",
    ] {
        let mut file = RecipeFile::parse(recipe, Path::new("recipe.toml"), &[]).unwrap();
        let doubled: Vec<_> = file.recipe.cells().unwrap().iter().map(|cells| 2 * cells).collect();
        file.recipe.set_cells(&doubled).unwrap();
        assert_nested(&mesh(recipe), &file.build(None).unwrap(), 1e-13);
    }
}

#[test]
fn a_wavy_box_in_blocks_has_flat_named_sides() {
    let keys = "cells = [9, 7, 5]\nsize = [2, 3, 4]\norigin = [-1, 0, 1]\nblocks = [4, 3, 2]\nwaviness = 0.1";
    let grid = assembled(&mesh(&format!("[box]\n{keys}")));
    assert_eq!((grid.blocks.len(), grid.cell_count()), (24, 9 * 7 * 5));
    let sides = [("xmin", -1.0), ("xmax", 1.0), ("ymin", 0.0), ("ymax", 3.0), ("zmin", 1.0), ("zmax", 5.0)];
    for patch in &grid.patches {
        let PatchKind::Boundary(index) = patch.beyond else { continue };
        let (name, place) = sides[2 * patch.face.axis + usize::from(patch.face.high)];
        assert_eq!(grid.boundaries[index].name, name);
        assert!(grid.patch_nodes(patch).iter().all(|node| node[patch.face.axis] == place));
    }
    assert!((at(&grid.blocks[0], [2; 3]).x - (4.0 / 9.0 - 1.0)).abs() > 0.1);
}

#[test]
fn a_tube_is_one_row_of_square_cells() {
    let grid = assembled(&mesh("box = { cells = [50], size = [10] }"));
    assert_eq!((grid.dimensions, grid.blocks[0].size()), (2, [51, 2, 1]));
    assert_eq!(grid.blocks[0].node([50, 1, 0]), [10.0, 0.2, 0.0]);
}

#[test]
fn an_extruded_grid_gives_the_coefficients_of_its_section() {
    let (section, flow) = ("ramp = { cells = [16, 12] }\n", "model = 'euler'\nmach = 2");
    let planar = solve(section, flow, ["cl", "cd", "cm"]);
    for cells in [1, 3] {
        let extruded = solve(&format!("{section}span = {{ width = 0.3, cells = {cells} }}"), flow, ["cl", "cd", "cm"]);
        planar.iter().zip(extruded).for_each(|(&planar, extruded)| assert_near(extruded, planar, 1e-7));
    }
}

#[test]
fn bad_recipes_are_refused_with_their_cause() {
    for (recipe, cause) in [
        ("", "exactly one"),
        ("[plate]\n[bump]", "exactly one"),
        ("[ramp]", "`reynolds` is needed"),
        ("reynolds = 10\ninviscid = true\n[ramp]", "cannot be given with"),
        ("reynolds = -1\n[ramp]", "greater than 0"),
        ("plate.cells = [100]", "must be 2 numbers"),
        ("plate.wall_spacing = 0", "greater than 0"),
        ("bump.cells = [0, 8, 8]", "at least 1"),
        ("bump.cells = [1, 8, 8]", "must be 3 numbers"),
        ("box.cells = [1000000, 1000000, 1000000]", "the limit is"),
        ("box = { cells = [8, 8], size = [1] }", "as many numbers"),
        ("box = { cells = [8, 8], blocks = [9, 1] }", "box.blocks"),
        ("box = { cells = [8, 8], waviness = 0.5 }", "from 0 to 0.1"),
        ("box.cells = [8, 8, 8]\nspan = { width = 1, cells = 2 }", "needs a 2-D grid"),
        ("box.cells = [800, 800]\nspan = { width = 1, cells = 1000000 }", "the limit is"),
        ("inviscid = true\nramp.angle = 80", "from -60 to 60"),
        ("inviscid = true\ncylinder = { front_mach = 5, farfield = 9 }", "cannot be given with"),
    ] {
        let message = attempt(recipe, &[]).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
