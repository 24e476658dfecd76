//! `fulmar cst`: prints the CST coefficients that fit a section, as a table for a case file.

use clap::Args;
use glam::DVec2;

use super::{Exit, Failure};
use crate::mesher::section::{Cst, Section};

#[derive(Args)]
pub struct CstArguments {
    /// A coordinate file, or a name such as naca2412
    #[arg(value_name = "SECTION")]
    section: String,
    /// Coefficients for each surface
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u8).range(1..=32))]
    count: u8,
}

/// Gives the text to print, which is TOML.
pub fn fit(CstArguments { section, count }: &CstArguments) -> Result<String, Failure> {
    let section = Section::load(&section.as_str().into(), "".as_ref());
    let section = section.map_err(|error| Failure(Exit::BadInput, error.to_string()))?;
    let (fit, chord) = (Cst::fit(&section, usize::from(*count)), section.trailing_edge() - section.leading_edge());
    let mut text = format!("# The ordinates differ by at most {:.1e} chords.\n", fit.error(&section));
    if chord.distance(DVec2::X) > 1e-4 {
        text += &format!(
            "# The fit is level and of unit chord; the section's chord is {:.4}, at {:+.3} degrees nose up.\n",
            chord.length(),
            -chord.to_angle().to_degrees()
        );
    }
    Ok(text + "[grid.airfoil]\n" + &toml::to_string(&fit).expect("numbers make a table"))
}
