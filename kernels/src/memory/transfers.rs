//! Counting the bytes that cross between the host and a device.

use std::iter::Sum;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use crate::backend::Stream;

/// Why bytes are copied.
#[derive(Clone, Copy)]
pub(crate) enum TransferKind {
    Fields,
    Streamed,
    Halos,
    Scalars,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TransferDirection {
    Up,
    Down,
}

impl TransferDirection {
    pub fn stream(self) -> Stream {
        if self == Self::Up { Stream::Upload } else { Stream::Download }
    }
}

/// Bytes copied one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Copied {
    /// Geometry, tables, states and results.
    pub fields: u64,
    /// Fields that have no lasting place on the device.
    pub streamed: u64,
    /// Other ranks' values.
    pub halos: u64,
    /// Norms, products and forces.
    pub scalars: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfers {
    pub to_device: Copied,
    pub to_host: Copied,
}

#[derive(Default)]
pub(crate) struct TransferCounters([[AtomicU64; 4]; 2]);

impl TransferCounters {
    pub fn count(&self, direction: TransferDirection, kind: TransferKind, bytes: usize) {
        self.0[direction as usize][kind as usize].fetch_add(bytes as u64, Relaxed);
    }

    pub fn so_far(&self) -> Transfers {
        Transfers::from_table(self.0.each_ref().map(|direction| direction.each_ref().map(|bytes| bytes.load(Relaxed))))
    }
}

impl Transfers {
    /// What has been copied since an earlier count.
    pub fn since(self, earlier: Self) -> Self {
        self.combined(earlier, u64::saturating_sub)
    }

    fn combined(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        let [a, b] = [self, other].map(|Self { to_device, to_host }| {
            [to_device, to_host].map(|Copied { fields, streamed, halos, scalars }| [fields, streamed, halos, scalars])
        });
        Self::from_table(
            [0, 1].map(|direction| [0, 1, 2, 3].map(|kind| combine(a[direction][kind], b[direction][kind]))),
        )
    }

    fn from_table(table: [[u64; 4]; 2]) -> Self {
        let [to_device, to_host] =
            table.map(|[fields, streamed, halos, scalars]| Copied { fields, streamed, halos, scalars });
        Self { to_device, to_host }
    }
}

impl Sum for Transfers {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| sum.combined(one, u64::saturating_add))
    }
}
