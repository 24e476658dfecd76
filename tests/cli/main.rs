//! What a user sees: case files, the command line and the results.

mod case_file;
mod case_format;
mod check;
mod checkpoint;
mod command;
mod convergence;
mod cuda_versions;
mod devices;
mod docs;
mod doubtful;
mod folder;
mod hdf5_versions;
mod inflow;
mod initial;
mod launchers;
mod layout;
mod paraview;
#[path = "../common/stand_ins/mod.rs"]
mod stand_ins;

mod jobs;
mod library;
mod loads;
mod memory;
mod mistakes;
mod ownership;
mod polar;
mod project;
mod recipes;
mod refine;
mod released;
mod report;
mod results;
mod resume;
mod samples;
mod section;
mod silent_errors;
mod target_lift;
mod time;
mod time_resume;
mod transition;
mod trip;
mod validate;
mod warnings;
mod whole_body;
mod wing;
