//! Which files Fulmar may replace or remove: those that it wrote, and that the case does not read.
//!
//! A name proves nothing, so a file is known by its content. That needs no record in the folder, and holds for results
//! that were copied, moved, or written by an earlier version. Fulmar writes no links, so a link is always the user's.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Added to the name of a file while it is written.
const PARTIAL: &str = "fulmar-part";
/// The bytes at the start of a file in which its signature lies.
const HEAD: u64 = 8192;

const VTK: &str = "<?xml version=\"1.0\"?>\n<VTKFile type=";
const VTK_POINTS: &str = "<DataArray type=\"Float64\" Name=\"points\"";
const SURFACE: &str = "boundary,block,i,j,k,x,y,z,cp,cfx,";

/// For each kind of text file: how its name ends, how it begins, and something else that its head has.
const SIGNATURES: &[(&str, &str, &str)] = &[
    ("summary.json", "{\n  \"status\": ", "\n  \"cd_pressure\": "),
    ("history.csv", "iteration,seconds,residual,cl,cd,cm,cd_pressure,cd_viscous,", ""),
    ("gradients.json", "{\n  \"", "\n    \"linear_iterations\": "),
    ("sensitivity.csv", "boundary,block,i,j,k,x,y,z,area,nx,ny,nz,", ""),
    ("design.json", "{\"design_format\":", ""),
    ("design.csv", "step,objective,violation,seconds,alpha,", ""),
    ("optimized.toml", "# The best design of fulmar optimize\n", ""),
    ("shape.dat", "Optimised by Fulmar\n", ""),
    ("probes.csv", "iteration,time,", ",pressure_1,"),
    ("cuts.csv", "station,curve,boundary,x,y,z,x_over_c,", ""),
    ("span.csv", "station,width,chord,cl_chord,cd_chord,", ""),
    ("boundary_layer.csv", "station,curve,side,x,y,z,x_over_c,", ""),
    ("characteristics.csv", "quantity,value,mach,reynolds,beta,flap,", ""),
    (".pol", "  \n       Fulmar        Version ", ""),
    (".dat", "! AirfoilInfo input file for AeroDyn, from Fulmar ", ""),
    ("polar.csv", "mach,alpha,cl,cd,cm,status,cd_pressure,cd_viscous,cy,roll,yaw,", ""),
    ("polar.jsonl", "[", ",{\"case\":{"),
    ("refine.csv", "coefficient,finest,order,extrapolated,error,gci,", ""),
    ("refine.json", "{\n  \"levels\": [", "\"folder\": \"level-"),
    ("validation.csv", "study,quantity,value,reference,difference,limit,verdict", ""),
    (".csv", SURFACE, ""),
    (".html", "<!DOCTYPE html><!-- fulmar ", ""),
    (".svg", "<svg width=", "opacity=\"1\" fill=\"#FFFFFF\" stroke=\"none\"/>\n<text "),
    (".nmf", "# blocks; then each block's number and nodes along i, j and k\n", ""),
    (".xdmf", "<?xml version=\"1.0\"?>\n<Xdmf ", "\n<Grid Name=\"block_1\" GridType=\"Uniform\">"),
    (".vtm", VTK, "\n<Block index=\"0\" name=\"volume\">"),
    (".pvd", VTK, "\" file=\"flow/"),
    (".vts", VTK, VTK_POINTS),
    (".vtp", VTK, VTK_POINTS),
    (".vtu", VTK, VTK_POINTS),
];

/// A file that stands where Fulmar would write or remove one, and must stay.
#[derive(Debug, thiserror::Error)]
pub enum Protected {
    #[error("{} was not written by Fulmar, so no flag replaces it: move it, or pass another --out", .0.display())]
    Foreign(PathBuf),
    #[error("{} is a link, which Fulmar never replaces: remove it, or pass another --out", .0.display())]
    Link(PathBuf),
    #[error(
        "the case reads {}, which the results would replace: have it read a copy, or pass another --out",
        .0.display()
    )]
    Input(PathBuf),
}

/// Whether there is a file here that Fulmar wrote.
pub(crate) fn is_own(path: &Path) -> bool {
    is_own_by(path, has_signature)
}

/// An empty file counts, since it holds nothing to lose, and a full disk or a power cut can leave one.
fn is_own_by(path: &Path, recognise: impl FnOnce(&Path) -> bool) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.is_file() && (file.len() == 0 || recognise(path)))
}

fn has_signature(path: &Path) -> bool {
    let (name, mut head) = (path.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
    if File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_err() {
        return false;
    } else if head.starts_with(b"\x89HDF") || head.starts_with(&[0; 8]) {
        return name.starts_with("checkpoint.") && is_checkpoint(path);
    }
    let head = String::from_utf8_lossy(&head);
    SIGNATURES
        .iter()
        .any(|(ending, start, mark)| name.ends_with(ending) && head.starts_with(start) && head.contains(mark))
}

/// One that is too damaged to open, as when a power cut has left zeros, is known by the other files of its run.
fn is_checkpoint(path: &Path) -> bool {
    let file = hdf5::File::with_options().with_fapl(|access| access.file_locking(false)).open(path);
    match file.and_then(|file| file.attr_names()) {
        Ok(names) => ["format_version", "grid_hash"].iter().all(|&wanted| names.iter().any(|name| name == wanted)),
        Err(_) => ["history.csv", "checkpoint.xdmf"].iter().any(|name| has_signature(&path.with_file_name(name))),
    }
}

/// Refuses a path that holds anything but a file of Fulmar's.
pub(crate) fn check(path: &Path) -> Result<(), Protected> {
    check_by(path, has_signature)
}

/// The same for a format that has no room for a signature.
pub(crate) fn check_by(path: &Path, recognise: impl FnOnce(&Path) -> bool) -> Result<(), Protected> {
    if is_own_by(path, recognise) {
        return Ok(());
    }
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(file) if file.is_symlink() => Err(Protected::Link(path.to_owned())),
        Ok(_) => Err(Protected::Foreign(path.to_owned())),
    }
}

/// What a command does before its first change: it is to write some files, to remove others, and to read `inputs`.
pub(crate) fn check_all(written: &[PathBuf], removed: &[PathBuf], inputs: &[PathBuf]) -> Result<(), Protected> {
    match written.iter().chain(removed).find(|path| inputs.iter().any(|input| leads_to(input, path))) {
        Some(path) => Err(Protected::Input(path.clone())),
        None => written.iter().try_for_each(|path| check(path)),
    }
}

/// A second hard link is a name of its own, which keeps the content when the first is replaced.
fn leads_to(input: &Path, path: &Path) -> bool {
    let (Ok(file), Ok(read)) = (path.metadata(), input.metadata()) else { return false };
    (file.dev(), file.ino()) == (read.dev(), read.ino())
        && (file.nlink() == 1 || path.canonicalize().ok() == input.canonicalize().ok())
}

/// Has `write` make the file under another name, then renames it. So a reader never sees half of it, and nothing is
/// written through a link.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    check(path).map_err(io::Error::other)?;
    let partial = partial(path);
    // A killed run may have left one.
    let _ = fs::remove_file(&partial);
    let written = write(&partial).and_then(|()| fs::rename(&partial, path));
    if written.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&partial);
    }
    written
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    check(from).and(check(to)).map_err(io::Error::other)?;
    fs::rename(from, to)
}

/// Leaves alone whatever is not Fulmar's.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    if is_own(path) { fs::remove_file(path) } else { Ok(()) }
}

/// Tries whether `path` could be written. Permission bits do not tell of a read-only mount or a full disk.
pub(crate) fn try_writing(path: &Path) -> io::Result<()> {
    let partial = partial(path);
    let _ = fs::remove_file(&partial);
    fs::write(&partial, "\n").and(fs::remove_file(&partial))
}

fn partial(path: &Path) -> PathBuf {
    path.with_added_extension(PARTIAL)
}

/// The path whose unfinished file this is.
pub(crate) fn unfinished(path: &Path) -> Option<PathBuf> {
    (path.extension()? == PARTIAL).then(|| path.with_extension(""))
}
