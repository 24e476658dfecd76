//! What the tests in `tests/` need beyond the public interface, by the modules that it comes from.

pub mod case {
    pub use crate::case::recipe::RecipeFile;
    pub use crate::case::*;
}

pub mod grid {
    pub use crate::grid::error::GridError;
    pub use crate::grid::load::{Source, assemble, load, read_blocks};
    pub use crate::grid::multiblock::Grid;
    pub use crate::grid::patch::{Patch, PatchKind};
    pub use crate::grid::*;
}

pub mod inspect {
    pub use crate::inspect::*;
}

pub mod mesher {
    pub use crate::mesher::export::Export;
}

pub mod output {
    pub mod checkpoint {
        pub use crate::output::checkpoint::*;
    }
    pub use crate::output::folder::{Folder, FolderError};
    pub use crate::output::history::History;
    pub use crate::output::layout::slabs;
    pub use crate::output::paraview::write_flow;
    pub use crate::output::surface::write_surface;
    pub use crate::output::*;
}

pub mod runtime {
    pub use crate::runtime::*;
}

pub mod solver {
    pub use crate::solver::*;
}
