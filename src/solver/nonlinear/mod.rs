//! Pseudo-transient continuation: defect correction and the Newton-Krylov method, and when they have converged.

pub mod controller;
pub mod convergence;
pub mod defect_correction;
pub mod fixed_lift;
pub mod lift_curve;
pub mod newton;
