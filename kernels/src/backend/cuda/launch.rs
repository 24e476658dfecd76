//! The launches of each shape.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use Parameter::Address;
use cudarc::driver::{CudaFunction, CudaStream, result, sys};

use super::access::Reuse;
use super::library::{Choice, Kernel, Module};
use super::search::Signature;
use super::tuning::{Loads, MOST_STREAMS, Tuning};
use super::{Arguments, Gpu, GpuMemory, PinnedMemory, event, tiles};
use crate::backend::Stream;
use crate::backend::cpu::HostMemory;
use crate::error::Result;
use crate::launch::{Field, Lines, Portion};

/// Threads that share an item of block algebra.
pub const ROWS: usize = 8;
const WARP: usize = 32;
/// The most blocks and totals of a launch with reductions. The order of its sums depends on its item count alone.
const REDUCING_BLOCKS: usize = 2048;
const MOST_TOTALS: usize = 14;
/// The bytes of a counter of `placement.cu`.
const COUNTER: usize = 128;

/// What the skeletons write, apart from fields.
pub struct Scratch {
    /// The `Reduction` of `map.cu`, and its results.
    reduction: GpuMemory,
    totals: PinnedMemory,
    /// A set for each stream of a launch, and then one for the priority stream.
    counters: GpuMemory,
}

/// A domain's tiles, and their number, for each size of thread block that has been used.
#[derive(Default)]
pub struct Tilings(Mutex<HashMap<usize, (GpuMemory, usize)>>);

/// That of `placement.cu`.
#[repr(C)]
struct Placement {
    blocks: u32,
    multiprocessors: u32,
    counters: usize,
}

/// A launch parameter that follows the placement.
enum Parameter {
    Count(u32),
    Address(usize),
}

fn count(count: usize) -> Parameter {
    Parameter::Count(count.try_into().expect("a launch has fewer than 2^32 items"))
}

/// A kernel that is ready to go.
struct Launcher<'a> {
    gpu: &'a Gpu,
    arguments: *mut c_void,
    tuning: Tuning,
    module: Module,
}

impl Scratch {
    pub fn new(stream: &Arc<CudaStream>, multiprocessors: usize) -> Result<Self> {
        Ok(Self {
            reduction: GpuMemory::zeros(stream, size_of::<f64>() * (1 + MOST_TOTALS * REDUCING_BLOCKS))?,
            totals: PinnedMemory::new(stream.context(), HostMemory::zeros(size_of::<f64>() * MOST_TOTALS)?)?,
            counters: GpuMemory::zeros(stream, (MOST_STREAMS + 1) * (multiprocessors + 1) * COUNTER)?,
        })
    }
}

impl Gpu {
    /// Over the cells of a table of so many portions, or else over a list.
    pub fn map(
        &self,
        kernel: Arguments,
        items: usize,
        table: Option<(Field<u32>, usize)>,
        totals: &mut [f64],
    ) -> Result<()> {
        assert!(totals.is_empty() || (self.stream == Stream::Main && totals.len() <= MOST_TOTALS));
        let (table, portions) = table.map_or((0, 0), |(table, portions)| (table.address, portions));
        let Scratch { reduction, totals: results, .. } = &self.own.scratch;
        let parameters = [
            count(items),
            Address(table),
            count(portions),
            Address(reduction.address()),
            Address(results.address_on_gpu()),
        ];
        self.tuned(kernel, [items, 0], &|launcher| {
            let (threads, most) =
                (launcher.tuning.threads, if totals.is_empty() { usize::MAX } else { REDUCING_BLOCKS });
            launcher.launch(&launcher.module.run, 0, [items.div_ceil(threads).min(most), threads], &parameters)
        })?;
        if !totals.is_empty() && items > 0 {
            self.stream(Stream::Main).synchronize()?;
            totals.copy_from_slice(&bytemuck::cast_slice(results.pages.bytes())[..totals.len()]);
        }
        Ok(())
    }

    pub fn faces(&self, kernel: Arguments, portions: &[Portion], tilings: &Tilings) -> Result<()> {
        self.tuned(kernel, [portions.iter().map(Portion::cell_count).sum(), 0], &|launcher| {
            let (threads, mut tilings) = (launcher.tuning.threads, tilings.0.lock().expect("no launch panicked"));
            let (table, tiles) = match tilings.entry(threads) {
                Entry::Occupied(tiling) => tiling.into_mut(),
                Entry::Vacant(slot) => {
                    let tiles = tiles::cover(portions, threads, self.share.usable);
                    let mut table = GpuMemory::new(self.stream(self.stream), size_of_val(&tiles[..]))?;
                    table.write(0, bytemuck::cast_slice(&tiles))?;
                    table.move_to(self.stream(Stream::Main));
                    slot.insert((table, tiles.len() / tiles::TILE_WORDS))
                }
            };
            launcher.launch(&launcher.module.run, 0, [*tiles, threads], &[Address(table.address())])
        })
    }

    pub fn rows(&self, kernel: Arguments, items: usize, weight: usize) -> Result<()> {
        self.tuned(kernel, [items * weight, items], &|launcher| {
            let threads = launcher.tuning.threads;
            launcher.launch(&launcher.module.run, 0, [(items * ROWS).div_ceil(threads), threads], &[count(items)])
        })
    }

    /// On several streams, one piece's recurrences wait for memory while another's sources are formed.
    pub fn lines(&self, kernel: Arguments, all: &Lines) -> Result<()> {
        let (slots, starts, main) = (all.slots(), all.starts.address, self.stream(self.stream));
        assert!(all.scratch.capacity >= slots.len() * ROWS);
        self.tuned(kernel, [slots.len(), starts + all.lines.start], &|launcher| {
            let (Tuning { threads, streams, .. }, Module { run, prepare }) = (launcher.tuning, &launcher.module);
            let (sides, record_event) =
                (&self.own.sides[..streams - 1], |stream: &CudaStream| self.own.events.record_event(stream));
            sides.iter().try_for_each(|side| Result::Ok(side.wait(&*record_event(main)?)?))?;
            for piece in 0..streams {
                let [from, to] = [piece, piece + 1].map(|n| all.lines.start + all.lines.len() * n / streams);
                let own = Lines { lines: from..to, ..*all }.slots();
                let work = all.scratch.address + (own.start - slots.start) * ROWS * size_of::<f32>();
                let prepare = prepare.as_ref().expect("lines are prepared");
                let parameters = [count(own.start), count(own.len()), Address(work)];
                launcher.launch(prepare, piece, [(own.len() * ROWS).div_ceil(threads), threads], &parameters)?;
                let parameters =
                    [Address(starts + from * size_of::<u32>()), count(own.start), count(to - from), Address(work)];
                launcher.launch(run, piece, [((to - from) * ROWS).div_ceil(WARP), WARP], &parameters)?;
            }
            sides.iter().try_for_each(|side| Ok(main.wait(&*record_event(side)?)?))
        })
    }

    /// Makes a launch with the tuning that it should have, and times it if that is on trial. A signature begins with
    /// the number of items.
    fn tuned(
        &self,
        mut arguments: Arguments,
        signature: Signature,
        launch: &dyn Fn(&Launcher) -> Result<()>,
    ) -> Result<()> {
        if signature[0] == 0 {
            return Ok(());
        }
        let (library, stream) = (&self.shared.library, self.stream(self.stream));
        let (kernel, may_time) = (library.kernel(&arguments), self.is_alone && !self.is_confined());
        let Choice { mut tuning, is_open, is_trial } =
            library.choose(&kernel, signature[0], may_time && !self.own.is_capturing.load(Relaxed));
        self.own.open_launches.fetch_add(is_open.into(), Relaxed);
        if self.is_confined() {
            // Where multiprocessors are only reserved, priority work may go anywhere.
            let is_free = self.stream == Stream::Priority && self.share.usable == self.shared.multiprocessors;
            tuning = Tuning { persistent: !is_free, streams: 1, ..tuning };
        }
        if tuning.loads == Loads::Textures && !self.bind_textures(&kernel, &mut arguments)? {
            tuning.loads = Loads::Classified;
        }
        let launcher =
            Launcher { gpu: self, arguments: arguments.pointer(), tuning, module: library.module(&kernel, tuning)? };
        if !is_trial {
            return launch(&launcher);
        }
        let moment = || stream.record_event(Some(sys::CUevent_flags::CU_EVENT_DEFAULT));
        let (start, (), end) = (moment()?, launch(&launcher)?, moment()?);
        library.record(&kernel, signature, event::seconds_between(&start, &end)?);
        Ok(())
    }

    /// Puts a texture object in the place of each reused field, if all can have one.
    fn bind_textures(&self, kernel: &Kernel, arguments: &mut Arguments) -> Result<bool> {
        let (mut textures, reused) =
            (self.shared.textures.lock().expect("no launch panicked"), || kernel.program.reads(Reuse::Reused));
        let objects = reused().map(|access| textures.over(access, arguments.field(access)));
        let Some(objects) = objects.collect::<Result<Option<Vec<_>>>>()? else { return Ok(false) };
        reused().zip(objects).for_each(|(access, object)| arguments.redirect(access, object));
        Ok(true)
    }
}

impl Launcher<'_> {
    /// The first piece of a launch goes on the handle's stream, and the others beside it.
    fn launch(
        &self,
        (function, room): &(CudaFunction, usize),
        piece: usize,
        [blocks, threads]: [usize; 2],
        parameters: &[Parameter],
    ) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        let (Gpu { shared, own, stream, share, .. }, is_priority) = (self.gpu, self.gpu.stream == Stream::Priority);
        let (set, usable) =
            if is_priority { (MOST_STREAMS, share.usable) } else { (piece, share.usable - share.reserved) };
        let counters = own.scratch.counters.address() + set * (shared.multiprocessors + 1) * COUNTER;
        let placement = Placement { blocks: blocks as u32, multiprocessors: usable as u32, counters };
        let launched =
            if self.tuning.persistent { shared.multiprocessors * blocks.div_ceil(usable).min(*room) } else { blocks };
        let addresses = parameters.iter().map(|parameter| match parameter {
            Parameter::Count(count) => std::ptr::from_ref(count).cast(),
            Address(address) => std::ptr::from_ref(address).cast(),
        });
        let first = [self.arguments.cast_const(), std::ptr::from_ref(&placement).cast()];
        let mut addresses: Vec<_> = first.into_iter().chain(addresses).map(<*const c_void>::cast_mut).collect();
        let stream = if piece == 0 { self.gpu.stream(*stream) } else { &own.sides[piece - 1] };
        shared.context.bind_to_thread()?;
        let [grid, block] = [launched, threads].map(|count| (count as u32, 1, 1));
        // SAFETY: the parameters are those of the skeleton's entry point, and the driver only reads them. Recorded code
        // reads only the plain 64-bit members of a kernel, at the offsets that it was recorded with. The fields' buffers
        // are freed after this launch; the module `launch` says why the indices are in range.
        Ok(unsafe {
            result::launch_kernel(function.cu_function(), grid, block, 0, stream.cu_stream(), &mut addresses)
        }?)
    }
}
