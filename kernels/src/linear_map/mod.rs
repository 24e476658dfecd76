//! The derivative of a traced sequence of launches, or its transpose, as launches of its own.
//!
//! Each launch is [differentiated](crate::tape::derivative) from its tape. The transpose takes them in reverse order, with
//! the messages between ranks turned round.

mod builder;
mod colouring;

use std::collections::HashMap;

use crate::device::{Device, Domain, TapeKernel};
use crate::error::Result;
use crate::halo::Halo;
use crate::launch::{Field, Float};
use crate::memory::Buffer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From tangents to tangents.
    Forward,
    /// From adjoints to adjoints.
    Transposed,
}

/// A field that has derivatives, by its address.
#[derive(Clone, Copy)]
pub struct Active {
    pub address: usize,
    pub components: usize,
    pub length: usize,
}

impl Active {
    pub fn of(buffer: &Buffer<f64>) -> Self {
        Self { address: buffer.field().address, components: buffer.components(), length: buffer.length() }
    }
}

/// It reads the fields of the traced launches, which must outlive it unchanged. Its derivatives are of precision `P`.
pub struct LinearMap<P> {
    device: Device,
    direction: Direction,
    stages: Vec<Stage>,
    /// By the address of their fields.
    shadows: HashMap<usize, Buffer<P>>,
    /// Those of each traced launch that has any: tangents that a run gives, or adjoints that it takes.
    pub totals: Vec<Vec<f64>>,
    /// Kept for the stages that use them.
    _tables: Vec<Buffer<u32>>,
}

enum Stage {
    Cells(TapeKernel, Box<Domain>),
    /// So many items. For a launch with totals: their number, and the word of their first adjoint.
    List(TapeKernel, usize, Option<[usize; 2]>),
    Exchange(Halo, usize),
    Feedback {
        weights: Vec<f64>,
        address: usize,
        totals: usize,
    },
}

impl<P: Float> LinearMap<P> {
    /// The tangents or adjoints of an active field. A transposed run leaves zeros in those of all that the launches write.
    pub fn shadow(&self, address: usize) -> Field<P> {
        self.shadows[&address].field()
    }

    /// Gives a shadow's values, and leaves zeros.
    pub fn take(&mut self, address: usize) -> Result<Vec<P>> {
        let shadow = self.shadows.get_mut(&address).expect("the field is active");
        let values = shadow.read()?;
        shadow.fill(&vec![P::from_f64(0.0); shadow.components()]).map(|()| values)
    }

    /// All ranks call this together.
    pub fn run(&mut self) -> Result<()> {
        let Self { device, direction, stages, shadows, totals, .. } = self;
        for stage in stages {
            match stage {
                Stage::Cells(kernel, domain) => device.tape_on_cells(domain, kernel)?,
                Stage::List(kernel, count, None) => _ = device.tape_on_list(*count, kernel)?,
                Stage::List(kernel, count, Some([number, _])) if *direction == Direction::Forward => {
                    totals[*number] = device.sums_over_ranks(&device.tape_on_list(*count, kernel)?);
                }
                Stage::List(kernel, count, Some([number, first_seed])) => {
                    let seeds = kernel.words[*first_seed..].iter_mut().zip(&totals[*number]);
                    seeds.for_each(|(word, seed)| *word = seed.to_bits() as usize);
                    device.tape_on_list(*count, kernel)?;
                }
                Stage::Exchange(halo, address) => {
                    let messages = &shadows[address];
                    halo.exchange((messages.field(), messages.components()), || Ok(()), |_| Ok(()))?;
                }
                Stage::Feedback { weights, address, totals: number } => {
                    let shadow = shadows.get_mut(address).expect("the field is active");
                    let mut values = vec![P::from_f64(0.0); shadow.components()];
                    if *direction == Direction::Forward {
                        values[0] = P::from_f64(weights.iter().zip(&totals[*number]).map(|(a, b)| a * b).sum());
                    } else {
                        let own = shadow.read_components(0..1)?.into_iter().map(P::to_f64).sum();
                        let sum = device.sums_over_ranks(&[own])[0];
                        totals[*number] = weights.iter().map(|weight| weight * sum).collect();
                    }
                    shadow.fill(&values)?;
                }
            }
        }
        Ok(())
    }
}
