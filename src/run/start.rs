//! Where a run starts from: its own checkpoint, another run's flow, or the free stream.
//!
//! Earlier results go only when nothing is left that could refuse the new run.

use tracing::subscriber::{NoSubscriber, with_default};

use super::options::Options;
use crate::api::{Context, Origin, RunError, prepare};
use crate::case::{Case, Setup};
use crate::output::checkpoint::{self, ResumeError};
use crate::output::{Earlier, Folder, FolderError, OutputError};

pub(super) fn claim(case: &Case, options: &Options) -> Result<Folder, FolderError> {
    Folder::check(options.out, case, options.earlier)?;
    Folder::claim(options.out, options.earlier)
}

/// Refuses what a run of `case` would refuse: its grid, its size, its folder or its checkpoint. It changes no result,
/// and leaves the logs to the run itself.
pub(crate) fn check(case: &Case, options: &Options) -> Result<(), RunError> {
    with_default(NoSubscriber::new(), || Context::new(options.machine()))?.run(|| {
        let (mut setup, _) = prepare(case, options.machine(), 1)?;
        if options.out.symlink_metadata().is_ok() {
            origin(case, &mut setup, &claim(case, options)?, options.earlier)?;
        }
        Ok(())
    })
}

/// A checkpoint may bring its own grid into `setup`.
pub(super) fn origin(case: &Case, setup: &mut Setup, folder: &Folder, earlier: Earlier) -> Result<Origin, ResumeError> {
    if earlier == Earlier::Resume {
        match checkpoint::read(folder.path(), case, setup)? {
            // What a steady solver remembers of its convergence holds only for the nodes that it had.
            Some(found) if found.is_remeshed && setup.problem.time.is_none() => return Ok(Origin::Initial(found)),
            Some(found) => return Ok(Origin::Resume(found)),
            None => tracing::info!("there is no checkpoint yet: starting afresh"),
        }
    }
    Origin::initial(case, setup)
}

/// Which checkpoint of its own folder a run resumes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resumed {
    None,
    Latest,
    Previous,
}

impl Resumed {
    pub fn of(origin: &Origin) -> Self {
        match origin {
            Origin::Resume(found) if found.is_previous => Self::Previous,
            Origin::Resume(_) => Self::Latest,
            _ => Self::None,
        }
    }

    /// Clears the folder of all that the run does not carry on.
    pub fn clear(self, folder: &Folder) -> Result<(), OutputError> {
        folder.clear(self != Self::None)?;
        if self == Self::Previous { folder.reinstate_previous() } else { Ok(()) }
    }
}
