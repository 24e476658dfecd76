//! Launching a kernel that is a tape: the CPU interprets it, and a GPU compiles it as any other.

use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{Device, Domain};
use crate::backend::Backend;
use crate::backend::cpu::Bytecode;
use crate::backend::cuda::{Arguments, Key, source};
use crate::error::Result;
use crate::memory::paging::Coverage;
use crate::tape::operation::Operation;

/// A map over cells, or in double precision over a list.
pub struct TapeKernel {
    tape: Vec<Operation>,
    code: Bytecode,
    key: Key,
    is_single: bool,
    totals: usize,
    /// The launch arguments, which may change from launch to launch.
    pub words: Vec<usize>,
}

impl TapeKernel {
    pub fn new(tape: Vec<Operation>, words: Vec<usize>, is_single: bool, totals: usize) -> Self {
        let variant = BuildHasherDefault::<DefaultHasher>::new().hash_one((&tape, words.len(), is_single, totals));
        Self {
            code: Bytecode::new(&tape),
            tape,
            key: (TypeId::of::<Self>(), variant as usize),
            is_single,
            totals,
            words,
        }
    }
}

impl Device {
    /// On the CPU, cells may add to their neighbours' values.
    pub(crate) fn tape_on_cells(&self, domain: &Domain, kernel: &TapeKernel) -> Result<()> {
        let &TapeKernel { ref tape, ref code, key, is_single, .. } = kernel;
        let program = || source::tape(tape, kernel.words.len(), is_single, None);
        let mut run = |words: &mut [usize]| match self.backend() {
            Backend::Cpu(cpu) => {
                cpu.interpret_cells(&domain.portions, code, words, is_single);
                Ok(())
            }
            Backend::Gpu(gpu) => {
                let table = Some((domain.table.field(), domain.portions.len()));
                gpu.map(Arguments::of_words(key, words, &program), domain.cell_count, table, &mut [])
            }
        };
        let words = &mut kernel.words.clone()[..];
        self.launch_in_place(
            words,
            &|words, own| Arguments::of_words(key, words, own),
            &program,
            Coverage::Most,
            &mut run,
        )
    }

    /// Gives this rank's totals.
    pub(crate) fn tape_on_list(&self, count: usize, kernel: &TapeKernel) -> Result<Vec<f64>> {
        let (&TapeKernel { ref tape, ref code, key, .. }, mut totals) = (kernel, vec![0.0; kernel.totals]);
        let program = || source::tape(tape, kernel.words.len(), false, Some(kernel.totals));
        let mut run = |words: &mut [usize]| match self.backend() {
            Backend::Cpu(cpu) => {
                cpu.interpret_list(count, code, words, &mut totals);
                Ok(())
            }
            Backend::Gpu(gpu) => gpu.map(Arguments::of_words(key, words, &program), count, None, &mut totals),
        };
        let (words, coverage) = (&mut kernel.words.clone()[..], Coverage::Items(count));
        self.launch_in_place(words, &|words, own| Arguments::of_words(key, words, own), &program, coverage, &mut run)?;
        Ok(totals)
    }
}
