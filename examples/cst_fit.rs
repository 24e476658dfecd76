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
    print!("[grid.airfoil]\n{}", toml::to_string(&fit)?);
    Ok(())
}
