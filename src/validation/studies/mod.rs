//! All the studies, in the order in which they run.

mod channels;
mod eddies;
mod naca0012;
mod onera_m6;
mod rae2822;
mod supersonic;
mod transition;
mod viscous;
mod waves;

use super::Study;

pub static STUDIES: &[Study] = &[
    waves::SOD,
    waves::VORTEX,
    supersonic::CORNERS,
    supersonic::BOW_SHOCK,
    viscous::BLASIUS,
    viscous::COUETTE,
    channels::PLATE,
    channels::BUMP,
    naca0012::SLOW,
    channels::BUMP_3D,
    naca0012::POLAR,
    naca0012::INVISCID,
    rae2822::RAE_2822,
    transition::PLATE,
    transition::NLF_0416,
    transition::E387,
    eddies::CYLINDER,
    eddies::DDES_PLATE,
    naca0012::SWEEP,
    onera_m6::ATTACHED,
    onera_m6::SEPARATED,
    eddies::DDES_STALL,
    eddies::TAYLOR_GREEN,
];
