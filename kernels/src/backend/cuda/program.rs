//! A kernel's CUDA source: its recorded functions, inside the skeleton of its launch shape.

use std::fmt::Display;
use std::ops::AddAssign;

use super::access::{Access, Reuse, Touch, Use};
use super::print;
use crate::launch::Float;
use crate::tape;
use crate::tape::operation::Operation;

const COMMON: [&str; 3] = [
    include_str!("../../../cuda/common.cu"),
    include_str!("../../../cuda/loads.cu"),
    include_str!("../../../cuda/placement.cu"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Map,
    /// A map with totals.
    Reduction,
    Faces,
    Rows,
    Lines,
}

/// What a program needs to know of a kernel's type. The rest is the same code for all kernels, and so is built once.
#[derive(Clone, Copy)]
pub struct Heading {
    pub name: &'static str,
    pub real: &'static str,
    pub words: usize,
}

/// Device functions, and their tapes.
pub struct Functions {
    text: String,
    tapes: Vec<Vec<Operation>>,
}

impl Functions {
    #[inline(never)]
    pub fn record(signature: &dyn Display, body: &dyn Fn()) -> Self {
        Self::of(signature, tape::record(body))
    }

    pub fn of(signature: &dyn Display, tape: Vec<Operation>) -> Self {
        Self { text: print::function(signature, &tape), tapes: vec![tape] }
    }
}

impl AddAssign for Functions {
    fn add_assign(&mut self, other: Self) {
        self.text += &other.text;
        self.tapes.extend(other.tapes);
    }
}

pub struct Program {
    pub name: &'static str,
    pub shape: Shape,
    pub accesses: Vec<Access>,
    /// Of its recorded functions.
    pub statements: usize,
    pub loads: usize,
    pub is_single: bool,
    /// Whether it sweeps over faces in 3-D.
    pub marches: bool,
    /// All but the definitions of a tuning.
    pub text: String,
    pub tapes: Vec<Vec<Operation>>,
}

impl Program {
    #[inline(never)]
    pub fn new(heading: Heading, shape: Shape, definitions: &[(&str, usize)], functions: Functions) -> Self {
        let touches = Vec::from_iter(functions.tapes.iter().flatten().flat_map(Touch::of));
        let (Heading { name, real, words }, accesses) = (heading, Access::of_each_field(&touches));
        let (statements, loads) =
            (functions.text.lines().count(), touches.iter().filter(|touch| touch.kind == Use::Load).count());
        let (is_single, marches) = (real == f32::C_NAME, definitions.contains(&("DIMENSIONS", 3)));
        let mut program = Self {
            name,
            shape,
            accesses,
            statements,
            loads,
            is_single,
            marches,
            text: String::new(),
            tapes: functions.tapes,
        };
        let mut text = format!("typedef {real} real;\n#define WORDS {words}\n");
        text.extend(definitions.iter().map(|(name, value)| format!("#define {name} {value}\n")));
        text.extend(["run", "prepare"].map(|entry| format!("#define {entry} {}\n", program.entry(entry))));
        text.extend(program.accesses.iter().map(|access| {
            let reuse = match access.reuse {
                Reuse::Streamed => "STREAMED",
                Reuse::Partly => "PARTLY_REUSED",
                Reuse::Reused => "REUSED",
            };
            format!("#define REUSE_{} {reuse}\n", access.words[0])
        }));
        let skeleton = match shape {
            Shape::Map | Shape::Reduction => include_str!("../../../cuda/map.cu"),
            Shape::Faces => include_str!("../../../cuda/faces.cu"),
            Shape::Rows => include_str!("../../../cuda/rows.cu"),
            Shape::Lines => include_str!("../../../cuda/lines.cu"),
        };
        program.text = [&text, &COMMON.join("\n"), &functions.text, skeleton].join("\n");
        program
    }

    /// The kernel's type, without its module or parameters.
    pub fn short_name(&self) -> &'static str {
        self.name.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or_default()
    }

    /// A skeleton's entry point carries the name of its kernel's type, for profilers.
    pub fn entry(&self, entry: &str) -> String {
        format!("{entry}_{}", self.short_name())
    }

    pub fn reads(&self, reuse: Reuse) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.reuse == reuse)
    }
}
