//! Numbers that write one line of CUDA C for each operation.
//!
//! The operations are never inlined: a kernel has thousands, and their formatting would swamp the build.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::ops::{Add, BitXor, Div, Mul, Neg, Rem, Sub};

use crate::launch::Position;
use crate::real::{Real, constant_operands};

/// The body of one device function.
#[derive(Default)]
pub struct Tape {
    text: RefCell<String>,
    /// The variable that holds each expression in scope.
    known: RefCell<HashMap<String, usize>>,
    variables: Cell<usize>,
}

/// A variable that holds a `real`, a `bool` or a word.
#[derive(Clone, Copy)]
pub struct Symbol<'t> {
    tape: &'t Tape,
    id: usize,
}

/// A variable that holds an index.
#[derive(Clone, Copy)]
pub struct Index<'t>(Symbol<'t>);

impl Tape {
    pub fn statement(&self, statement: impl Display) {
        writeln!(self.text.borrow_mut(), "    {statement}").expect("a string takes any text");
    }

    /// A new variable, which is not declared.
    pub fn name(&self) -> Symbol<'_> {
        Symbol { tape: self, id: self.variables.replace(self.variables.get() + 1) }
    }

    /// The value of an expression that may give another value if it is evaluated again.
    pub fn fresh(&self, kind: &str, expression: impl Display) -> Symbol<'_> {
        let symbol = self.name();
        self.statement(format_args!("const {kind} {symbol} = {expression};"));
        symbol
    }

    /// The value of a pure expression.
    pub fn pure(&self, kind: &str, expression: impl Display) -> Symbol<'_> {
        let key = format!("{kind} {expression}");
        if let Some(&id) = self.known.borrow().get(&key) {
            return Symbol { tape: self, id };
        }
        let symbol = self.fresh(kind, expression);
        self.known.borrow_mut().insert(key, symbol.id);
        symbol
    }

    pub fn real(&self, expression: impl Display) -> Symbol<'_> {
        self.pure("real", expression)
    }

    pub fn index(&self, expression: impl Display) -> Index<'_> {
        Index(self.pure("unsigned", expression))
    }

    /// Records a block of statements, whose variables end with it.
    pub fn block(&self, head: impl Display, body: impl FnOnce()) {
        let outer = self.known.borrow().clone();
        self.statement(format_args!("{head} {{"));
        body();
        self.statement("}");
        self.known.replace(outer);
    }

    pub fn into_text(self) -> String {
        self.text.into_inner()
    }
}

impl Display for Symbol<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "v{}", self.id)
    }
}

impl Display for Index<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

macro_rules! operators {
    ($number:ident, $right:ty, $make:ident: $($operator:ident $method:ident $sign:literal),*) => {$(
        impl<'t> $operator<$right> for $number<'t> {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: $right) -> Self {
                self.tape().$make(format_args!("{self} {} {other}", $sign))
            }
        }
    )*};
}
operators!(Symbol, Self, real: Add add "+", Sub sub "-", Mul mul "*", Div div "/");
operators!(Index, Self, index: Add add "+", Sub sub "-");
operators!(Index, usize, index: Add add "+", Mul mul "*", Div div "/", Rem rem "%", BitXor bitxor "^");
constant_operands!(['t] Symbol<'t>);

impl<'t> Symbol<'t> {
    fn tape(self) -> &'t Tape {
        self.tape
    }
}

impl<'t> Index<'t> {
    fn tape(self) -> &'t Tape {
        self.0.tape
    }
}

impl Position for Index<'_> {}

impl Neg for Symbol<'_> {
    type Output = Self;

    #[inline(never)]
    fn neg(self) -> Self {
        self.tape.real(format_args!("-{self}"))
    }
}

impl Real for Symbol<'_> {
    type Mask = Self;
    const RECORDED: bool = true;

    #[inline(never)]
    fn constant(self, value: f64) -> Self {
        assert!(value.is_finite(), "C has no literal for {value}");
        self.tape.real(format_args!("{value:?}"))
    }

    #[inline(never)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.tape.real(format_args!("fma({self}, {factor}, {addend})"))
    }

    #[inline(never)]
    fn sqrt(self) -> Self {
        self.tape.real(format_args!("sqrt({self})"))
    }

    #[inline(never)]
    fn abs(self) -> Self {
        self.tape.real(format_args!("fabs({self})"))
    }

    #[inline(never)]
    fn pow(self, exponent: Self) -> Self {
        self.tape.real(format_args!("pow({self}, {exponent})"))
    }

    #[inline(never)]
    fn less(self, other: Self) -> Self {
        self.tape.pure("bool", format_args!("{self} < {other}"))
    }

    #[inline(never)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        mask.tape.real(format_args!("{mask} ? {yes} : {no}"))
    }

    fn maybe(_: Self) -> bool {
        true
    }
}
