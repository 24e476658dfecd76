//! Ghost values that come from other ranks.

use crate::backend::Stream;
use crate::comm::buffers::{HaloBuffers, HaloContext};
use crate::comm::transport::{Cluster, ExchangePhase, Neighbour};
use crate::device::{Device, Step};
use crate::error::Result;
use crate::launch::{Field, Float, Kernel, ListKernel, TableContext};
use crate::memory::Buffer;

/// An exchange plan on a device. It serves any field with the same places.
pub(crate) struct Halo {
    device: Device,
    routes: Vec<Route>,
}

struct Route {
    rank: usize,
    sends: Buffer<u32>,
    receives: Buffer<u32>,
}

impl Halo {
    /// Each index is multiplied by `step`, for a field of records of that width.
    pub fn new(device: &Device, neighbours: &[Neighbour], places: usize, step: usize) -> Result<Self> {
        let table = |indices: &[u32]| {
            Buffer::table(
                device,
                1,
                &indices.iter().map(|index| index * step as u32).collect::<Vec<_>>(),
                places * step,
            )
        };
        let route =
            |to: &Neighbour| Ok(Route { rank: to.rank, sends: table(&to.sends)?, receives: table(&to.receives)? });
        Ok(Self { device: device.clone(), routes: neighbours.iter().map(route).collect::<Result<_>>()? })
    }

    /// Whether there is another rank, and work runs while its values travel.
    pub fn overlaps(&self) -> bool {
        !self.routes.is_empty() && self.device.halo_context().is_some_and(|halo_context| halo_context.cluster.overlap)
    }

    /// Fills the ghosts of a field.
    ///
    /// `meanwhile` may not touch them, nor change what is sent. `then` is given the device to launch on once they are
    /// in. On a GPU it runs beside `meanwhile`, with a higher priority, so neither may depend on the other.
    pub fn exchange<T: Float>(
        &self,
        (field, components): (Field<T>, usize),
        meanwhile: impl FnOnce() -> Result<()>,
        then: impl FnOnce(&Device) -> Result<()>,
    ) -> Result<()> {
        let is_tracing = self.device.trace().is_on();
        if is_tracing && !self.routes.is_empty() {
            let neighbour =
                |to: &Route| Ok(Neighbour { rank: to.rank, sends: to.sends.read()?, receives: to.receives.read()? });
            let neighbours = self.routes.iter().map(neighbour).collect::<Result<_>>()?;
            self.device.trace().add(Step::Exchange { neighbours, address: field.address });
        }
        if is_tracing || self.routes.is_empty() {
            return meanwhile().and_then(|()| then(&self.device));
        }
        let HaloContext { cluster, buffers_by_rank } =
            self.device.halo_context().expect("a device with neighbours is in a cluster");
        let mut buffers_by_rank = buffers_by_rank.lock().expect("no exchange panicked");
        let bytes = |places: &Buffer<u32>| places.length() * components * size_of::<T>();
        let sizes: Vec<_> = self.routes.iter().map(|route| [bytes(&route.sends), bytes(&route.receives)]).collect();
        // Neighbours are in the order of their ranks, so pairs that must first agree on their buffers cannot deadlock.
        for (route, &[sent, received]) in self.routes.iter().zip(&sizes) {
            if buffers_by_rank.get(&route.rank).is_none_or(|buffers| buffers.size() < sent.max(received)) {
                buffers_by_rank.insert(
                    route.rank,
                    HaloBuffers::new(self.device.as_ref(), cluster, route.rank, sent.max(received))?,
                );
            }
            buffers_by_rank
                .entry(route.rank)
                .and_modify(|buffers| buffers.begin(self.device.as_ref(), [sent, received]));
        }
        let by_route: Vec<_> = self.routes.iter().map(|route| &buffers_by_rank[&route.rank]).collect();

        let priority = self.device.on(Stream::Priority);
        let copy = |places: &Buffer<u32>, address, packs| {
            let message = Field::over(address, places.length(), components);
            priority.list(places.length(), &Pack { places: places.field(), field, message, components, packs })
        };
        self.device.backend().order(Stream::Main, Stream::Priority)?;
        for (route, buffers) in self.routes.iter().zip(&by_route) {
            copy(&route.sends, buffers.outbox(), true)?;
        }
        let mut meanwhile = Some(meanwhile);
        let mut work = |now: bool| meanwhile.take_if(|_| now).map_or(Ok(()), |work| work());
        self.deliver(cluster, &by_route, &sizes, &mut || work(cluster.overlap))?;
        for (route, buffers) in self.routes.iter().zip(&by_route) {
            copy(&route.receives, buffers.inbox(), false)?;
        }
        then(&priority)?;
        self.device.backend().order(Stream::Priority, Stream::Main)?;
        work(true)
    }

    /// Takes the packed messages to the other ranks' inboxes, and calls `work` at least once on the way.
    fn deliver(
        &self,
        cluster: &Cluster,
        by_route: &[&HaloBuffers],
        sizes: &[[usize; 2]],
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let mut chunks = Vec::new();
        for (&buffers, &[sent, received]) in by_route.iter().zip(sizes) {
            for chunk in buffers.chunks(sent, received) {
                chunks.push((
                    buffers,
                    self.device.backend().record_event(buffers.dispatch(self.device.as_ref(), &chunk)?)?,
                    chunk,
                ));
            }
        }
        // A GPU is given its work before the host waits for the packing. The CPU does it while the messages travel.
        let mut result = if self.device.is_gpu() { work() } else { Ok(()) };
        let messages: Vec<_> = chunks.iter().map(|(buffers, _, chunk)| buffers.message(chunk)).collect();
        cluster.transport.exchange(&messages, &mut |phase| {
            let done = match phase {
                ExchangePhase::Posting(n) => chunks[n].1.wait(),
                ExchangePhase::InFlight => work(),
                ExchangePhase::Arrived(n) => chunks[n].0.accept(self.device.as_ref(), &chunks[n].2),
            };
            if result.is_ok() {
                result = done;
            }
        });
        result
    }
}

/// Copies between places of a field and a message, which holds one component after another.
#[derive(Clone, Copy)]
struct Pack<T> {
    places: Field<u32>,
    field: Field<T>,
    message: Field<T>,
    components: usize,
    packs: bool,
}

impl<T: Float> Kernel for Pack<T> {
    fn variant(&self) -> usize {
        2 * self.components + usize::from(self.packs)
    }
}

impl<T: Float> ListKernel for Pack<T> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, item: C::Index) -> [C::Real; 0] {
        let (in_field, in_message) = ((&self.field, context.lookup(&self.places, 0, item)), (&self.message, item));
        let (from, to) = if self.packs { (in_field, in_message) } else { (in_message, in_field) };
        for component in 0..self.components {
            context.store(to.0, component, to.1, context.load(from.0, component, from.1));
        }
        []
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::backend::Message;
    use crate::comm::transport::Transport;

    /// A rank that is its own neighbour.
    struct Echo;

    impl Transport for Echo {
        fn exchange(&self, messages: &[Message], on: &mut dyn FnMut(ExchangePhase)) {
            (0..messages.len()).for_each(|n| on(ExchangePhase::Posting(n)));
            on(ExchangePhase::InFlight);
            for (n, message) in messages.iter().enumerate() {
                message.write(&message.read());
                on(ExchangePhase::Arrived(n));
            }
        }

        fn gather(&self, values: &[f64]) -> Vec<f64> {
            values.to_vec()
        }
    }

    /// The second half of each of two components is to mirror the first.
    fn assert_ghosts_are_filled<T: Float>(device: &Device, half: u32) {
        let neighbour = Neighbour { rank: 0, sends: (0..half).rev().collect(), receives: (half..2 * half).collect() };
        let halo = Halo::new(device, &[neighbour], 2 * half as usize, 1).unwrap();
        let values: Vec<_> = (0..4 * half).map(|n| T::from_f64(n.into())).collect();
        let (buffer, mut calls) = (Buffer::from_slice(device, 2, &values).unwrap(), [0; 2]);
        let [meanwhile, then] = calls.each_mut();
        let count = |calls: &mut i32| {
            *calls += 1;
            Ok(())
        };
        halo.exchange((buffer.field(), 2), || count(meanwhile), |_| count(then)).unwrap();
        let want = [0, 2 * half].into_iter().flat_map(|start| (start..start + half).chain((start..start + half).rev()));
        assert!(buffer.read().unwrap().into_iter().map(T::to_f64).eq(want.map(f64::from)) && calls == [1, 1]);
    }

    #[test]
    fn an_exchange_fills_the_ghosts_also_in_chunks_and_its_kernels_compile() {
        let gpu = Device::gpu(0, Default::default()).inspect_err(|reason| eprintln!("skipped on the GPU: {reason}"));
        let cpu = Device::cpu().with_recorded_sources();
        for (device, overlap) in
            [cpu.clone()].into_iter().chain(gpu).flat_map(|device| [(device.clone(), true), (device, false)])
        {
            let cluster = Cluster {
                transport: Arc::new(Echo),
                shared_memory: None,
                ipc_group: None,
                device_pointers: false,
                overlap,
            };
            let device = device.in_cluster(cluster);
            assert_ghosts_are_filled::<f32>(&device, 2);
            assert_ghosts_are_filled::<f64>(&device, 100_001);
        }
        assert_eq!(cpu.recorded_sources("").len(), 4);
        for source in cpu.recorded_sources("") {
            match crate::compile_for_test(&source, 90) {
                Some(code) => assert!(String::from_utf8_lossy(&code.unwrap()).contains(".text.run_Pack")),
                None => return eprintln!("skipped: NVRTC (libnvrtc.so) is not on the library path"),
            }
        }
    }
}
