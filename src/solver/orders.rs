//! What the master tells every rank to do, and how a rank does it.

use serde::{Deserialize, Serialize};

use super::Result;
use super::attempt::Controls;
use super::device::{self, DeviceChoice, Seat};
use super::results::{Iteration, Status};
use super::setting::Setting;
use super::steady::{Arrays, Findings, Steady};
use crate::exchange::Ranks;
use crate::partition::{Nodes, Outline};

#[derive(Serialize, Deserialize)]
pub enum Order {
    Open(DeviceChoice),
    Start(Box<(Setting, Outline, Nodes)>),
    AddSources(Arrays),
    StartFrom(Arrays),
    Resume(Controls, Arrays),
    Step,
    Save,
    Finish(Status),
    Quit,
}

/// A rank's answer. Only the master's own may be `Done` or `Stepped`: other ranks do not send those.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Done,
    Stepped(Iteration, Option<Status>),
    Opened(std::result::Result<Seat, String>),
    Saved(Controls, Arrays),
    Finished(Box<Findings>),
}

/// One rank, with what its orders have given it so far.
pub struct Hand {
    pub ranks: Ranks,
    pub device: Option<fulmar_kernels::Device>,
    steady: Option<Steady>,
}

/// Carries out the master's orders until it has no more. Every rank but the master calls this, inside its thread pool.
pub fn serve(ranks: Ranks) {
    let mut hand = Hand::new(ranks, None);
    loop {
        match ranks.receive(0) {
            Order::Quit => return,
            order => match hand.obey(order).unwrap_or_else(|error| ranks.abort(error)) {
                Reply::Done | Reply::Stepped(..) => {}
                reply => ranks.send(0, &reply),
            },
        }
    }
}

/// Lets the other ranks return from [`serve`]. The master calls this last, however its run has ended.
pub fn dismiss(ranks: Ranks) {
    (1..ranks.count()).for_each(|rank| ranks.send(rank, &Order::Quit));
}

impl Hand {
    pub fn new(ranks: Ranks, device: Option<fulmar_kernels::Device>) -> Self {
        Self { ranks, device, steady: None }
    }

    /// On the master: gives each rank its order, and carries out its own. The replies come in the order of the ranks,
    /// and must all be taken.
    pub fn command(&mut self, mut order: impl FnMut(usize) -> Order) -> Result<impl Iterator<Item = Reply> + 'static> {
        let ranks = self.ranks;
        (1..ranks.count()).for_each(|rank| ranks.send(rank, &order(rank)));
        // The others are in the middle of the same order, and cannot be called back.
        let own = self.obey(order(0)).map_err(|error| if ranks.count() > 1 { ranks.abort(error) } else { error })?;
        let others = if matches!(own, Reply::Done | Reply::Stepped(..)) { 1 } else { ranks.count() };
        Ok([own].into_iter().chain((1..others).map(move |rank| ranks.receive(rank))))
    }

    fn obey(&mut self, order: Order) -> Result<Reply> {
        match order {
            Order::Open(choice) => {
                let opened = device::open(choice, self.ranks).map_err(|absence| absence.to_string());
                self.device = opened.as_ref().ok().map(|(device, _)| device.clone());
                return Ok(Reply::Opened(opened.map(|(_, seat)| seat)));
            }
            Order::Start(start) => {
                let ((setting, outline, nodes), device) = (*start, self.device.as_ref().expect("a device is open"));
                self.steady = Some(Steady::new(device, self.ranks, setting, outline, nodes)?);
            }
            Order::AddSources(sources) => self.steady().add_sources(&sources)?,
            Order::StartFrom(state) => self.steady().start_from(&state)?,
            Order::Resume(controls, values) => self.steady().resume(&controls, &values)?,
            Order::Step => return self.steady().step().map(|(iteration, status)| Reply::Stepped(iteration, status)),
            Order::Save => return self.steady().save().map(|(controls, values)| Reply::Saved(controls, values)),
            Order::Finish(status) => {
                let steady = self.steady.take().expect("a run has started");
                return Ok(Reply::Finished(Box::new(steady.finish(status)?)));
            }
            Order::Quit => {}
        }
        Ok(Reply::Done)
    }

    fn steady(&mut self) -> &mut Steady {
        self.steady.as_mut().expect("a run has started")
    }
}
