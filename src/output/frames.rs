//! `flow.pvd`: the frames of a run in time. It lists a frame only while all of that frame's files are whole.

use std::fs;
use std::path::Path;

use ndarray::Array4;

use super::folder::{COLLECTION, Folder, Frame};
use super::paraview::{FrameSpec, write_pieces};
use super::vtk::{collected, collection};
use super::{OutputError, removing, replacing, writing};
use crate::case::Setup;
use crate::ownership;
use crate::solver::{Slab, WallFace};

pub struct Frames<'a> {
    folder: &'a Path,
    setup: &'a Setup,
    /// With their times.
    frames: Vec<(f64, Frame)>,
    /// How many of them the file lists.
    listed: usize,
}

impl<'a> Frames<'a> {
    /// Keeps the folder's frames up to step `resumed`, if that is not the start, and removes the others.
    pub fn open(folder: &'a Folder, setup: &'a Setup, resumed: usize) -> Result<Self, OutputError> {
        let is_kept = |frame| resumed > 0 && matches!(frame, Frame::Step(step) if step <= resumed);
        let list = folder.path().join(COLLECTION);
        let bytes = if ownership::is_own(&list) { writing(&list, |path| fs::read(path))? } else { Vec::new() };
        let text = String::from_utf8_lossy(&bytes);
        let frames = collected(&text).filter_map(|(time, file)| Some((time, Frame::owning(Path::new(file))?)));
        let frames = frames.filter(|&(_, frame)| is_kept(frame)).collect();
        let mut frames = Self { folder: folder.path(), setup, frames, listed: 0 };
        frames.list()?;
        folder.remove_frames(|frame| !is_kept(frame)).map(|()| frames)
    }

    pub fn has(&self, frame: Frame) -> bool {
        self.frames.iter().any(|&(_, written)| written == frame)
    }

    /// Writes a frame's files, as [`write_flow`](super::write_flow) does. Its listing waits for [`flush`](Self::flush).
    pub fn write(
        &mut self,
        frame: Frame,
        time: f64,
        surface: &[WallFace],
        fetch: impl FnMut(&Slab) -> Array4<f64>,
    ) -> Result<(), OutputError> {
        let has_moments = self.setup.problem.time.as_ref().is_some_and(|table| table.has_moments(time));
        let sheet = FrameSpec { frame: Some(frame), has_moments };
        let text = write_pieces(self.folder, self.setup, sheet, surface, fetch)?;
        replacing(&self.folder.join(frame.file()), |path| fs::write(path, text))?;
        self.frames.push((time, frame));
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), OutputError> {
        if self.listed == self.frames.len() { Ok(()) } else { self.list() }
    }

    fn list(&mut self) -> Result<(), OutputError> {
        let path = self.folder.join(COLLECTION);
        if self.frames.is_empty() {
            return removing(&path);
        }
        let text = collection(self.frames.iter().map(|&(time, frame)| (time, frame.file())));
        replacing(&path, |path| fs::write(path, text))?;
        self.listed = self.frames.len();
        Ok(())
    }
}
