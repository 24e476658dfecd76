//! What a user sees: case files, the command line and the results.

mod case_file;
mod case_format;
mod check;
mod checkpoint;
mod command;
mod devices;
mod docs;
mod folder;
mod initial;
mod jobs;
mod memory;
mod mistakes;
mod project;
mod recipes;
mod released;
mod results;
mod resume;
mod samples;
mod silent_errors;
mod time;
mod time_resume;
mod validate;
