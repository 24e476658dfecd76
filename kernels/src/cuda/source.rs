//! A kernel's CUDA source: its recorded functions, inside the skeleton of its launch shape.

use std::fmt::Display;

use super::recorder::Recorder;
use super::tape::{Index, Symbol, Tape};
use crate::launch::{CellKernel, FaceKernel, Factors, LineKernel, Link, ListKernel, Pass, Reduction, RowKernel, Site};
use crate::memory::Float;

const COMMON: &str = include_str!("../../cuda/common.cu");
const MAP: &str = include_str!("../../cuda/map.cu");
const ROWS: &str = include_str!("../../cuda/rows.cu");
const LINES: &str = include_str!("../../cuda/lines.cu");

const CELL_ITEM: &str =
    "void item(const Args& args, unsigned cell, unsigned at, unsigned stride_j, unsigned stride_k, real* totals)";

pub fn cells<Kernel: CellKernel<K>, const K: usize>(kernel: &Kernel) -> String {
    let item = function(kernel, false, CELL_ITEM, |recorder| {
        set(recorder.tape, "totals", kernel.run(recorder, site(recorder.tape)))
    });
    map::<Kernel, Kernel::Precision>(true, K, Kernel::REDUCTION, &item)
}

/// A thread computes all the faces of its cell.
pub fn faces<Kernel: FaceKernel<D, N>, const D: usize, const N: usize>(kernel: &Kernel) -> String {
    let item = function(kernel, false, CELL_ITEM, |recorder| {
        let site = site(recorder.tape);
        let terms = (0..2 * D).map(|side| {
            let (axis, high) = (side / 2, side % 2);
            let stride = site.strides[axis];
            kernel.face(recorder, axis, site.at + stride * high, stride)[1 - high]
        });
        let terms: Vec<_> = terms.collect();
        let sum = terms
            .into_iter()
            .reduce(|sum, terms| std::array::from_fn(|v| sum[v] + terms[v]))
            .expect("a cell has faces");
        kernel.cell(recorder, site, sum);
    });
    map::<Kernel, Kernel::Precision>(true, 0, Reduction::Sum, &item)
}

pub fn list<Kernel: ListKernel<K>, const K: usize>(kernel: &Kernel) -> String {
    let item = function(kernel, false, "void item(const Args& args, unsigned index, real* totals)", |recorder| {
        set(recorder.tape, "totals", kernel.run(recorder, recorder.tape.index("index")));
    });
    map::<Kernel, f64>(false, K, Reduction::Sum, &item)
}

pub fn rows<Kernel: RowKernel>(kernel: &Kernel) -> String {
    let item = function(kernel, true, "void item(const Args& args, unsigned index, bool live)", |recorder| {
        kernel.run(recorder, recorder.tape.index("index"));
    });
    program::<Kernel, f32>("", &item, ROWS)
}

pub fn lines<Kernel: LineKernel<N>, const N: usize>(kernel: &Kernel) -> String {
    let of_slot = |name: &str, value: &dyn for<'t> Fn(Recorder<'t>, Index<'t>) -> Symbol<'t>| {
        function(kernel, true, format_args!("real {name}(const Args& args, unsigned slot)"), |recorder| {
            recorder.tape.statement(format_args!("return {};", value(recorder, recorder.tape.index("slot"))));
        })
    };
    let mut functions = of_slot("source", &|recorder, slot| kernel.source(recorder, slot));
    functions += &of_slot("current", &|recorder, slot| kernel.current(recorder, slot));
    for (pass, name) in [(Pass::Forward, "forward"), (Pass::Backward, "backward")] {
        functions += &of_slot(&format!("start_{name}"), &|recorder, slot| kernel.start(recorder, pass, slot));
        functions += &function(
            kernel,
            true,
            format_args!("void fetch_{name}(const Args& args, unsigned slot, real* held)"),
            |recorder| {
                let Factors { link, inverse } = kernel.fetch(recorder, pass, recorder.tape.index("slot"));
                set(recorder.tape, "held", link.columns.into_iter().chain(inverse).chain([link.scale]));
            },
        );
        let step = format!("real step_{name}(const Args& args, const real* held, real input, real carried)");
        functions += &function(kernel, true, step, |recorder| {
            let tape = recorder.tape;
            let held = |n: usize| tape.real(format_args!("held[{n}]"));
            let link = Link { columns: std::array::from_fn(held), scale: held(2 * N) };
            let factors = Factors { link, inverse: std::array::from_fn(|column| held(N + column)) };
            let value = kernel.step(recorder, pass, &factors, tape.real("input"), tape.real("carried"));
            tape.statement(format_args!("return {value};"));
        });
    }
    functions += &function(
        kernel,
        true,
        "void finish(const Args& args, unsigned slot, bool live, real current, real result)",
        |recorder| {
            let tape = recorder.tape;
            kernel.finish(recorder, tape.index("slot"), tape.real("current"), tape.real("result"));
        },
    );
    program::<Kernel, f32>(&format!("#define HELD {}\n", 2 * N + 1), &functions, LINES)
}

fn site(tape: &Tape) -> Site<Index<'_>> {
    Site {
        cell: tape.index("cell"),
        at: tape.index("at"),
        strides: ["1", "stride_j", "stride_k"].map(|stride| tape.index(stride)),
    }
}

fn set<'t>(tape: &Tape, array: &str, values: impl IntoIterator<Item = Symbol<'t>>) {
    for (n, value) in values.into_iter().enumerate() {
        tape.statement(format_args!("{array}[{n}] = {value};"));
    }
}

fn function<Kernel>(kernel: &Kernel, grouped: bool, signature: impl Display, body: impl FnOnce(Recorder)) -> String {
    let tape = Tape::default();
    body(Recorder::new(&tape, kernel, grouped));
    format!("INLINE {signature} {{\n{}}}\n\n", tape.into_text())
}

fn map<Kernel, Precision: Float>(cells: bool, totals: usize, reduction: Reduction, item: &str) -> String {
    let (cells, largest) = (u8::from(cells), u8::from(reduction == Reduction::Max));
    program::<Kernel, Precision>(
        &format!("#define CELLS {cells}\n#define TOTALS {totals}\n#define LARGEST {largest}\n"),
        item,
        MAP,
    )
}

fn program<Kernel, Precision: Float>(definitions: &str, functions: &str, skeleton: &str) -> String {
    const { assert!(size_of::<Kernel>().is_multiple_of(8)) };
    let (name, real, words) = (std::any::type_name::<Kernel>(), Precision::C_NAME, size_of::<Kernel>() / 8);
    let names = ["run", "prepare"].map(|entry| format!("#define {entry} {}\n", entry_name::<Kernel>(entry))).concat();
    format!(
        "// {name}\ntypedef {real} real;\n#define WORDS {words}\n{definitions}{names}\n{COMMON}\n{functions}{skeleton}"
    )
}

/// A skeleton's entry point carries its kernel's name, for profilers.
pub fn entry_name<Kernel>(entry: &str) -> String {
    let path = std::any::type_name::<Kernel>().split('<').next();
    format!("{entry}_{}", path.and_then(|path| path.rsplit("::").next()).unwrap_or_default())
}
