//! Numbers that write one line of CUDA C for each operation.
//!
//! A kernel has thousands of operations, and all its code is inlined. So that they do not swamp the build, each is one
//! call on bare numbers: the tape belongs to the thread.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::num::NonZeroU32;
use std::ops::{Add, BitXor, Div, Mul, Neg, Rem, Sub};

use crate::launch::Position;
use crate::real::{Real, constant_operands};

/// The body of the device function that is being recorded.
#[derive(Default)]
struct Tape {
    text: String,
    /// The variable that holds each expression in scope.
    known: HashMap<String, Symbol>,
    variables: u32,
}

thread_local! {
    static TAPE: RefCell<Tape> = RefCell::default();
}

/// A variable that holds a `real`, a `bool` or a word.
#[derive(Clone, Copy)]
pub struct Symbol(NonZeroU32);

/// A variable that holds an index.
#[derive(Clone, Copy)]
pub struct Index(Symbol);

/// The statements that `body` makes.
pub fn record(body: &dyn Fn()) -> String {
    TAPE.take();
    body();
    TAPE.take().text
}

pub fn statement(statement: impl Display) {
    TAPE.with_borrow_mut(|tape| writeln!(tape.text, "    {statement}").expect("a string takes any text"));
}

/// A new variable, which is not declared.
pub fn name() -> Symbol {
    TAPE.with_borrow_mut(|tape| {
        tape.variables += 1;
        Symbol(NonZeroU32::new(tape.variables).expect("it has been counted"))
    })
}

/// The value of an expression that may give another value if it is evaluated again.
pub fn fresh(kind: &str, expression: impl Display) -> Symbol {
    let symbol = name();
    statement(format_args!("const {kind} {symbol} = {expression};"));
    symbol
}

/// The value of a pure expression.
pub fn pure(kind: &str, expression: impl Display) -> Symbol {
    let key = format!("{kind} {expression}");
    TAPE.with_borrow(|tape| tape.known.get(&key).copied()).unwrap_or_else(|| {
        let symbol = fresh(kind, expression);
        TAPE.with_borrow_mut(|tape| tape.known.insert(key, symbol));
        symbol
    })
}

#[inline(never)]
pub fn real(expression: impl Display) -> Symbol {
    pure("real", expression)
}

#[inline(never)]
pub fn index(expression: impl Display) -> Index {
    Index(pure("unsigned", expression))
}

/// Records a block of statements, whose variables end with it.
pub fn block(head: impl Display, body: impl FnOnce()) {
    let outer = TAPE.with_borrow(|tape| tape.known.clone());
    statement(format_args!("{head} {{"));
    body();
    statement("}");
    TAPE.with_borrow_mut(|tape| tape.known = outer);
}

impl Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "v{}", self.0)
    }
}

impl Display for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

macro_rules! operators {
    ($number:ident, $right:ty, $make:ident: $($operator:ident $method:ident $sign:literal),*) => {$(
        impl $operator<$right> for $number {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: $right) -> Self {
                $make(format_args!("{self} {} {other}", $sign))
            }
        }
    )*};
}
operators!(Symbol, Self, real: Add add "+", Sub sub "-", Mul mul "*", Div div "/");
operators!(Index, Self, index: Add add "+", Sub sub "-");
operators!(Index, usize, index: Add add "+", Mul mul "*", Div div "/", Rem rem "%", BitXor bitxor "^");
constant_operands!([] Symbol);

impl Position for Index {}

impl Neg for Symbol {
    type Output = Self;

    #[inline(never)]
    fn neg(self) -> Self {
        real(format_args!("-{self}"))
    }
}

impl Real for Symbol {
    type Mask = Self;
    const RECORDED: bool = true;

    #[inline(never)]
    fn constant(self, value: f64) -> Self {
        assert!(value.is_finite(), "C has no literal for {value}");
        real(format_args!("{value:?}"))
    }

    #[inline(never)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        real(format_args!("fma({self}, {factor}, {addend})"))
    }

    #[inline(never)]
    fn sqrt(self) -> Self {
        real(format_args!("sqrt({self})"))
    }

    #[inline(never)]
    fn abs(self) -> Self {
        real(format_args!("fabs({self})"))
    }

    #[inline(never)]
    fn pow(self, exponent: Self) -> Self {
        real(format_args!("pow({self}, {exponent})"))
    }

    #[inline(never)]
    fn less(self, other: Self) -> Self {
        pure("bool", format_args!("{self} < {other}"))
    }

    #[inline(never)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        real(format_args!("{mask} ? {yes} : {no}"))
    }

    fn maybe(_: Self) -> bool {
        true
    }
}
