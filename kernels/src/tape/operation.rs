//! What a tape consists of.

use std::num::NonZeroU32;

/// A variable, by its number. Operations name their operands so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of the kernel's own precision.
    Real,
    Double,
    /// An index, or a word of packed numbers.
    Unsigned,
    Mask,
}

/// One step of a kernel. A variable is defined before its use, and only those that a loop carries ever change.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Operation {
    Define {
        result: Symbol,
        kind: Type,
        expression: Expression,
    },
    Store {
        element: Element,
        value: Stored,
        guard: Guard,
    },
    /// Adds to an element. Only derivatives do.
    Add {
        element: Element,
        value: Symbol,
    },
    /// Sets an entry of an array that the caller has passed.
    Output {
        array: &'static str,
        entry: usize,
        value: Symbol,
    },
    Return(Symbol),
    /// Starts a variable that the next loop carries.
    Declare {
        variable: Symbol,
        initial: Symbol,
    },
    /// The operations up to `EndLoop` are repeated. `live` is the item's [`Expression::Live`] outside the loop.
    Loop {
        range: LoopRange,
        from: Symbol,
        live: Symbol,
    },
    /// Sets a carried variable for the next round.
    Carry {
        range: LoopRange,
        variable: Symbol,
        value: Symbol,
    },
    EndLoop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// The bits of an `f64`.
    Constant(u64),
    Integer(usize),
    /// A number or a count of the kernel's struct, by its word there.
    Scalar(usize),
    Count(usize),
    /// What the caller has passed: a value, or an entry of an array.
    Parameter(&'static str),
    ParameterEntry(&'static str, usize),
    Unary(Unary, Symbol),
    Binary(Binary, Symbol, Symbol),
    /// Of an index and a constant.
    Immediate(Binary, Symbol, usize),
    /// The product of the first two plus the third, rounded once.
    MulAdd(Symbol, Symbol, Symbol),
    Select {
        mask: Symbol,
        yes: Symbol,
        no: Symbol,
    },
    /// Of an element that the launch does not write.
    Load(Element),
    /// Of one that it may write. Lanes from `rows` on get zero.
    Reload {
        element: Element,
        rows: Option<usize>,
    },
    /// In block algebra, where each row of an item has a lane: one lane's value, in all of them.
    Broadcast {
        value: Symbol,
        lane: usize,
    },
    OnLane {
        lane: usize,
        yes: Symbol,
        no: Symbol,
    },
    /// One of the two half-precision numbers of a word.
    Half {
        word: Symbol,
        which: usize,
    },
    /// Whether the item may store.
    Live,
    /// The counter, or zero once the range has ended.
    LoopIndex(LoopRange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Copy,
    Negate,
    Abs,
    Sqrt,
    ReciprocalSqrt,
    Reciprocal,
    /// Of a number that is neither zero nor infinite.
    ReciprocalOfNormal,
    /// The `f32` that has a word's bits.
    FromBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Power,
    Less,
    /// These three are for indices only.
    Quotient,
    Remainder,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopRange {
    pub counter: Symbol,
    pub end: Symbol,
}

/// An element of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub storage: Storage,
    /// The words of the kernel's struct that hold the field's address, stride and capacity.
    pub words: [usize; 3],
    pub component: usize,
    pub at: Symbol,
    pub offset: Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    F64,
    F32,
    U32,
}

/// How an element's place follows from its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offset {
    None,
    /// Each lane adds its number.
    Lane,
    /// The index counts links of `length` words. This is the word at `start`, or so many rows after it.
    OffDiagonal {
        length: usize,
        start: usize,
        row: Option<Row>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    Fixed(usize),
    OfLane,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Stored {
    Value(Symbol),
    /// In half precision, in one word.
    Halves(Symbol, Symbol),
    /// The bits of an `f32`.
    Bits(Symbol),
}

/// Which lanes store.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Guard {
    Always,
    /// Those of a [live](Expression::Live) item: all, so many, or the first.
    Live,
    LiveRows(usize),
    LiveFirst,
}

impl Element {
    pub fn new(storage: Storage, words: [usize; 3], component: usize, at: Symbol) -> Self {
        Self { storage, words, component, at, offset: Offset::None }
    }
}

impl Operation {
    /// The one that it reads or writes.
    pub fn element(&self) -> Option<Element> {
        match *self {
            Self::Define { expression: Expression::Load(element) | Expression::Reload { element, .. }, .. }
            | Self::Store { element, .. }
            | Self::Add { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The launch arguments that it uses.
    pub fn words(&self) -> Vec<usize> {
        match *self {
            Self::Define { expression: Expression::Scalar(word) | Expression::Count(word), .. } => vec![word],
            _ => self.element().map_or(Vec::new(), |element| element.words.into()),
        }
    }

    /// The variables that it uses.
    pub fn operands(&self) -> Vec<Symbol> {
        match *self {
            Self::Define { expression, .. } => expression.operands(),
            Self::Store { element, value: Stored::Value(value) | Stored::Bits(value), .. } => vec![element.at, value],
            Self::Add { element, value } => vec![element.at, value],
            Self::Store { element, value: Stored::Halves(low, high), .. } => vec![element.at, low, high],
            Self::Output { value, .. } | Self::Return(value) | Self::Declare { initial: value, .. } => vec![value],
            Self::Loop { range, from, live } => vec![from, range.end, live],
            Self::Carry { range, variable, value } => vec![range.counter, range.end, variable, value],
            Self::EndLoop => Vec::new(),
        }
    }
}

impl Expression {
    /// Whether it reads an index from a table.
    pub fn is_lookup(&self) -> bool {
        matches!(self, Self::Load(Element { storage: Storage::U32, offset: Offset::None, .. }))
    }

    pub fn operands(&self) -> Vec<Symbol> {
        let mut operands = Vec::new();
        self.with_operands(|operand| {
            operands.push(operand);
            operand
        });
        operands
    }

    /// The same with each operand replaced.
    pub fn with_operands(mut self, mut new: impl FnMut(Symbol) -> Symbol) -> Self {
        let operands = match &mut self {
            Self::Constant(_) | Self::Integer(_) | Self::Scalar(_) | Self::Count(_) => Vec::new(),
            Self::Parameter(_) | Self::ParameterEntry(..) | Self::Live => Vec::new(),
            Self::Unary(_, a) | Self::Immediate(_, a, _) => vec![a],
            Self::Broadcast { value, .. } | Self::Half { word: value, .. } => vec![value],
            Self::Load(element) | Self::Reload { element, .. } => vec![&mut element.at],
            Self::Binary(_, a, b) | Self::OnLane { yes: a, no: b, .. } => vec![a, b],
            Self::LoopIndex(range) => vec![&mut range.counter, &mut range.end],
            Self::MulAdd(a, b, c) | Self::Select { mask: a, yes: b, no: c } => vec![a, b, c],
        };
        operands.into_iter().for_each(|operand| *operand = new(*operand));
        self
    }
}

impl Storage {
    /// In bytes.
    pub fn size(self) -> usize {
        if self == Self::F64 { 8 } else { 4 }
    }
}
