//! Builds a case in code, solves it at two angles, and reads the forces and the flow.
//!
//!     cargo run --release --example lift_slope

use std::error::Error;
use std::ops::ControlFlow;

use fulmar::{Case, Machine, Status};

fn main() -> Result<(), Box<dyn Error>> {
    let airfoil = Case::builder().set("grid.airfoil", "naca2412").set("flow.model", "euler").set("flow.mach", 0.3);
    let mut lifts = Vec::new();
    for alpha in [0.0, 2.0] {
        let case = airfoil.clone().set("flow.alpha", alpha).build()?;
        let solved = fulmar::solve(&case, Machine::default(), |_| ControlFlow::Continue(()))?;
        if solved.summary.status != Status::Converged {
            return Err(solved.summary.headline().into());
        }
        let fastest = solved.scalar("mach", 0).ok_or("there is no such field")?.fold(0.0, |most, &mach| mach.max(most));
        println!("{alpha} degrees: CL {:.5}, and the flow reaches Mach {fastest:.3}", solved.summary.forces.cl);
        lifts.push(solved.summary.forces.cl);
    }
    println!("the lift rises by {:.5} a degree", (lifts[1] - lifts[0]) / 2.0);
    Ok(())
}
