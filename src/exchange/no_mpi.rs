//! The place of `mpi.rs` in a build without MPI, where a job never has a second rank.

use fulmar_kernels::{ExchangePhase, Message};

pub enum Library {}

pub fn is_initialised() -> bool {
    false
}

pub fn start() -> Result<(Option<Library>, usize, usize), String> {
    Err("this build of Fulmar has no MPI: start it once and use --threads, or build it with the `mpi` feature".into())
}

pub fn open_mpi_version() -> Option<u32> {
    None
}

pub fn abort(_: i32) -> ! {
    unreachable!()
}

pub fn send(_: usize, _: &[u8]) {
    unreachable!()
}

pub fn receive(_: usize) -> Vec<u8> {
    unreachable!()
}

pub fn has_message(_: usize) -> bool {
    unreachable!()
}

pub fn gather(_: &[f64]) -> Vec<f64> {
    unreachable!()
}

pub fn all_to_all(_: &[Vec<u8>]) -> Vec<Vec<u8>> {
    unreachable!()
}

pub fn takes_device_pointers(_: bool) -> bool {
    unreachable!()
}

pub fn exchange(_: &[Message], _: &mut dyn FnMut(ExchangePhase)) {
    unreachable!()
}
