//! Launches over lists, one item at a time.

use std::ops::Range;

use super::bytecode::Bytecode;
use super::interpreter::Interpreter;
use super::memory::{read, write};
use crate::launch::{Context, Count, Field, Float, ListKernel, Scalar, TableContext};

pub fn map<const K: usize>(items: Range<usize>, kernel: &impl ListKernel<K>) -> [f64; K] {
    // A private copy, which the kernel's stores cannot alias.
    let kernel = *kernel;
    let mut sums = [0.0; K];
    for item in items {
        for (sum, value) in sums.iter_mut().zip(kernel.run(Item, item)) {
            *sum += value;
        }
    }
    sums
}

pub fn interpret(items: Range<usize>, code: &Bytecode, words: &[usize], totals: usize) -> Vec<f64> {
    let mut interpreter = Interpreter::new(Item, code, words, totals);
    for item in items.clone() {
        if interpreter.add(Item, [item; 4]) || item + 1 == items.end {
            interpreter.run();
        }
    }
    interpreter.totals
}

#[derive(Clone, Copy)]
struct Item;

impl Context for Item {
    type Real = f64;
    type Index = usize;

    #[inline(always)]
    fn scalar(self, scalar: &Scalar) -> f64 {
        scalar.0
    }

    #[inline(always)]
    fn count(self, count: &Count) -> usize {
        count.0
    }

    #[inline(always)]
    fn load<T: Float>(self, field: &Field<T>, component: usize, at: usize) -> f64 {
        read::<T, T>(field, component, at).to_f64()
    }

    #[inline(always)]
    fn store<T: Float>(self, field: &Field<T>, component: usize, at: usize, value: f64) {
        write(field, component, at, T::from_f64(value));
    }
}

impl TableContext for Item {
    #[inline(always)]
    fn lookup(self, table: &Field<u32>, component: usize, at: usize) -> usize {
        read::<u32, u32>(table, component, at) as usize
    }
}
