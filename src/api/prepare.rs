//! Loading a case, and opening the devices that suit it.

use std::thread;

use super::context::Machine;
use super::error::RunError;
use crate::case::{Case, Setup};
use crate::runtime::schedule::{self, Forecast, Work};
use crate::runtime::{DeviceChoice, Devices, Shortage};
use crate::warnings::inheriting;

/// Called inside the context. The devices must have memory for the case, of which so many points are to be solved.
pub(crate) fn prepare(case: &Case, machine: Machine, points: usize) -> Result<(Setup, Devices), RunError> {
    let (setup, device) = open(case, machine, points)?;
    let work = Work::of(&setup).repeated(points);
    let device = schedule::arrange(device, machine.device, machine.gpu, &work)?;
    device.log();
    device.admit(setup.size())?.inspect(|shortage| tracing::warn!("{shortage}"));
    let job = if points > 1 { format!("a polar of {points} points") } else { "the whole run".into() };
    Forecast::on(&device, &setup, work).announce(&job);
    Ok((setup, device))
}

/// The devices are not yet arranged.
fn open(case: &Case, machine: Machine, points: usize) -> Result<(Setup, Devices), RunError> {
    let (pool_threads, may_pass) =
        (rayon::current_num_threads(), machine.device == DeviceChoice::Auto && machine.ranks.count() == 1);
    let open = |choice| Devices::open(choice, machine.gpu, machine.ranks);
    schedule::large_grid(case).inspect(|cost| tracing::info!("{cost}"));
    if let Some(size) = case.size().filter(|&size| Shortage::on_this_cpu(size).is_some()) {
        // A grid that may be too large is not generated until every rank has said what it has.
        let device = open(machine.device)?;
        device.admit(size)?;
        return Ok((case.load()?, device));
    } else if may_pass && case.is_quick_to_load() {
        let setup = case.load()?;
        let choice =
            schedule::first_choice(machine.device, machine.gpu, &Work::of(&setup).repeated(points), pool_threads);
        return Ok((setup, open(choice)?));
    }
    // Opening a GPU is mostly waiting for the driver, so it takes no thread from the pool.
    let (device, setup) = thread::scope(|scope| {
        let (opening, setup) = (scope.spawn(inheriting(|| open(machine.device))), case.load());
        (opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), setup)
    });
    let (setup, mut device) = (setup?, device?);
    device.ranks[0].threads = pool_threads;
    Ok((setup, device))
}
