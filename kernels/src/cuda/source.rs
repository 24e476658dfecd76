//! A kernel's CUDA source: its recorded functions, inside the skeleton of its launch shape.

use std::fmt::Display;

use super::recorder::Recorder;
use super::tape::{self, Index, Symbol};
use crate::launch::{CellKernel, FaceKernel, Factors, LineKernel, Link, ListKernel, Pass, Reduction, RowKernel, Site};
use crate::memory::Float;

const COMMON: &str = include_str!("../../cuda/common.cu");
const MAP: &str = include_str!("../../cuda/map.cu");
const ROWS: &str = include_str!("../../cuda/rows.cu");
const LINES: &str = include_str!("../../cuda/lines.cu");

const CELL_ITEM: &str =
    "void item(const Args& args, unsigned cell, unsigned at, unsigned stride_j, unsigned stride_k, real* totals)";

pub fn cells<Kernel: CellKernel<K>, const K: usize>(kernel: &Kernel) -> String {
    let item = function(kernel, false, CELL_ITEM, |recorder| set("totals", &kernel.run(recorder, site())));
    map(heading::<Kernel, Kernel::Precision>(), true, K, Kernel::REDUCTION, &item)
}

/// A thread computes all the faces of its cell.
pub fn faces<Kernel: FaceKernel<D, N>, const D: usize, const N: usize>(kernel: &Kernel) -> String {
    let item = function(kernel, false, CELL_ITEM, |recorder| {
        let site = site();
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
    map(heading::<Kernel, Kernel::Precision>(), true, 0, Reduction::Sum, &item)
}

pub fn list<Kernel: ListKernel<K>, const K: usize>(kernel: &Kernel) -> String {
    let item = function(kernel, false, "void item(const Args& args, unsigned index, real* totals)", |recorder| {
        set("totals", &kernel.run(recorder, tape::index("index")));
    });
    map(heading::<Kernel, f64>(), false, K, Reduction::Sum, &item)
}

pub fn rows<Kernel: RowKernel>(kernel: &Kernel) -> String {
    let item = function(kernel, true, "void item(const Args& args, unsigned index, bool live)", |recorder| {
        kernel.run(recorder, tape::index("index"));
    });
    program(heading::<Kernel, f32>(), "", &item, ROWS)
}

pub fn lines<Kernel: LineKernel<N>, const N: usize>(kernel: &Kernel) -> String {
    let of_slot = |name: &str, value: &dyn Fn(Recorder, Index) -> Symbol| {
        function(kernel, true, format_args!("real {name}(const Args& args, unsigned slot)"), |recorder| {
            tape::statement(format_args!("return {};", value(recorder, tape::index("slot"))));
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
                let Factors { link, inverse } = kernel.fetch(recorder, pass, tape::index("slot"));
                set("held", &[&link.columns[..], &inverse, &[link.scale]].concat());
            },
        );
        let step = format!("real step_{name}(const Args& args, const real* held, real input, real carried)");
        functions += &function(kernel, true, step, |recorder| {
            let held = |n: usize| tape::real(format_args!("held[{n}]"));
            let link = Link { columns: std::array::from_fn(held), scale: held(2 * N) };
            let factors = Factors { link, inverse: std::array::from_fn(|column| held(N + column)) };
            let value = kernel.step(recorder, pass, &factors, tape::real("input"), tape::real("carried"));
            tape::statement(format_args!("return {value};"));
        });
    }
    functions += &function(
        kernel,
        true,
        "void finish(const Args& args, unsigned slot, bool live, real current, real result)",
        |recorder| {
            kernel.finish(recorder, tape::index("slot"), tape::real("current"), tape::real("result"));
        },
    );
    program(heading::<Kernel, f32>(), &format!("#define HELD {}\n", 2 * N + 1), &functions, LINES)
}

#[inline(never)]
fn site() -> Site<Index> {
    Site { cell: tape::index("cell"), at: tape::index("at"), strides: ["1", "stride_j", "stride_k"].map(tape::index) }
}

#[inline(never)]
fn set(array: &str, values: &[Symbol]) {
    for (n, value) in values.iter().enumerate() {
        tape::statement(format_args!("{array}[{n}] = {value};"));
    }
}

fn function<Kernel>(kernel: &Kernel, grouped: bool, signature: impl Display, body: impl Fn(Recorder)) -> String {
    define(&signature, &|| body(Recorder::new(kernel, grouped)))
}

#[inline(never)]
fn define(signature: &dyn Display, body: &dyn Fn()) -> String {
    format!("INLINE {signature} {{\n{}}}\n\n", tape::record(body))
}

/// What a program needs to know of a kernel's type. The rest is the same code for all kernels, and so is built once.
#[derive(Clone, Copy)]
struct Heading {
    name: &'static str,
    real: &'static str,
    words: usize,
}

fn heading<Kernel, Precision: Float>() -> Heading {
    const { assert!(size_of::<Kernel>().is_multiple_of(8)) };
    Heading { name: std::any::type_name::<Kernel>(), real: Precision::C_NAME, words: size_of::<Kernel>() / 8 }
}

#[inline(never)]
fn map(heading: Heading, cells: bool, totals: usize, reduction: Reduction, item: &str) -> String {
    let (cells, largest) = (u8::from(cells), u8::from(reduction == Reduction::Max));
    program(heading, &format!("#define CELLS {cells}\n#define TOTALS {totals}\n#define LARGEST {largest}\n"), item, MAP)
}

#[inline(never)]
fn program(Heading { name, real, words }: Heading, definitions: &str, functions: &str, skeleton: &str) -> String {
    let names = ["run", "prepare"].map(|entry| format!("#define {entry} {}\n", entry_name(name, entry))).concat();
    format!(
        "// {name}\ntypedef {real} real;\n#define WORDS {words}\n{definitions}{names}\n{COMMON}\n{functions}{skeleton}"
    )
}

/// A skeleton's entry point carries the name of its kernel's type, for profilers.
pub fn entry_name(kernel: &str, entry: &str) -> String {
    format!("{entry}_{}", kernel.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or_default())
}
