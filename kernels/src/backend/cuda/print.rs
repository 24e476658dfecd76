//! A tape as CUDA C. The macros and functions that it uses are those of `common.cu` and `loads.cu`.

use std::fmt::{self, Display, Formatter};

use crate::tape::operation::{
    Binary, Element, Expression, Guard, LoopRange, Offset, Operation, Row, Storage, Stored, Symbol, Type, Unary,
};

/// A device function.
pub fn function(signature: &dyn Display, tape: &[Operation]) -> String {
    let body: String = tape.iter().map(|&operation| format!("    {}\n", C(operation))).collect();
    format!("INLINE {signature} {{\n{body}}}\n\n")
}

/// Shows a part of a tape in C.
struct C<T>(T);

impl Display for C<Operation> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.0 {
            Operation::Define { result, kind, expression } => {
                write!(out, "const {} {} = {};", type_name(kind), C(result), C(expression))
            }
            Operation::Store { element, value, guard } => {
                write!(out, "if ({}) {} = {};", C(guard), C(element), C(value))
            }
            Operation::Add { element, value } => write!(out, "{} += {};", C(element), C(value)),
            Operation::Output { array, entry, value } => write!(out, "{array}[{entry}] = {};", C(value)),
            Operation::Return(value) => write!(out, "return {};", C(value)),
            Operation::Declare { variable, initial } => write!(out, "real {} = {};", C(variable), C(initial)),
            // A warp loops until its longest range ends. Groups that have ended work on index 0, and keep nothing.
            Operation::Loop { range, from, live } => {
                let (counter, is_within) = (C(range.counter), C(range));
                writeln!(out, "for (unsigned {counter} = {}; __any_sync(WARP, {is_within}); ++{counter}) {{", C(from))?;
                write!(out, "    const bool live = {} && {is_within};", C(live))
            }
            Operation::Carry { range, variable, value } => {
                write!(out, "if ({}) {} = {};", C(range), C(variable), C(value))
            }
            Operation::EndLoop => write!(out, "}}"),
        }
    }
}

impl Display for C<Expression> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.0 {
            Expression::Constant(bits) => {
                let value = f64::from_bits(bits);
                assert!(value.is_finite(), "C has no literal for {value}");
                write!(out, "{value:?}")
            }
            Expression::Integer(value) => write!(out, "{value}"),
            Expression::Scalar(word) => write!(out, "__longlong_as_double(args.word[{word}])"),
            Expression::Count(word) => write!(out, "args.word[{word}]"),
            Expression::Parameter(name) => write!(out, "{name}"),
            Expression::ParameterEntry(name, entry) => write!(out, "{name}[{entry}]"),
            Expression::Unary(operator, a) => unary(out, operator, C(a)),
            Expression::Binary(operator, a, b) => binary(out, operator, C(a), C(b)),
            Expression::Immediate(operator, a, b) => binary(out, operator, C(a), b),
            Expression::MulAdd(a, b, c) => write!(out, "fma({}, {}, {})", C(a), C(b), C(c)),
            Expression::Select { mask, yes, no } => write!(out, "{} ? {} : {}", C(mask), C(yes), C(no)),
            Expression::Load(Element { storage, words: [address, stride, _], component, at, offset }) => write!(
                out,
                "read<{}, REUSE_{address}>(args.word[{address}], {component} * args.word[{stride}], {}{})",
                storage_name(storage),
                C(at),
                C(offset)
            ),
            Expression::Reload { element, rows: None } => write!(out, "{}", C(element)),
            Expression::Reload { element, rows: Some(rows) } => write!(out, "ROW < {rows} ? {} : 0", C(element)),
            Expression::Broadcast { value, lane } => write!(out, "__shfl_sync(WARP, {}, {lane}, ROWS)", C(value)),
            Expression::OnLane { lane, yes, no } => write!(out, "ROW == {lane} ? {} : {}", C(yes), C(no)),
            Expression::Half { word, which } => write!(out, "unpack_half({}, {which})", C(word)),
            Expression::Live => write!(out, "live"),
            Expression::LoopIndex(range) => write!(out, "{} ? {} : 0", C(range), C(range.counter)),
        }
    }
}

fn unary(out: &mut Formatter, operator: Unary, a: C<Symbol>) -> fmt::Result {
    match operator {
        Unary::Copy => write!(out, "{a}"),
        Unary::Negate => write!(out, "-{a}"),
        Unary::Abs => write!(out, "fabs({a})"),
        Unary::Sqrt => write!(out, "root({a}, false)"),
        Unary::ReciprocalSqrt => write!(out, "root({a}, true)"),
        Unary::Reciprocal => write!(out, "reciprocal({a})"),
        Unary::ReciprocalOfNormal => write!(out, "reciprocal<true>({a})"),
        Unary::FromBits => write!(out, "__uint_as_float({a})"),
    }
}

fn binary(out: &mut Formatter, operator: Binary, a: C<Symbol>, b: impl Display) -> fmt::Result {
    let sign = match operator {
        Binary::Power => return write!(out, "pow({a}, {b})"),
        Binary::Add => '+',
        Binary::Subtract => '-',
        Binary::Multiply => '*',
        Binary::Less => '<',
        Binary::Quotient => '/',
        Binary::Remainder => '%',
        Binary::Xor => '^',
    };
    write!(out, "{a} {sign} {b}")
}

fn type_name(kind: Type) -> &'static str {
    match kind {
        Type::Real => "real",
        Type::Double => "double",
        Type::Unsigned => "unsigned",
        Type::Mask => "bool",
    }
}

fn storage_name(storage: Storage) -> &'static str {
    match storage {
        Storage::F64 => "double",
        Storage::F32 => "float",
        Storage::U32 => "unsigned",
    }
}

impl Display for C<Symbol> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "v{}", self.0.0)
    }
}

/// Whether the range goes on.
impl Display for C<LoopRange> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} < {}", C(self.0.counter), C(self.0.end))
    }
}

impl Display for C<Element> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Element { storage, words: [address, stride, _], component, at, offset } = self.0;
        let (kind, at, offset) = (storage_name(storage), C(at), C(offset));
        write!(out, "(({kind}*)args.word[{address}] + {component} * args.word[{stride}])[{at}{offset}]")
    }
}

/// What follows the index.
impl Display for C<Offset> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.0 {
            Offset::None => Ok(()),
            Offset::Lane => write!(out, " + ROW"),
            Offset::OffDiagonal { length, start, row } => {
                write!(out, " * {length}ull + {start}")?;
                match row {
                    None => Ok(()),
                    Some(Row::Fixed(row)) => write!(out, " + {row}"),
                    Some(Row::OfLane) => write!(out, " + ROW"),
                }
            }
        }
    }
}

impl Display for C<Stored> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.0 {
            Stored::Value(value) => write!(out, "{}", C(value)),
            Stored::Halves(low, high) => write!(out, "pack_halves({}, {})", C(low), C(high)),
            Stored::Bits(value) => write!(out, "__float_as_uint({})", C(value)),
        }
    }
}

impl Display for C<Guard> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.0 {
            Guard::Always => write!(out, "true"),
            Guard::Live => write!(out, "live"),
            Guard::LiveRows(rows) => write!(out, "live && ROW < {rows}"),
            Guard::LiveFirst => write!(out, "live && ROW == 0"),
        }
    }
}
