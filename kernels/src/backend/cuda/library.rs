//! The kernels that a GPU has loaded, and the tuning that each launch gets.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cudarc::driver::{CudaContext, CudaFunction};

use super::arguments::{Arguments, Key};
use super::compile::{self, Compiler};
use super::options::{GpuOptions, Tuner};
use super::program::{Program, Shape};
use super::search::{Progress, Search, Signature};
use super::tuning::Tuning;
use crate::cache;
use crate::error::Result;

/// A launch of fewer items always has the usual tuning: its time is latency.
const LARGE: usize = 100_000;
/// Tuning begins when a GPU has been open for this long.
const TUNING_DELAY: Duration = Duration::from_secs(30);

pub struct Library {
    context: Arc<CudaContext>,
    compiler: Compiler,
    /// The GPU's model, which tunings are kept by.
    model: String,
    options: GpuOptions,
    opened: Instant,
    kernels: Mutex<HashMap<Key, Arc<Kernel>>>,
    /// Compiles for trials while the run goes on, for one kernel at a time.
    background: Mutex<Option<(Key, JoinHandle<()>)>>,
}

pub struct Kernel {
    key: Key,
    pub program: Arc<Program>,
    /// For small launches.
    usual: Tuning,
    modules: Mutex<HashMap<Tuning, Module>>,
    state: Mutex<State>,
}

/// Of a kernel's large launches.
enum State {
    Unread,
    Searching {
        search: Search,
        uncompiled: Vec<Tuning>,
    },
    Settled(Tuning),
    /// Launches of up to so many items are too short to matter.
    Negligible(usize),
}

/// The entry points of a skeleton, each with the blocks that fit on a multiprocessor.
#[derive(Clone)]
pub struct Module {
    pub run: (CudaFunction, usize),
    pub prepare: Option<(CudaFunction, usize)>,
}

/// How to make a launch.
pub struct Choice {
    pub tuning: Tuning,
    /// Whether the kernel's search goes on, and whether it wants this launch's time.
    pub is_open: bool,
    pub is_trial: bool,
}

impl Library {
    pub fn new(context: &Arc<CudaContext>, compiler: Compiler, options: GpuOptions) -> Result<Self> {
        let (model, opened, context) = (context.name()?, Instant::now(), context.clone());
        let (kernels, background) = Default::default();
        Ok(Self { context, compiler, model, options, opened, kernels, background })
    }

    pub fn compiler(&self) -> Compiler {
        self.compiler
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    pub fn kernel(&self, arguments: &Arguments) -> Arc<Kernel> {
        let mut kernels = self.kernels.lock().expect("no launch panicked");
        let new = || {
            let program = Arc::new((arguments.program)());
            tracing::trace!("{} has {} statements", program.name, program.statements);
            let usual = Tuning::suiting(&program);
            let forced = self.options.launch.as_ref().and_then(|changes| changes.applied_to(usual, program.shape));
            let (usual, modules) = (forced.unwrap_or(usual), Mutex::default());
            let state = Mutex::new(if self.options.may_tune() { State::Unread } else { State::Settled(usual) });
            Arc::new(Kernel { key: arguments.key, program, usual, modules, state })
        };
        kernels.entry(arguments.key).or_insert_with(new).clone()
    }

    pub fn module(&self, kernel: &Kernel, tuning: Tuning) -> Result<Module> {
        let (mut modules, tuning) =
            (kernel.modules.lock().expect("no launch panicked"), Tuning { streams: 1, ..tuning });
        if let Some(module) = modules.get(&tuning) {
            return Ok(module.clone());
        }
        let is_lines = kernel.program.shape == Shape::Lines;
        let entries = ["run", "prepare"].map(|entry| kernel.program.entry(entry));
        let functions =
            self.compiler.load(&self.context, &tuning.source(&kernel.program), &entries[..=usize::from(is_lines)])?;
        let with_room = |function: &CudaFunction| -> Result<_> {
            let threads = function.max_threads_per_block()? as u32;
            Ok((function.clone(), function.occupancy_max_active_blocks_per_multiprocessor(threads, 0, None)? as usize))
        };
        let module = Module { run: with_room(&functions[0])?, prepare: functions.get(1).map(with_room).transpose()? };
        Ok(modules.entry(tuning).or_insert(module).clone())
    }

    /// Whether a run has lasted long enough to pay for trials.
    pub fn is_tuning(&self) -> bool {
        self.options.may_tune() && (self.options.tuner == Tuner::Now || self.opened.elapsed() > TUNING_DELAY)
    }

    /// Trials are made only where a launch `has_the_gpu` to itself.
    pub fn choose(&self, kernel: &Kernel, items: usize, has_the_gpu: bool) -> Choice {
        let plain = |tuning| Choice { tuning, is_open: false, is_trial: false };
        if items < LARGE {
            return plain(kernel.usual);
        }
        let mut state = kernel.state.lock().expect("no launch panicked");
        if matches!(*state, State::Unread) || matches!(*state, State::Negligible(most) if items > 2 * most) {
            let kept = self.entry(kernel).and_then(|path| String::from_utf8(cache::read(&path)?).ok());
            let search = || State::Searching { search: Search::new(kernel.usual), uncompiled: Vec::new() };
            *state = kept
                .and_then(|text| kernel.usual.with(&text, kernel.program.shape))
                .map_or_else(search, State::Settled);
        }
        match &mut *state {
            State::Searching { search, uncompiled } if has_the_gpu && self.is_tuning() => {
                let is_trial = self.has_compiled(kernel, uncompiled);
                Choice { tuning: if is_trial { search.on_trial() } else { search.best }, is_open: true, is_trial }
            }
            State::Searching { search, .. } => plain(search.best),
            State::Settled(tuning) => plain(*tuning),
            State::Negligible(_) => plain(kernel.usual),
            State::Unread => unreachable!("it has just been read"),
        }
    }

    /// Takes the time of a trial.
    pub fn record(&self, kernel: &Kernel, launch: Signature, seconds: f64) {
        let (mut state, program) = (kernel.state.lock().expect("no launch panicked"), &kernel.program);
        let State::Searching { search, uncompiled } = &mut *state else { return };
        let neighbours = |tuning: Tuning, setting| tuning.neighbours(setting, program);
        match search.record((launch, seconds), program.name, neighbours) {
            Progress::Going => {}
            Progress::Needs(tunings) => *uncompiled = tunings,
            Progress::NotWorthIt => *state = State::Negligible(launch[0]),
            Progress::Found => {
                tracing::debug!("{} is tuned: {}", program.name, search.best);
                // A cache that cannot be written has had its warning.
                let _ = self.entry(kernel).map(|path| cache::write(&path, search.best.to_string().as_bytes()));
                *state = State::Settled(search.best);
            }
        }
    }

    /// Sees to it that these tunings reach the cache, and says whether they have.
    fn has_compiled(&self, kernel: &Kernel, uncompiled: &mut Vec<Tuning>) -> bool {
        let mut background = self.background.lock().expect("no launch panicked");
        background.take_if(|(_, thread)| thread.is_finished());
        if background.is_none() && !uncompiled.is_empty() {
            let (tunings, program, compiler) = (std::mem::take(uncompiled), kernel.program.clone(), self.compiler);
            // An error shows when the trial loads its code.
            let compile = move |tuning: Tuning| drop(compiler.with_machine_code(&tuning.source(&program), |_| Ok(())));
            if self.options.tuner == Tuner::Now {
                thread::scope(|scope| {
                    tunings.iter().for_each(|&tuning| {
                        drop(scope.spawn({
                            let compile = &compile;
                            move || compile(tuning)
                        }))
                    })
                });
            } else {
                *background = Some((kernel.key, thread::spawn(move || tunings.into_iter().for_each(compile))));
            }
        }
        uncompiled.is_empty() && background.as_ref().is_none_or(|(key, _)| *key != kernel.key)
    }

    fn entry(&self, kernel: &Kernel) -> Option<PathBuf> {
        compile::entry_for(&[self.model.as_str(), &kernel.program.text].concat(), "tuning")
    }
}

impl Drop for Library {
    /// NVRTC must not be at work when the process ends.
    fn drop(&mut self) {
        let background = self.background.get_mut().ok().and_then(Option::take);
        background.into_iter().for_each(|(_, thread)| drop(thread.join()));
    }
}
