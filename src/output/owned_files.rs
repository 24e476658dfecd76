//! Results that take a second name if the user, or another command, has a file with the first.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{OutputError, replacing};
use crate::ownership;

#[derive(Clone, Copy)]
pub(crate) struct OwnedFile {
    /// Its name; and that which it takes if another file has the first.
    names: [&'static str; 2],
    opening: &'static str,
}

impl OwnedFile {
    pub const CUTS: Self = Self {
        names: ["cuts.csv", "fulmar-cuts.csv"],
        opening: "station,curve,boundary,x,y,z,x_over_c,cp,cf,yplus,heat_flux\n",
    };
    pub const SPAN: Self =
        Self { names: ["span.csv", "fulmar-span.csv"], opening: "station,width,chord,cl_chord,cd_chord,cl,cd\n" };
    pub const LAYERS: Self = Self {
        names: ["boundary_layer.csv", "fulmar-boundary_layer.csv"],
        opening: "station,curve,side,x,y,z,x_over_c,cf,edge_speed,displacement_thickness,momentum_thickness,shape_factor,\
                  amplification\n",
    };
    pub const CHARACTERISTICS: Self = Self {
        names: ["characteristics.csv", "fulmar-characteristics.csv"],
        opening: "quantity,value,mach,reynolds,beta,flap,alpha,cl\n",
    };
    pub const RUN: Self =
        Self { names: ["report.html", "fulmar-run.html"], opening: "<!DOCTYPE html><!-- fulmar run -->" };
    pub const POLAR: Self =
        Self { names: ["report.html", "fulmar-polar.html"], opening: "<!DOCTYPE html><!-- fulmar polar -->" };
    pub const REFINE: Self =
        Self { names: ["report.html", "fulmar-refine.html"], opening: "<!DOCTYPE html><!-- fulmar refine -->" };

    /// Those of its names that Fulmar's file has.
    pub fn found(self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let opens = move |path: &PathBuf| {
            let mut start = vec![0; self.opening.len()];
            ownership::is_own(path)
                && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && start == self.opening.as_bytes()
        };
        self.names.map(|name| folder.join(name)).into_iter().filter(opens)
    }

    /// Where it is to be written.
    pub fn place(self, folder: &Path) -> PathBuf {
        let [usual, other] = self.names.map(|name| folder.join(name));
        let is_free = usual.symlink_metadata().is_err() || self.found(folder).any(|path| path == usual);
        if is_free { usual } else { other }
    }

    /// Writes the file with this after its opening, and gives its path.
    pub fn write(self, folder: &Path, rest: &[u8]) -> Result<PathBuf, OutputError> {
        let path = self.place(folder);
        replacing(&path, |path| fs::write(path, [self.opening.as_bytes(), rest].concat())).map(|()| path)
    }

    pub fn write_rows(
        self,
        folder: &Path,
        add: impl FnOnce(&mut csv::Writer<Vec<u8>>) -> csv::Result<()>,
    ) -> Result<(), OutputError> {
        self.write(folder, &super::table::rows(add)).map(drop)
    }
}
