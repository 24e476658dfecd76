//! Running a tape. Each instruction is carried out for a batch of items, which share the cost of choosing it.

use std::marker::PhantomData;

use super::bytecode::{Bytecode, Instruction, Opcode};
use super::memory::{read, write};
use crate::launch::{Context, Field, Scalar};
use crate::real::{Real, each, unroll};
use crate::tape::operation::{Element, Storage};

/// The items of a batch. Fewer leave choosing the greater cost, and more overflow the caches.
const K: usize = 8;

pub struct Interpreter<'a, C: Context> {
    code: &'a Bytecode,
    /// The launch arguments.
    words: &'a [usize],
    reals: Vec<[C::Real; K]>,
    indices: Vec<[usize; K]>,
    pub totals: Vec<C::Real>,
    /// The items that wait for their batch to fill.
    contexts: [C; K],
    waiting: usize,
    has_run: bool,
}

/// Evaluates an expression with `$field` as the field of an element, whichever precision that has.
macro_rules! with_field {
    ($words:expr, $element:expr, $field:ident => $body:expr) => {
        if $element.storage == Storage::F64 {
            let $field = &field::<f64>($words, $element);
            $body
        } else {
            let $field = &field::<f32>($words, $element);
            $body
        }
    };
}

impl<'a, C: Context<Index = usize>> Interpreter<'a, C> {
    #[inline(always)]
    pub fn new(context: C, code: &'a Bytecode, words: &'a [usize], totals: usize) -> Self {
        let zero = context.scalar(&Scalar(0.0));
        let (reals, indices, totals) = (vec![[zero; K]; code.reals], vec![[0; K]; code.indices], vec![zero; totals]);
        Self { code, words, reals, indices, totals, contexts: [context; K], waiting: 0, has_run: false }
    }

    /// Adds an item, by its cell, its place and its two strides. Says whether the batch is full, and must be run.
    #[inline(always)]
    pub fn add(&mut self, context: C, site: [usize; 4]) -> bool {
        // The rest of a short batch repeats its first item, and stores nothing.
        for item in self.waiting..if self.waiting == 0 { K } else { self.waiting + 1 } {
            self.contexts[item] = context;
            unroll!(4, |register| self.indices[register][item] = site[register]);
        }
        self.waiting += 1;
        self.waiting == K
    }

    /// Runs the items that wait, of which there is at least one.
    #[inline(always)]
    pub fn run(&mut self) {
        let Self { code, words, contexts, waiting, has_run, .. } = *self;
        let (reals, indices, totals) = (&mut self.reals[..], &mut self.indices[..], &mut self.totals[..]);
        // About where the next batch will be.
        let ahead = indices[1][K - 1].wrapping_sub(indices[1][0]) % 256;
        let stages = [if has_run { &[][..] } else { &code.prologue }, &code.body];
        (self.waiting, self.has_run) = (0, true);
        for instructions in stages {
            for &Instruction { opcode, result, operands } in instructions {
                let (result, [a, b, c, d]) = (usize::from(result), operands.map(usize::from));
                macro_rules! set {
                    ($registers:ident, |$k:pat_param| $value:expr) => {{
                        let values = each!(|$k| $value);
                        $registers[result] = values;
                    }};
                }
                macro_rules! write_each {
                    ($($sign:tt)?) => {{
                        let element = &code.elements[c];
                        with_field!(words, element, field => {
                            unroll!(K, |k| if k < waiting {
                                let (context, at) = (contexts[k], indices[b][k]);
                                context.look_ahead(field, element.component, at + ahead);
                                let value = $(context.reload(field, element.component, at) $sign)? reals[a][k];
                                context.store(field, element.component, at, value);
                            });
                        })
                    }};
                }
                match opcode {
                    Opcode::Constant => set!(reals, |k| contexts[k].scalar(&Scalar(f64::from_bits(code.constants[a])))),
                    Opcode::Scalar => set!(reals, |k| contexts[k].scalar(&Scalar(f64::from_bits(words[a] as u64)))),
                    Opcode::Integer => set!(indices, |_| code.constants[a] as usize),
                    Opcode::Count => set!(indices, |_| words[a]),
                    Opcode::IndexSum => set!(indices, |k| indices[a][k].wrapping_add(indices[b][k])),
                    Opcode::IndexDifference => set!(indices, |k| indices[a][k].wrapping_sub(indices[b][k])),
                    Opcode::IndexProduct => set!(indices, |k| indices[a][k].wrapping_mul(indices[b][k])),
                    Opcode::Lookup => {
                        let (element, table) = (&code.elements[b], field::<u32>(words, &code.elements[b]));
                        set!(indices, |k| read::<u32, u32>(&table, element.component, indices[a][k]) as usize);
                    }
                    Opcode::StoreIndex => {
                        let (element, table) = (&code.elements[c], field::<u32>(words, &code.elements[c]));
                        (0..waiting)
                            .for_each(|k| write(&table, element.component, indices[b][k], indices[a][k] as u32));
                    }
                    Opcode::Load => {
                        let element = &code.elements[b];
                        with_field!(words, element, field => {
                            unroll!(K, |k| contexts[k].look_ahead(field, element.component, indices[a][k] + ahead));
                            set!(reals, |k| contexts[k].load(field, element.component, indices[a][k]));
                        });
                    }
                    Opcode::Reload => {
                        let element = &code.elements[b];
                        with_field!(words, element, field => {
                            set!(reals, |k| contexts[k].reload(field, element.component, indices[a][k]));
                        });
                    }
                    Opcode::Difference => {
                        let (element, field) = (&code.elements[c], field::<f64>(words, &code.elements[c]));
                        set!(reals, |k| contexts[k].difference(
                            &field,
                            element.component,
                            [indices[b][k], indices[a][k]]
                        ));
                    }
                    Opcode::Store => write_each!(),
                    Opcode::AddTo => write_each!(+),
                    Opcode::SubtractFrom => write_each!(-),
                    Opcode::Output => {
                        for &value in &reals[a][..waiting] {
                            totals[b] = totals[b] + value;
                        }
                    }
                    Opcode::Negate => set!(reals, |k| -reals[a][k]),
                    Opcode::Abs => set!(reals, |k| reals[a][k].abs()),
                    Opcode::Sqrt => set!(reals, |k| reals[a][k].sqrt()),
                    Opcode::Reciprocal => set!(reals, |k| reals[a][k].recip()),
                    Opcode::ReciprocalSqrt => set!(reals, |k| reals[a][k].sqrt().recip()),
                    Opcode::Sum => set!(reals, |k| reals[a][k] + reals[b][k]),
                    Opcode::Subtract => set!(reals, |k| reals[a][k] - reals[b][k]),
                    Opcode::Product => set!(reals, |k| reals[a][k] * reals[b][k]),
                    Opcode::Power => set!(reals, |k| reals[a][k].pow(reals[b][k])),
                    Opcode::MulAdd => set!(reals, |k| reals[a][k].mul_add(reals[b][k], reals[c][k])),
                    Opcode::MulSubtract => set!(reals, |k| reals[a][k].mul_add(reals[b][k], -reals[c][k])),
                    Opcode::Select => {
                        set!(reals, |k| Real::select(reals[a][k].less(reals[b][k]), reals[c][k], reals[d][k]));
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn field<T>(words: &[usize], element: &Element) -> Field<T> {
    let [address, stride, capacity] = element.words;
    Field { address: words[address], stride: words[stride], capacity: words[capacity], element: PhantomData }
}
