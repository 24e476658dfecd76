//! Recording the functions that the skeleton of each launch shape calls.

use std::fmt::Display;

use super::program::{Functions, Heading, Program, Shape};
use crate::launch::{
    CellKernel, FaceKernel, Factors, Float, LineKernel, ListKernel, OffDiagonal, Pass, Reduction, RowKernel, Site,
};
use crate::tape::operation::Expression::{Integer, Parameter, ParameterEntry};
use crate::tape::operation::Operation;
use crate::tape::{self, Index, Recorder, Symbol};

const CELL_ITEM: &str =
    "void item(const Args& args, unsigned cell, unsigned at, unsigned stride_j, unsigned stride_k, real* values)";

const LIST_ITEM: &str = "void item(const Args& args, unsigned index, real* values)";

pub fn cells<Kernel: CellKernel<K>, const K: usize>(kernel: &Kernel) -> Program {
    let item = function(kernel, false, CELL_ITEM, |recorder| set("values", &kernel.run(recorder, site())));
    map(heading::<Kernel, Kernel::Precision>(), true, K, Kernel::REDUCTION, item)
}

pub fn faces<Kernel: FaceKernel<D, N>, const D: usize, const N: usize>(kernel: &Kernel) -> Program {
    let mut functions = function(kernel, false, CELL_ITEM, |recorder| {
        kernel.cell(recorder, site(), std::array::from_fn(|v| tape::real(ParameterEntry("values", v))));
    });
    for axis in 0..D {
        let signature = format!("void face_{axis}(const Args& args, unsigned at, unsigned stride, real* terms)");
        functions += function(kernel, false, signature, |recorder| {
            set(
                "terms",
                kernel
                    .face(recorder, axis, tape::index(Parameter("at")), tape::index(Parameter("stride")))
                    .as_flattened(),
            );
        });
    }
    let definitions = [("DIMENSIONS", D), ("UNKNOWNS", N)];
    Program::new(heading::<Kernel, Kernel::Precision>(), Shape::Faces, &definitions, functions)
}

pub fn list<Kernel: ListKernel<K>, const K: usize>(kernel: &Kernel) -> Program {
    let item = function(kernel, false, LIST_ITEM, |recorder| {
        set("values", &kernel.run(recorder, tape::index(Parameter("index"))));
    });
    map(heading::<Kernel, f64>(), false, K, Reduction::Sum, item)
}

/// Of a tape with so many launch arguments: over a list with so many totals, or else over cells.
pub fn tape(tape: &[Operation], words: usize, is_single: bool, totals: Option<usize>) -> Program {
    let heading = Heading { name: "Derivative", real: if is_single { f32::C_NAME } else { f64::C_NAME }, words };
    let item = Functions::of(&if totals.is_some() { LIST_ITEM } else { CELL_ITEM }, tape.to_vec());
    map(heading, totals.is_none(), totals.unwrap_or(0), Reduction::Sum, item)
}

pub fn rows<Kernel: RowKernel>(kernel: &Kernel) -> Program {
    let item = function(kernel, true, "void item(const Args& args, unsigned index, bool live)", |recorder| {
        kernel.run(recorder, tape::index(Parameter("index")));
    });
    Program::new(heading::<Kernel, f32>(), Shape::Rows, &[], item)
}

pub fn lines<Kernel: LineKernel<N>, const N: usize>(kernel: &Kernel) -> Program {
    let of_slot = |name: &str, value: &dyn Fn(Recorder, Index) -> Symbol| {
        function(kernel, true, format_args!("real {name}(const Args& args, unsigned slot)"), |recorder| {
            tape::push(Operation::Return(value(recorder, tape::index(Parameter("slot")))));
        })
    };
    let mut functions = of_slot("source", &|recorder, slot| kernel.source(recorder, slot));
    functions += of_slot("current", &|recorder, slot| kernel.current(recorder, slot));
    for (pass, name) in [(Pass::Forward, "forward"), (Pass::Backward, "backward")] {
        functions += of_slot(&format!("start_{name}"), &|recorder, slot| kernel.start(recorder, pass, slot));
        functions += function(
            kernel,
            true,
            format_args!("void fetch_{name}(const Args& args, unsigned slot, real* held)"),
            |recorder| {
                let Factors { link, inverse } = kernel.fetch(recorder, pass, tape::index(Parameter("slot")));
                set("held", &[&link.columns[..], &inverse, &[link.scale]].concat());
            },
        );
        let step = format!("real step_{name}(const Args& args, const real* held, real input, real carried)");
        functions += function(kernel, true, step, |recorder| {
            let held = |n: usize| tape::real(ParameterEntry("held", n));
            let link = OffDiagonal { columns: std::array::from_fn(held), scale: held(2 * N) };
            let factors = Factors { link, inverse: std::array::from_fn(|column| held(N + column)) };
            let value =
                kernel.step(recorder, pass, &factors, tape::real(Parameter("input")), tape::real(Parameter("carried")));
            tape::push(Operation::Return(value));
        });
    }
    functions += function(
        kernel,
        true,
        "void finish(const Args& args, unsigned slot, bool live, real current, real result)",
        |recorder| {
            kernel.finish(
                recorder,
                tape::index(Parameter("slot")),
                tape::real(Parameter("current")),
                tape::real(Parameter("result")),
            );
        },
    );
    Program::new(heading::<Kernel, f32>(), Shape::Lines, &[("HELD", 2 * N + 1)], functions)
}

#[inline(never)]
fn site() -> Site<Index> {
    Site {
        cell: tape::index(Parameter("cell")),
        at: tape::index(Parameter("at")),
        strides: [Integer(1), Parameter("stride_j"), Parameter("stride_k")].map(tape::index),
    }
}

#[inline(never)]
fn set(array: &'static str, values: &[Symbol]) {
    for (entry, &value) in values.iter().enumerate() {
        tape::push(Operation::Output { array, entry, value });
    }
}

fn function<Kernel>(kernel: &Kernel, grouped: bool, signature: impl Display, body: impl Fn(Recorder)) -> Functions {
    Functions::record(&signature, &|| body(Recorder::new(kernel, grouped)))
}

fn heading<Kernel, Precision: Float>() -> Heading {
    const { assert!(size_of::<Kernel>().is_multiple_of(8)) };
    Heading { name: std::any::type_name::<Kernel>(), real: Precision::C_NAME, words: size_of::<Kernel>() / 8 }
}

#[inline(never)]
fn map(heading: Heading, cells: bool, totals: usize, reduction: Reduction, item: Functions) -> Program {
    let definitions = [("CELLS", cells.into()), ("TOTALS", totals), ("LARGEST", (reduction == Reduction::Max).into())];
    Program::new(heading, if totals > 0 { Shape::Reduction } else { Shape::Map }, &definitions, item)
}
