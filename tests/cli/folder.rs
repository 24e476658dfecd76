//! Who may write in a results folder, and what is removed from it.

use std::fs;

use fulmar::internals::output::{Folder, FolderError};
use fulmar::output::Earlier;
use tempfile::tempdir;

#[test]
fn only_fulmars_own_files_are_cleared() {
    let out = tempdir().unwrap();
    let users = [
        "notes.txt",
        "summary.json.bak",
        "flow/block-mine.vts",
        "flow/slice.vtp",
        "flow/step-1.png",
        "flow/step-01.vtm",
        "flow/step-1-mine.vts",
        "flow/lastly.vtm",
    ];
    let carried = [
        "checkpoint.h5",
        "checkpoint.previous.h5",
        "checkpoint.xdmf",
        "history.csv",
        "probes.csv",
        "flow.pvd",
        "flow/step-0.vtm",
        "flow/step-70-block-2.vts",
        "flow/last-wall-1.vtp",
    ];
    let stale = ["summary.json", "surface.csv", "flow.vtm", "flow/block-12.vts", "flow/wall-1.vtp"];
    let present = |names: &[&str]| names.iter().filter(|name| out.path().join(name).exists()).count();
    let write = |names: &[&str]| names.iter().for_each(|name| fs::write(out.path().join(name), "").unwrap());

    fs::create_dir(out.path().join("flow")).unwrap();
    write(&users);
    let folder = Folder::claim(out.path(), Earlier::Refuse).unwrap();
    write(&carried);
    write(&stale);
    folder.clear(true).unwrap();
    assert_eq!((present(&users), present(&carried), present(&stale)), (8, 9, 0));
    folder.clear(false).unwrap();
    assert_eq!((present(&users), present(&carried)), (8, 0));
}

#[test]
fn a_folder_that_is_taken_or_unusable_is_refused() {
    let [held, used] = [(); 2].map(|()| tempdir().unwrap());
    let _holder = Folder::claim(held.path(), Earlier::Refuse).unwrap();
    assert!(matches!(Folder::claim(held.path(), Earlier::Overwrite), Err(FolderError::InUse(_))));

    let history = used.path().join("history.csv");
    fs::write(&history, "").unwrap();
    assert!(matches!(Folder::claim(used.path(), Earlier::Refuse), Err(FolderError::HoldsResults(_))));
    assert!(matches!(Folder::claim(&history.join("out"), Earlier::Refuse), Err(FolderError::Unwritable { .. })));
}
