//! The commands.

use clap::{Parser, Subcommand, ValueEnum};

use super::arguments::{CheckArguments, RunArguments};
use super::bench::BenchArguments;
use super::cst::CstArguments;
use super::gradient::GradientArguments;
use super::mesh::MeshArguments;
use super::new::NewArguments;
use super::polar::PolarArguments;
use super::probe::ProbeArguments;
use super::refine::RefineArguments;
use super::validate::ValidateArguments;

const EXIT_STATUSES: &str = "Exit status: 0 converged, or reached its end time; 2 bad input; 3 stopped early with a checkpoint; 4 diverged; 1 anything else.";

#[derive(Parser)]
#[command(version, about)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Solve a case, print its forces and write its results
    #[command(after_help = EXIT_STATUSES)]
    Run(RunArguments),
    /// Solve a case at many angles, lifts, Mach and Reynolds numbers, or flap settings
    #[command(after_help = EXIT_STATUSES)]
    Polar(PolarArguments),
    /// Solve a case on nested grids, and estimate the error of each coefficient
    #[command(after_help = EXIT_STATUSES)]
    Refine(RefineArguments),
    /// Solve a case, and give the derivatives of its forces by the conditions and by every wall node
    #[command(after_help = EXIT_STATUSES)]
    Gradient(GradientArguments),
    /// Optimise a case's shape, and write the results of the best one
    #[command(after_help = EXIT_STATUSES)]
    Optimize(RunArguments),
    /// Write a commented case to start from
    New(NewArguments),
    /// Report on a case's grid, boundaries, free stream and memory, without solving
    Check(CheckArguments),
    /// Write a recipe's grid as Plot3D, with its boundary map
    Mesh(MeshArguments),
    /// Print the CST coefficients that fit an airfoil
    Cst(CstArguments),
    /// Hold the solver against exact solutions, other codes and experiments
    #[command(after_help = "Exit status: 0 if every check passes; 2 bad input; 1 a miss, or anything else.")]
    Validate(ValidateArguments),
    /// Time a fixed set of cases
    Bench(BenchArguments),
    /// Measure what this machine or job can do, and predict a case's time
    Probe(ProbeArguments),
    /// Print the JSON Schema of a case file or a recipe, for an editor
    Schema {
        #[arg(value_enum, default_value_t = Format::Case, ignore_case = true)]
        of: Format,
    },
    /// Print a shell's script for completing Fulmar's commands
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Whether it joins the other ranks under a launcher. Otherwise it leaves MPI alone.
    pub fn uses_ranks(&self) -> bool {
        match self {
            Self::Run(_)
            | Self::Polar(_)
            | Self::Refine(_)
            | Self::Gradient(_)
            | Self::Optimize(_)
            | Self::Validate(_)
            | Self::Bench(_) => true,
            Self::Probe(arguments) => !arguments.list_gpus,
            Self::New(_)
            | Self::Check(_)
            | Self::Mesh(_)
            | Self::Cst(_)
            | Self::Schema { .. }
            | Self::Completions { .. } => false,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Case,
    Recipe,
}
