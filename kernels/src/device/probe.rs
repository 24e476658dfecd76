//! Measuring what a device can do.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::{Device, Domain};
use crate::backend::Stream;
use crate::error::Result;
use crate::launch::{CellContext, CellKernel, Field, Float, Kernel, Part, Portion, Scalar, Site};
use crate::memory::Buffer;
use crate::memory::raw::{DeviceMemory, HostBuffer};
use crate::memory::transfers::TransferDirection;
use crate::real::{Real, each};

/// The elements of an array: well beyond any cache, unless a GPU has little room.
const LENGTH: usize = 1 << 24;
const PER_THREAD: usize = 1 << 18;
/// Eight chains of multiply-adds, of this length.
const CHAIN: usize = 128;
/// For the bandwidth and the rates. Each takes milliseconds, in which one late thread of a CPU shows.
const TRIES: usize = 12;
const TRANSFER_SIZES: [usize; 4] = [1 << 12, 1 << 16, 1 << 20, 1 << 26];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speeds {
    /// Bytes a second, read and written.
    pub bandwidth: f64,
    /// Operations a second, of which a multiply-add has two.
    pub f64_rate: f64,
    pub f32_rate: f64,
    /// Seconds that a small launch takes among others; and alone, with the wait for its total.
    pub launch: f64,
    pub round_trip: f64,
}

/// Bytes a second between the host and a GPU, in copies of one size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkSpeeds {
    pub bytes: usize,
    pub pinned_up: f64,
    pub pinned_down: f64,
    pub pageable_up: f64,
    pub pageable_down: f64,
}

/// The least seconds of so many tries, after one that loads the kernels.
fn least_seconds(tries: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    work()?;
    (0..tries).try_fold(f64::INFINITY, |least, _| {
        let started = Instant::now();
        work().map(|()| least.min(started.elapsed().as_secs_f64()))
    })
}

impl Device {
    /// Takes some tenths of a second. The device must not be in a cluster.
    pub fn speeds(&self) -> Result<Speeds> {
        let length = self.free_memory().map_or(LENGTH, |free| (free / 64).min(4 * LENGTH));
        let (arrays, all) = (Buffer::<f64>::zeros(self, 3, length)?, Domain::flat(self, length)?);
        let (triad, wait) = (Triad(arrays.field()), || self.backend().record_event(Stream::Main)?.wait());
        // Pages that were never written would all be the same page of zeros.
        self.cells(&all, &Fill(arrays.field()))?;
        let streaming = least_seconds(TRIES, || self.cells(&all, &triad).and_then(|[]| wait()))?;
        // Every thread of a CPU is woken.
        let boxes = vec![[16, 1, 1]; if self.is_gpu() { 1 } else { 2 * rayon::current_num_threads() }];
        let few = Domain::new(self, 2, Part::pack(2, 0, boxes).0.into_iter().map(Portion::whole))?;
        let launches = least_seconds(5, || {
            (0..100)
                .try_for_each(|_| self.cells(&few, &Idle { _unused: Scalar(0.0) }).map(|[]| ()))
                .and_then(|()| wait())
        })?;
        let round_trips =
            least_seconds(5, || (0..20).try_for_each(|_| self.cells(&few, &Count(Scalar(1.0))).map(drop)))?;
        Ok(Speeds {
            bandwidth: (3 * length * size_of::<f64>()) as f64 / streaming,
            f64_rate: self.rate::<f64>(length)?,
            f32_rate: self.rate::<f32>(length)?,
            launch: launches / 100.0,
            round_trip: round_trips / 20.0,
        })
    }

    /// Waits for the shortest launch.
    pub fn ping(&self) -> Result<()> {
        self.cells(&Domain::flat(self, 1)?, &Count(Scalar(1.0))).map(drop)
    }

    /// Nothing for a CPU.
    pub fn link_speeds(&self) -> Result<Vec<LinkSpeeds>> {
        let sizes = TRANSFER_SIZES.into_iter().filter(|_| self.is_gpu());
        sizes
            .map(|bytes| {
                let (mut pinned, mut pageable) = (HostBuffer::zeros(bytes)?, vec![1u8; bytes]);
                let mut on_device = DeviceMemory::unfilled(self.backend(), bytes)?;
                let mut copy = |direction: TransferDirection| {
                    least_seconds(4, || {
                        pinned
                            .copy(self.backend(), direction, &mut on_device, 0..bytes)
                            .and_then(|()| self.backend().record_event(direction.stream())?.wait())
                    })
                };
                let [pinned_up, pinned_down] = [copy(TransferDirection::Up)?, copy(TransferDirection::Down)?]
                    .map(|seconds| bytes as f64 / seconds);
                let mut plain = self.memory.allocate(1, bytes)?;
                let up = least_seconds(3, || {
                    plain.write(0, &pageable).and_then(|()| self.backend().record_event(Stream::Main)?.wait())
                })?;
                let down = least_seconds(3, || plain.read(None, 0, &mut pageable))?;
                Ok(LinkSpeeds {
                    bytes,
                    pinned_up,
                    pinned_down,
                    pageable_up: bytes as f64 / up,
                    pageable_down: bytes as f64 / down,
                })
            })
            .collect()
    }

    fn rate<T: Float>(&self, length: usize) -> Result<f64> {
        let length = if self.is_gpu() { length } else { PER_THREAD * rayon::current_num_threads() };
        let (values, all) = (Buffer::<T>::zeros(self, 1, length)?, Domain::flat(self, length)?);
        let kernel = Arithmetic { values: values.field(), factor: Scalar(0.5) };
        let seconds = least_seconds(TRIES, || {
            self.cells(&all, &kernel).and_then(|[]| self.backend().record_event(Stream::Main)?.wait())
        })?;
        Ok((2 * 8 * CHAIN * length) as f64 / seconds)
    }
}

macro_rules! kernel {
    ([$($generics:tt)*] $name:ty, $precision:ty, $totals:literal, |$this:ident, $context:ident, $cell:ident| $body:expr) => {
        impl<$($generics)*> Kernel for $name {}

        impl<$($generics)*> CellKernel<$totals> for $name {
            type Precision = $precision;

            #[inline(always)]
            fn run<C: CellContext>(&self, $context: C, site: Site<C::Index>) -> [C::Real; $totals] {
                let ($this, $cell) = (self, site.cell);
                $body
            }
        }
    };
}

#[derive(Clone, Copy)]
struct Fill(Field<f64>);

kernel!([] Fill, f64, 0, |this, context, cell| {
    let one = context.reload(&this.0, 0, cell) + 1.0;
    (1..3).for_each(|component| context.store(&this.0, component, cell, one));
    []
});

/// That of McCalpin's STREAM.
#[derive(Clone, Copy)]
struct Triad(Field<f64>);

kernel!([] Triad, f64, 0, |this, context, cell| {
    context.store(&this.0, 0, cell, context.load(&this.0, 1, cell) + context.load(&this.0, 2, cell) * 3.0);
    []
});

#[derive(Clone, Copy)]
struct Arithmetic<T> {
    values: Field<T>,
    factor: Scalar,
}

kernel!([T: Float] Arithmetic<T>, T, 0, |this, context, cell| {
    let (start, factor) = (context.reload(&this.values, 0, cell), context.scalar(&this.factor));
    let mut chains: [_; 8] = each!(|n| start + n as f64);
    for _ in 0..CHAIN {
        chains = each!(|n| chains[n].mul_add(factor, factor));
    }
    let pairs: [_; 4] = each!(|n| chains[n] * chains[4 + n]);
    context.store(&this.values, 0, cell, pairs[0] * pairs[1] + pairs[2] * pairs[3]);
    []
});

/// It has a member, since a launch must have arguments.
#[derive(Clone, Copy)]
struct Idle {
    _unused: Scalar,
}

kernel!([] Idle, f64, 0, |_this, _context, _cell| []);

#[derive(Clone, Copy)]
struct Count(Scalar);

kernel!([] Count, f64, 1, |this, context, _cell| [context.scalar(&this.0)]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_speed_is_found_and_the_kernels_compile() {
        let gpu = Device::gpu(0, Default::default()).inspect_err(|reason| eprintln!("skipped on the GPU: {reason}"));
        let cpu = Device::cpu().with_recorded_sources();
        for device in [cpu.clone()].into_iter().chain(gpu) {
            let Speeds { bandwidth, f64_rate, f32_rate, launch, round_trip } = device.speeds().unwrap();
            assert!([bandwidth, f64_rate, f32_rate, launch, round_trip].iter().all(|figure| figure.is_normal()));
            assert_eq!(device.link_speeds().unwrap().len(), if device.is_gpu() { TRANSFER_SIZES.len() } else { 0 });
        }
        for source in cpu.recorded_sources("") {
            match crate::compile_for_test(&source, 90) {
                Some(code) => assert!(!code.unwrap().is_empty()),
                None => return eprintln!("skipped: NVRTC (libnvrtc.so) is not on the library path"),
            }
        }
    }
}
