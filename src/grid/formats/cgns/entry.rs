//! What is read from a file, in the form in which it passes between processes.

use glam::DAffine3;
use serde::{Deserialize, Serialize};

use crate::grid::Block;
use crate::grid::topology::region::Region;

pub(super) type Reading = (Vec<Block>, Vec<Row>);

/// A condition or a connection. The fields are those of [`Declared`].
#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    pub origin: String,
    pub name: String,
    pub alias: String,
    pub role: Role,
    pub regions: Vec<Region>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Role {
    Condition {
        kind: String,
        /// The names of what else it prescribes.
        unapplied: Vec<String>,
    },
    /// With its motion, if it is periodic.
    Connection(Option<DAffine3>),
}
