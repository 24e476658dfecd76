//! A copy of a kernel with its type erased, so that the code that launches it is built once.

use std::any::TypeId;
use std::ffi::c_void;
use std::marker::PhantomData;

use super::access::Access;
use super::program::Program;
use crate::launch::Kernel;
use crate::tape::operation::Operation;

/// A kernel's type and variant.
pub type Key = (TypeId, usize);

pub struct Arguments<'a> {
    pub key: Key,
    /// Records the kernel.
    pub program: &'a dyn Fn() -> Program,
    start: *mut usize,
    words: usize,
    kernel: PhantomData<&'a mut ()>,
}

impl<'a> Arguments<'a> {
    pub fn new<Body: Kernel>(kernel: &'a mut Body, program: &'a dyn Fn() -> Program) -> Self {
        let (key, words) = ((TypeId::of::<Body>(), kernel.variant()), size_of::<Body>() / size_of::<usize>());
        Self { key, program, start: std::ptr::from_mut(kernel).cast(), words, kernel: PhantomData }
    }

    /// Those of a tape, whose `program` uses no others.
    pub fn of_words(key: Key, words: &'a mut [usize], program: &'a dyn Fn() -> Program) -> Self {
        Self { key, program, start: words.as_mut_ptr(), words: words.len(), kernel: PhantomData }
    }

    /// The kernel's tapes, and the words that they use. The others are zero.
    pub fn record(&self) -> (Vec<Vec<Operation>>, Vec<usize>) {
        let (tapes, mut words) = ((self.program)().tapes, vec![0; self.words]);
        for word in tapes.iter().flatten().flat_map(Operation::words) {
            assert!(word < self.words);
            // SAFETY: the recorder has found eight bytes of a number at this place of this kernel.
            words[word] = unsafe { self.start.add(word).read() };
        }
        (tapes, words)
    }

    /// The kernel's struct, which is the first launch parameter.
    pub fn pointer(&self) -> *mut c_void {
        self.start.cast()
    }

    /// The address, stride and capacity of a field that this kernel's recording has shown.
    pub fn field(&self, access: &Access) -> [usize; 3] {
        assert!(access.words.iter().all(|&word| word < self.words));
        // SAFETY: the recorder has found a `usize` at each of these places of this type and variant.
        access.words.map(|word| unsafe { self.start.add(word).read() })
    }

    /// Has the kernel look for such a field elsewhere.
    pub fn redirect(&mut self, access: &Access, address: usize) {
        assert!(access.words[0] < self.words);
        // SAFETY: as for `field`; and the kernel is borrowed mutably.
        unsafe { self.start.add(access.words[0]).write(address) }
    }
}
