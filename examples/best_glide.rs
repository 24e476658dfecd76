//! Reads a case, watches a polar of it, and finds the point with the most lift for its drag.
//!
//!     cargo run --release --example best_glide -- cases/naca0012.toml results/glide

use std::error::Error;
use std::path::PathBuf;

use fulmar::{Case, Options, Status, Sweep};

fn main() -> Result<(), Box<dyn Error>> {
    let [file, out] = &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] else {
        return Err("expected a case file and a folder for the results".into());
    };
    let sweep = Sweep { alpha: (0..=14).map(f64::from).collect(), ..Sweep::default() };
    let polar = fulmar::polar(&Case::read(file, &[])?, &sweep, &Options::new(out), |point| {
        println!("{} degrees: {:?}", point.alpha, point.status);
    })?;
    let converged = polar.points.iter().filter(|point| point.status == Status::Converged);
    let glides = converged.filter_map(|point| point.forces.map(|forces| (forces.cl / forces.cd, point.alpha)));
    let (glide, alpha) = glides.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no point has converged")?;
    println!("CL / CD is greatest, {glide:.1}, at {alpha} degrees; see {}", polar.report.display());
    Ok(())
}
