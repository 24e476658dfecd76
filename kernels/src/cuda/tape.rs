//! Numbers that write one line of CUDA C for each operation.
//!
//! A kernel has thousands of operations, and all its code is inlined. So that they do not swamp the build, each is one
//! call on bare numbers: the tape belongs to the thread.
//!
//! The tape itself fuses products with sums, and the compiler may not. So the bits of a result do not depend on how the
//! kernel is launched.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::num::NonZeroU32;
use std::ops::{Add, BitXor, Div, Mul, Neg, Rem, Sub};

use super::access::Touch;
use crate::launch::Position;
use crate::real::{Real, constant_operands};

/// The body of the device function that is being recorded.
#[derive(Default)]
struct Tape {
    lines: Vec<Line>,
    /// The variable that holds each expression in scope.
    known: HashMap<String, Symbol>,
    origins: HashMap<Symbol, Origin>,
    /// What the next line does to memory.
    touch: Option<Touch>,
    variables: u32,
}

pub struct Line {
    pub text: String,
    pub touch: Option<Touch>,
    defines: Option<Symbol>,
}

#[derive(Clone, Copy)]
enum Origin {
    Product(Symbol, Symbol),
    Root(Symbol),
}

thread_local! {
    static TAPE: RefCell<Tape> = RefCell::default();
}

/// A variable that holds a `real`, a `bool` or a word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(NonZeroU32);

/// A variable that holds an index.
#[derive(Clone, Copy)]
pub struct Index(Symbol);

/// The statements that `body` makes, without those whose values nothing needs.
pub fn record(body: &dyn Fn()) -> Vec<Line> {
    TAPE.take();
    body();
    let (mut lines, mut needed) = (TAPE.take().lines, HashSet::new());
    lines.reverse();
    lines.retain(|line| {
        let is_needed = line.defines.is_none_or(|symbol| needed.contains(&symbol));
        if is_needed {
            let words = line.text.split(|character: char| !character.is_ascii_alphanumeric());
            needed.extend(words.filter_map(|word| Some(Symbol(word.strip_prefix('v')?.parse().ok()?))));
        }
        is_needed
    });
    lines.reverse();
    lines
}

pub fn statement(statement: impl Display) {
    push(statement.to_string(), None);
}

fn push(text: String, defines: Option<Symbol>) {
    TAPE.with_borrow_mut(|tape| tape.lines.push(Line { text, touch: tape.touch.take(), defines }));
}

/// Notes that the line which `write` makes, if it makes one, touches memory so.
pub fn touching<T>(touch: Touch, write: impl FnOnce() -> T) -> T {
    TAPE.with_borrow_mut(|tape| tape.touch = Some(touch));
    let written = write();
    TAPE.with_borrow_mut(|tape| tape.touch = None);
    written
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
    push(format!("const {kind} {symbol} = {expression};"), Some(symbol));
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
operators!(Index, Self, index: Add add "+", Sub sub "-");
operators!(Index, usize, index: Add add "+", Mul mul "*", Div div "/", Rem rem "%", BitXor bitxor "^");
constant_operands!([] Symbol);

impl Position for Index {}

impl Symbol {
    fn origin(self) -> Option<Origin> {
        TAPE.with_borrow(|tape| tape.origins.get(&self).copied())
    }

    fn coming_from(self, origin: Origin) -> Self {
        TAPE.with_borrow_mut(|tape| tape.origins.insert(self, origin));
        self
    }
}

impl Neg for Symbol {
    type Output = Self;

    #[inline(never)]
    fn neg(self) -> Self {
        let negated = |value| real(format_args!("-{value}"));
        match self.origin() {
            Some(Origin::Product(a, b)) => negated(self).coming_from(Origin::Product(negated(a), b)),
            _ => negated(self),
        }
    }
}

impl Add for Symbol {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        match (self.origin(), other.origin()) {
            (Some(Origin::Product(a, b)), _) => a.mul_add(b, other),
            (_, Some(Origin::Product(a, b))) => a.mul_add(b, self),
            _ => real(format_args!("{self} + {other}")),
        }
    }
}

impl Sub for Symbol {
    type Output = Self;

    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        match (self.origin(), other.origin()) {
            // Two equal products must cancel exactly.
            (Some(Origin::Product(..)), Some(Origin::Product(..))) => real(format_args!("{self} - {other}")),
            _ => self + -other,
        }
    }
}

impl Mul for Symbol {
    type Output = Self;

    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        real(format_args!("{self} * {other}")).coming_from(Origin::Product(self, other))
    }
}

impl Div for Symbol {
    type Output = Self;

    #[inline(never)]
    #[allow(clippy::suspicious_arithmetic_impl)]
    fn div(self, other: Self) -> Self {
        self * other.recip()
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
        real(format_args!("root({self}, false)")).coming_from(Origin::Root(self))
    }

    #[inline(never)]
    fn recip(self) -> Self {
        match self.origin() {
            Some(Origin::Root(square)) => real(format_args!("root({square}, true)")),
            _ => real(format_args!("reciprocal({self})")),
        }
    }

    #[inline(never)]
    fn over_normal(self, divisor: Self) -> Self {
        self * real(format_args!("reciprocal<true>({divisor})"))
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
