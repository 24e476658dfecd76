//! The files that a case reads, which no result may replace.

use std::path::{Path, PathBuf};

use super::Case;
use crate::mesher::section::SectionSpec;

impl Case {
    /// All but its [initial checkpoint](Self::initial_checkpoint). Some may not exist.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let (grid, measured) = (&self.settings.grid, &self.settings.output.measured);
        let named = [&grid.file, &grid.map, &grid.recipe].into_iter().flatten().chain(measured);
        let mut paths: Vec<_> = named.map(|name| self.folder.join(name)).collect();
        paths.push(self.document.origin().into());
        paths.extend(section_files(&self.folder, &grid.airfoil));
        paths.extend(
            self.design_file(|table| &table.box_file).into_iter().chain(self.design_file(|table| &table.start)),
        );
        if let (Some(path), Ok(Some(file))) = (&grid.recipe, self.recipe()) {
            let (airfoil, wing) = (file.recipe.airfoil, file.recipe.wing);
            let of_wing = wing.iter().flat_map(|wing| wing.station.iter().map(|at| &at.section).chain([&wing.section]));
            let sections = airfoil.iter().map(|airfoil| &airfoil.section).chain(of_wing.flatten());
            paths.extend(section_files(&self.folder.join(path).with_file_name(""), sections));
        }
        paths
    }
}

fn section_files<'a>(folder: &Path, sections: impl IntoIterator<Item = &'a SectionSpec>) -> Vec<PathBuf> {
    let file =
        |section: &SectionSpec| if let SectionSpec::Named(name) = section { Some(folder.join(name)) } else { None };
    sections.into_iter().filter_map(file).collect()
}
