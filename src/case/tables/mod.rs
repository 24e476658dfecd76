//! The tables of a case file, as they are written.

pub mod boundary;
pub mod design;
pub mod initial;
pub mod output;
pub mod settings;
