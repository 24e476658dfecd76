//! Ghost values that come from other ranks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::device::{Device, Result};
use crate::launch::{Kernel, ListKernel, TableContext};
use crate::mailbox::Mailbox;
use crate::memory::{Buffer, Field, Float};

/// How a device reaches the other ranks. All ranks make the same calls in the same order.
pub trait Transport: Send + Sync {
    /// Sends and receives all the letters, running `meanwhile` while they travel.
    fn exchange(&self, letters: Vec<Letter>, meanwhile: &mut dyn FnMut());
    /// Every rank's values, in the order of the ranks.
    fn gather(&self, values: &[f64]) -> Vec<f64>;
}

/// What goes to one rank, and room for what comes from it.
pub struct Letter<'a> {
    pub rank: usize,
    pub outgoing: &'a [u8],
    pub incoming: &'a mut [u8],
}

/// A device's place among several ranks.
#[derive(Clone)]
pub struct Cluster {
    pub transport: Arc<dyn Transport>,
    /// A number that only the ranks of one machine share, if their GPUs may write to each other's memory.
    pub ipc_group: Option<u64>,
    /// Whether work that needs no ghosts runs while they travel.
    pub overlap: bool,
}

/// A cluster, and the mailbox for each rank that has been written to.
pub(crate) struct Post {
    pub cluster: Cluster,
    mailboxes: Mutex<HashMap<usize, Mailbox>>,
}

impl Post {
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster, mailboxes: Mutex::default() }
    }
}

/// The places that one other rank needs, and those that it fills, each in the order of the message. Two ranks list
/// each other or neither does.
#[derive(Clone, Debug, Default)]
pub struct Neighbour {
    pub rank: usize,
    pub sends: Vec<u32>,
    pub receives: Vec<u32>,
}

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

    /// Fills the ghosts of a field. `meanwhile` may change anything but them: it runs after the values have been taken.
    pub fn exchange<T: Float>(
        &self,
        field: Field<T>,
        components: usize,
        meanwhile: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if self.routes.is_empty() {
            return meanwhile();
        }
        let Post { cluster, mailboxes } = self.device.post().expect("a device with neighbours is in a cluster");
        let mut mailboxes = mailboxes.lock().expect("no exchange panicked");
        let bytes = |places: &Buffer<u32>| places.length() * components * size_of::<T>();
        // Neighbours are in the order of their ranks, so pairs that must first agree on a mailbox cannot deadlock.
        let mut boxes = Vec::with_capacity(self.routes.len());
        for route in &self.routes {
            let size = bytes(&route.sends).max(bytes(&route.receives));
            let mut mailbox = match mailboxes.remove(&route.rank).filter(|mailbox| mailbox.size() >= size) {
                Some(mailbox) => mailbox,
                None => Mailbox::new(&self.device, cluster, route.rank, size)?,
            };
            mailbox.turn();
            let message = Field::over(mailbox.outbox(), route.sends.length(), components);
            self.device.list(
                route.sends.length(),
                &Courier { places: route.sends.field(), field, message, components, packs: true },
            )?;
            boxes.push(mailbox);
        }

        let (mut meanwhile, mut result) = (Some(meanwhile), Ok(()));
        let mut work = || meanwhile.take().into_iter().for_each(|work| result = work());
        // A GPU is given its work before the host waits for the packing. The CPU does it while the letters travel.
        self.device.finish_queued(&mut || {
            if cluster.overlap && self.device.is_gpu() {
                work();
            }
        })?;
        let letters = boxes.iter_mut().zip(&self.routes);
        let letters =
            letters.map(|(mailbox, route)| mailbox.letter(route.rank, bytes(&route.sends), bytes(&route.receives)));
        cluster.transport.exchange(letters.collect(), &mut || {
            if cluster.overlap {
                work();
            }
        });
        work();

        for (mailbox, route) in boxes.into_iter().zip(&self.routes) {
            let (places, message) =
                (route.receives.field(), Field::over(mailbox.inbox(), route.receives.length(), components));
            self.device.list(route.receives.length(), &Courier { places, field, message, components, packs: false })?;
            mailboxes.insert(route.rank, mailbox);
        }
        result
    }
}

/// Copies between places of a field and a message, which holds one component after another.
#[derive(Clone, Copy)]
struct Courier<T> {
    places: Field<u32>,
    field: Field<T>,
    message: Field<T>,
    components: usize,
    packs: bool,
}

impl<T: Float> Kernel for Courier<T> {
    fn variant(&self) -> usize {
        2 * self.components + usize::from(self.packs)
    }
}

impl<T: Float> ListKernel for Courier<T> {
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
    use super::*;

    /// A rank that is its own neighbour.
    struct Echo;

    impl Transport for Echo {
        fn exchange(&self, letters: Vec<Letter>, meanwhile: &mut dyn FnMut()) {
            letters.into_iter().for_each(|letter| letter.incoming.copy_from_slice(letter.outgoing));
            meanwhile();
        }

        fn gather(&self, values: &[f64]) -> Vec<f64> {
            values.to_vec()
        }
    }

    fn assert_ghosts_get_the_values_from_before_the_other_work<T: Float>(device: &Device) {
        let halo = Halo::new(device, &[Neighbour { rank: 0, sends: vec![1, 0], receives: vec![2, 3] }], 4, 1).unwrap();
        let mut buffer =
            Buffer::from_slice(device, 2, &[1.0, 2.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0].map(T::from_f64)).unwrap();
        halo.exchange(buffer.field(), 2, || buffer.clear()).unwrap();
        assert!(buffer.read().unwrap().into_iter().map(T::to_f64).eq([0.0, 0.0, 2.0, 1.0, 0.0, 0.0, 4.0, 3.0]));
    }

    #[test]
    fn an_exchange_fills_the_ghosts_and_its_kernels_compile() {
        let gpu = Device::gpu(0).inspect_err(|absence| eprintln!("skipped on the GPU: {absence}"));
        let cpu = Device::cpu().with_transcript();
        for (device, overlap) in
            [cpu.clone()].into_iter().chain(gpu).flat_map(|device| [(device.clone(), true), (device, false)])
        {
            let device = device.in_cluster(Cluster { transport: Arc::new(Echo), ipc_group: None, overlap });
            assert_ghosts_get_the_values_from_before_the_other_work::<f32>(&device);
            assert_ghosts_get_the_values_from_before_the_other_work::<f64>(&device);
        }
        assert_eq!(cpu.transcript().len(), 4);
        for source in cpu.transcript() {
            match crate::compile_for_test(&source, 90) {
                Some(code) => assert!(String::from_utf8_lossy(&code.unwrap()).contains(".text.run_Courier")),
                None => return eprintln!("skipped: NVRTC (libnvrtc.so) is not on the library path"),
            }
        }
    }
}
