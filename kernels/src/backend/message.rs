//! The memory of a message between two ranks.
#![allow(unsafe_code)]

use std::marker::PhantomData;

/// What goes to one rank, and room for what comes from it.
pub struct Message<'a> {
    pub rank: usize,
    outgoing: (usize, usize),
    incoming: (usize, usize),
    is_on_host: bool,
    memory: PhantomData<&'a mut [u8]>,
}

impl<'a> Message<'a> {
    pub(crate) fn of_slices(rank: usize, outgoing: &'a [u8], incoming: &'a mut [u8]) -> Self {
        let outgoing = (outgoing.as_ptr().expose_provenance(), outgoing.len());
        Self::of_spans(rank, [outgoing, (incoming.as_mut_ptr().expose_provenance(), incoming.len())], true)
    }

    /// The caller owns both spans for `'a`.
    pub(crate) fn of_spans(rank: usize, [outgoing, incoming]: [(usize, usize); 2], is_on_host: bool) -> Self {
        Self { rank, outgoing, incoming, is_on_host, memory: PhantomData }
    }

    /// A copy of the bytes to send, for a transport that works on the host.
    pub fn read(&self) -> Vec<u8> {
        assert!(self.is_on_host);
        let (address, length) = self.outgoing;
        // SAFETY: the message borrows the span, which is the host's.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), length) }.to_vec()
    }

    /// Delivers the bytes that have come, likewise.
    pub fn write(&self, bytes: &[u8]) {
        assert!(self.is_on_host && bytes.len() == self.incoming.1);
        // SAFETY: as for `read`; the lengths agree, and nothing else uses the span meanwhile.
        unsafe { std::ptr::with_exposed_provenance_mut::<u8>(self.incoming.0).copy_from(bytes.as_ptr(), bytes.len()) }
    }

    /// The address and length of the bytes to send. They are on the GPU only if the transport takes device pointers.
    pub fn outgoing(&self) -> (usize, usize) {
        self.outgoing
    }

    /// The same for the bytes to receive, which nothing else uses until the message has arrived.
    pub fn incoming(&self) -> (usize, usize) {
        self.incoming
    }
}
