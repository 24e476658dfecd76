//! Reads an HDF5 file in a second process, which sends back what it found.
//!
//! The HDF5 library can crash, loop or take all memory on a damaged file, wherever no checksum stops it first.

use std::env;
use std::ffi::c_int;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::OnceLock;

use signal_hook::consts::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGXCPU};

use super::container::Result;
use super::entry::{Reading, Row};
use super::reading;
use super::tree::{Node, OtherFiles};
use crate::grid::Block;
use crate::grid::formats::input::{Input, unreadable};

/// The variable that holds the file's path in the second process.
const FILE: &str = "FULMAR_READ_HDF5";
const CRASHES: [c_int; 7] = [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGXCPU];
/// Where an HDF5 file gives the version of its superblock. From version 2 on, its structure has checksums.
const SUPERBLOCK_VERSION: usize = 8;

static ARGUMENTS: OnceLock<&[&str]> = OnceLock::new();

/// What is sent before the nodes: the blocks' sizes and the rows, or why the file is refused. Nothing leaves the file to the
/// first process.
type Summary = Option<Result<(Vec<[usize; 3]>, Vec<Row>)>>;

/// Keeps a damaged HDF5 grid from crashing this program, which will be run again with `arguments` to read such files.
///
/// Call this before anything else. The first process ends the second while that waits here. Only if the first has died does
/// this return in the second, with the code that `main` should then return.
///
/// ```
/// use std::process::ExitCode;
///
/// fn main() -> ExitCode {
///     if let Some(code) = fulmar::grid::guard_hdf5(&[]) {
///         return code;
///     }
///     // The program's own work follows.
///     ExitCode::SUCCESS
/// }
/// ```
pub fn guard_hdf5(arguments: &'static [&'static str]) -> Option<ExitCode> {
    let Some(path) = env::var_os(FILE) else {
        ARGUMENTS.get_or_init(|| arguments);
        return None;
    };
    let root = Input::open(Path::new(&path)).map_err(unreadable).and_then(|input| Node::root(&input, OtherFiles::Stop));
    let reading = root.clone().and_then(|root| reading::read(&root));
    // This process's limits do not allow for the size of linked files.
    let _ = send(Some(reading).filter(|_| !root.is_ok_and(|root| root.has_stopped())), &mut io::stderr());
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    Some(ExitCode::FAILURE)
}

/// Nothing if the file is left to this process, as a large one with checksums is.
pub(super) fn read(input: &Input) -> Option<Result<Reading>> {
    let checked = input.whole().is_none() && input.head()[SUPERBLOCK_VERSION] >= 2;
    let mut reader = start(input, ARGUMENTS.get().filter(|_| !checked && input.path().is_file())?).ok()?;
    let reading = receive(&mut BufReader::new(reader.stderr.take()?));
    if reading.is_ok() {
        let _ = reader.kill();
    }
    let status = reader.wait().ok()?;
    if reading.is_err() && status.signal().is_some_and(|signal| CRASHES.contains(&signal)) {
        return Some(Err(format!("is damaged: the HDF5 library failed on it, with {status}")));
    }
    reading.ok()?
}

/// The limits on time and memory leave room for data that is packed a thousandfold.
fn start(input: &Input, arguments: &[&str]) -> io::Result<Child> {
    let kib = input.path().metadata()?.len().max(input.head().len() as u64) >> 10;
    let limits = format!("ulimit -c 0; ulimit -t {}; ulimit -v {}", 3 + kib / 100, (1 << 20) + 1000 * kib);
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{{ {limits}; }} 2>/dev/null; exec \"$@\""), "sh"]).arg(env::current_exe()?);
    command
        .args(arguments)
        .env(FILE, input.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
}

fn send(reading: Option<Result<Reading>>, pipe: &mut impl Write) -> io::Result<()> {
    let blocks = reading.iter().flatten().next().map_or(Vec::new(), |(blocks, _)| blocks.clone());
    let summary: Summary =
        reading.map(|reading| reading.map(|(blocks, rows)| (blocks.iter().map(Block::size).collect(), rows)));
    let summary = postcard::to_stdvec(&summary).map_err(io::Error::other)?;
    pipe.write_all(&[&(summary.len() as u64).to_le_bytes()[..], &summary].concat())?;
    for (block, slab) in blocks.iter().flat_map(|block| block.node_slabs().map(move |slab| (block, slab))) {
        pipe.write_all(bytemuck::cast_slice(block.read(slab)?.as_slice().expect("a new array is contiguous")))?;
    }
    Ok(())
}

fn receive(pipe: &mut impl Read) -> io::Result<Option<Result<Reading>>> {
    let (mut length, mut summary) = ([0; 8], Vec::new());
    pipe.read_exact(&mut length)?;
    if pipe.take(u64::from_le_bytes(length)).read_to_end(&mut summary)? as u64 != u64::from_le_bytes(length) {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let (sizes, rows) = match postcard::from_bytes::<Summary>(&summary).map_err(io::Error::other)? {
        Some(Ok(found)) => found,
        Some(Err(problem)) => return Ok(Some(Err(problem))),
        None => return Ok(None),
    };
    let mut outcome = Ok(());
    let mut node = || {
        let mut node = [0.0; 3];
        if outcome.is_ok() {
            outcome = pipe.read_exact(bytemuck::bytes_of_mut(&mut node));
        }
        node
    };
    let blocks = sizes.into_iter().map(|size| Block::from_fn(size, |_| node())).collect();
    outcome.map(|()| Some(Ok((blocks, rows))))
}
