//! What a user sees: case files, the command line and the results.

mod case_file;
mod case_format;
mod checkpoint;
mod command;
mod devices;
mod docs;
mod folder;
mod initial;
mod jobs;
mod mistakes;
mod project;
mod recipes;
mod released;
mod results;
mod resume;
mod samples;
