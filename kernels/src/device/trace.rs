//! Noting launches instead of making them, so that they can be differentiated.

use std::sync::Mutex;

use crate::comm::transport::Neighbour;
use crate::launch::Portion;
use crate::tape::operation::Operation;

/// What a launch covers.
#[derive(Clone)]
pub enum Items {
    Cells(Vec<Portion>),
    /// Of a sweep, whose tapes are that of a cell, and then that of a face across each axis.
    Faces(Vec<Portion>),
    List(usize),
}

#[derive(Clone)]
pub enum Step {
    /// With its arguments, of which only those that the tapes use are filled in.
    Launch { tapes: Vec<Vec<Operation>>, words: Vec<usize>, items: Items, totals: usize },
    /// The ghosts of the field at an address are filled from other ranks.
    Exchange { neighbours: Vec<Neighbour>, address: usize },
    /// The first component of the field at an address changes by a weighted sum of the changes of the last launch's totals.
    Feedback { weights: Vec<f64>, address: usize },
}

/// The steps so far, while a device is tracing.
#[derive(Default)]
pub struct Trace(Mutex<Option<Vec<Step>>>);

impl Trace {
    /// The steps that `work` would have taken.
    pub fn of<E>(&self, work: impl FnOnce() -> Result<(), E>) -> Result<Vec<Step>, E> {
        self.with(|steps| *steps = Some(Vec::new()));
        let result = work();
        let steps = self.with(Option::take);
        result.map(|()| steps.unwrap_or_default())
    }

    pub fn is_on(&self) -> bool {
        self.with(|steps| steps.is_some())
    }

    pub fn add(&self, step: Step) {
        self.with(|steps| steps.as_mut().expect("the device is tracing").push(step));
    }

    fn with<T>(&self, work: impl FnOnce(&mut Option<Vec<Step>>) -> T) -> T {
        work(&mut self.0.lock().expect("no launch panicked"))
    }
}
