//! A list of indices for each item of a launch.

use crate::device::Device;
use crate::error::Result;
use crate::launch::{Field, RowContext};
use crate::memory::Buffer;

pub struct ListsBuffer {
    starts: Buffer<u32>,
    members: Buffer<u32>,
}

impl ListsBuffer {
    /// Puts each index `n` in the list of item `owners[n]`, or in none if that is past the last item.
    pub fn grouped(device: &Device, items: usize, owners: &[u32]) -> Result<Self> {
        let mut starts = vec![0; items + 1];
        let owned = || (0..).zip(owners).filter(|&(_, &owner)| (owner as usize) < items);
        owned().for_each(|(_, &owner)| starts[owner as usize + 1] += 1);
        for item in 0..items {
            starts[item + 1] += starts[item];
        }
        let (mut next, mut members) = (starts.clone(), vec![0; starts[items] as usize]);
        for (index, &owner) in owned() {
            members[next[owner as usize] as usize] = index;
            next[owner as usize] += 1;
        }
        Ok(Self { starts: Buffer::from_slice(device, 1, &starts)?, members: Buffer::from_slice(device, 1, &members)? })
    }

    pub fn lists(&self) -> Lists {
        Lists { starts: self.starts.field(), members: self.members.field() }
    }
}

/// A kernel's handle on a [`ListsBuffer`].
#[derive(Clone, Copy)]
pub struct Lists {
    pub starts: Field<u32>,
    pub members: Field<u32>,
}

impl Lists {
    /// Accumulates over an item's members, starting from `total`.
    #[inline(always)]
    pub fn fold<C: RowContext, const K: usize>(
        &self,
        context: C,
        item: C::Index,
        mut total: [C::Real; K],
        add: impl Fn(C::Index, &mut [C::Real; K]),
    ) -> [C::Real; K] {
        let (from, to) = (context.lookup(&self.starts, 0, item), context.lookup(&self.starts, 0, item + 1));
        context.repeat(
            from,
            to,
            &mut total,
            #[inline(always)]
            |n, total| add(context.lookup(&self.members, 0, n), total),
        );
        total
    }
}
