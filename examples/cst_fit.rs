//! Prints the CST coefficients that fit a section, as a table for a case file.
//!
//!     cargo run --release --example cst_fit -- rae2822.dat 12

use std::error::Error;

use fulmar::mesher::section::{Cst, Section};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [name, count] = &arguments[..] else {
        return Err("give a section, and the coefficients for each surface".into());
    };
    let section = Section::load(&name.as_str().into(), ".".as_ref()).map_err(|error| error.to_string())?;
    let fit = Cst::fit(&section, count.parse()?);
    println!("# The ordinates differ by at most {:.1e} chords.", fit.error(&section));
    let chord = section.trailing_edge() - section.leading_edge();
    let (length, nose_up) = (chord.length(), -chord.to_angle().to_degrees());
    if chord.distance(glam::DVec2::X) > 1e-4 {
        println!(
            "# The fit is level and of unit chord; the section's chord is {length:.4}, at {nose_up:+.3} degrees nose up."
        );
    }
    print!("[grid.airfoil]\n{}", toml::to_string(&fit)?);
    Ok(())
}
