//! Why the numerical method could not go on.

/// A run that diverges or stalls is no error: it ends with a [`Status`](crate::Status).
#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("the starting field has other unknowns or other blocks than the case")]
    ForeignField,
    #[error("only a steady run has derivatives, or takes sources, other conditions or other nodes")]
    NotSteady,
    #[error("the formulas of [initial] give no finite velocity, or no positive pressure and temperature, at {0:?}")]
    NoGas([f64; 3]),
    #[error(transparent)]
    Device(#[from] fulmar_kernels::Error),
}

pub type Result<T> = std::result::Result<T, SolverError>;
