//! All that runs per cell, and the back ends that run it.
