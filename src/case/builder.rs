//! A case that is put together in a program.

use std::path::Path;

use super::{Case, CaseError};

/// Collects the keys of a case file. Paths are relative to the working folder.
///
/// ```
/// let case = fulmar::Case::builder()
///     .set("grid.airfoil", "naca2412")
///     .set("grid.cells", vec![96, 32])
///     .set("flow.model", "euler")
///     .set("flow.mach", 0.5)
///     .build()?;
/// assert_eq!(case.settings().flow.mach, 0.5);
/// # Ok::<(), fulmar::case::CaseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CaseBuilder {
    keys: Vec<String>,
}

impl CaseBuilder {
    /// Gives `table.key` a value. A list of tables, such as `boundary`, takes a [`toml::Value`].
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Into<toml::Value>) -> Self {
        self.keys.push(format!("{key}={}", value.into()));
        self
    }

    /// Checks the keys as those of a file are checked.
    pub fn build(&self) -> Result<Case, CaseError> {
        Case::parse("", Path::new("the case"), &Vec::from_iter(self.keys.iter().map(String::as_str)))
    }
}

impl Case {
    /// For a case with no file.
    pub fn builder() -> CaseBuilder {
        CaseBuilder::default()
    }
}
