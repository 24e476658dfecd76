//! A tape as instructions on registers, for the [interpreter](super::interpreter).

use std::collections::{HashMap, HashSet};

use crate::tape::operation::{Binary, Element, Expression, Operation, Storage, Stored, Symbol, Type, Unary};

/// The parameters that tell an item where it is, in the order of their registers. A list's index takes the first.
const SITE: [&str; 4] = ["cell", "at", "stride_j", "stride_k"];

/// Each says what its operands are. `r` is a register of numbers and `i` one of indices, and `e` is an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opcode {
    /// A constant's number, or the word of a launch argument.
    Constant,
    Scalar,
    Integer,
    Count,
    /// `i i`.
    IndexSum,
    IndexDifference,
    IndexProduct,
    /// `i e`.
    Lookup,
    Load,
    Reload,
    /// `i i e`: the element at the first index less that at the second; and the first, stored at the second.
    Difference,
    StoreIndex,
    /// `r i e`.
    Store,
    AddTo,
    SubtractFrom,
    /// `r`, and the number of a total.
    Output,
    Negate,
    Abs,
    Sqrt,
    Reciprocal,
    ReciprocalSqrt,
    Sum,
    Subtract,
    Product,
    Power,
    MulAdd,
    MulSubtract,
    /// `r r r r`: the third where the first is less than the second, and elsewhere the fourth.
    Select,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub result: u16,
    pub operands: [u16; 4],
}

#[derive(Default)]
pub struct Bytecode {
    /// What is the same for all items, and the rest.
    pub prologue: Vec<Instruction>,
    pub body: Vec<Instruction>,
    pub elements: Vec<Element>,
    pub constants: Vec<u64>,
    /// How many registers of numbers it needs, and of indices.
    pub reals: usize,
    pub indices: usize,
}

impl Bytecode {
    pub fn new(tape: &[Operation]) -> Self {
        let mut compiler = Compiler::default();
        compiler.code.indices = SITE.len();
        tape.iter().for_each(|&operation| compiler.add(operation));
        compiler.allocate()
    }
}

/// A register, and whether the value is its negative. Signs are folded into the instructions that use them.
type Signed = (u16, bool);

#[derive(Default)]
struct Compiler {
    code: Bytecode,
    /// Each instruction, with how many of its operands are numbers, and whether its result is one.
    instructions: Vec<(Instruction, usize, bool)>,
    reals: HashMap<Symbol, Signed>,
    indices: HashMap<Symbol, u16>,
    /// Comparisons and loads in double precision, which become part of their uses.
    deferred: HashMap<Symbol, Expression>,
    /// The register that has been given another's negative.
    negatives: HashMap<u16, u16>,
}

impl Compiler {
    fn add(&mut self, operation: Operation) {
        match operation {
            Operation::Define { result, kind: Type::Unsigned, expression } => {
                let register = self.index(expression);
                self.indices.insert(result, register);
            }
            Operation::Define { result, kind: Type::Real, expression } => {
                let value = self.real(expression);
                self.reals.insert(result, value);
            }
            Operation::Define { result, expression, .. } => _ = self.deferred.insert(result, expression),
            Operation::Store { element, value: Stored::Value(value), .. } if element.storage == Storage::U32 => {
                let [at, element] = self.element(element);
                self.emit(Opcode::StoreIndex, &[], &[self.indices[&value], at, element], None);
            }
            Operation::Store { element, value: Stored::Value(value), .. } => {
                let (value, place) = (self.plain(value), self.element(element));
                self.emit(Opcode::Store, &[value], &place, None);
            }
            Operation::Add { element, value } => {
                let ((value, is_negated), place) = (self.reals[&value], self.element(element));
                self.emit(if is_negated { Opcode::SubtractFrom } else { Opcode::AddTo }, &[value], &place, None);
            }
            Operation::Output { entry, value, .. } => {
                let value = self.plain(value);
                self.emit(Opcode::Output, &[value], &[short(entry)], None);
            }
            other => unreachable!("a stencil has no {other:?}"),
        }
    }

    fn index(&mut self, expression: Expression) -> u16 {
        let opcode = |binary| match binary {
            Binary::Add => Opcode::IndexSum,
            Binary::Subtract => Opcode::IndexDifference,
            Binary::Multiply => Opcode::IndexProduct,
            other => unreachable!("a stencil's indices have no {other:?}"),
        };
        let (opcode, operands) = match expression {
            Expression::Parameter(name) => return short(SITE.iter().position(|&own| own == name).unwrap_or(0)),
            Expression::Unary(Unary::Copy, a) => return self.indices[&a],
            Expression::Integer(value) => (Opcode::Integer, [self.constant(value as u64), 0]),
            Expression::Count(word) => (Opcode::Count, [short(word), 0]),
            Expression::Binary(binary, a, b) => (opcode(binary), [self.indices[&a], self.indices[&b]]),
            Expression::Immediate(binary, a, b) => {
                (opcode(binary), [self.indices[&a], self.index(Expression::Integer(b))])
            }
            Expression::Load(element) => (Opcode::Lookup, self.element(element)),
            other => unreachable!("a stencil's indices have no {other:?}"),
        };
        self.emit(opcode, &[], &operands, Some(Type::Unsigned))
    }

    fn real(&mut self, expression: Expression) -> Signed {
        let (opcode, reals, others, is_negated) = match expression {
            Expression::Constant(bits) => (Opcode::Constant, vec![], vec![self.constant(bits)], false),
            Expression::Scalar(word) => (Opcode::Scalar, vec![], vec![short(word)], false),
            Expression::Load(element) => (Opcode::Load, vec![], self.element(element).into(), false),
            Expression::Reload { element, .. } => (Opcode::Reload, vec![], self.element(element).into(), false),
            Expression::Unary(Unary::Negate, a) => return (self.reals[&a].0, !self.reals[&a].1),
            Expression::Unary(Unary::Abs, a) => (Opcode::Abs, vec![self.reals[&a].0], vec![], false),
            Expression::Unary(Unary::Sqrt, a) => (Opcode::Sqrt, vec![self.plain(a)], vec![], false),
            Expression::Unary(Unary::ReciprocalSqrt, a) => (Opcode::ReciprocalSqrt, vec![self.plain(a)], vec![], false),
            Expression::Unary(Unary::Reciprocal | Unary::ReciprocalOfNormal, a) => {
                (Opcode::Reciprocal, vec![self.reals[&a].0], vec![], self.reals[&a].1)
            }
            Expression::Binary(Binary::Subtract, a, b) if self.deferred.contains_key(&a) => {
                let [Expression::Load(a), Expression::Load(b)] = [a, b].map(|symbol| self.deferred[&symbol]) else {
                    unreachable!("only loads are in double precision")
                };
                (Opcode::Difference, vec![], [&[self.indices[&a.at]][..], &self.element(b)].concat(), false)
            }
            Expression::Binary(binary @ (Binary::Add | Binary::Subtract), a, b) => {
                let [(a, first), (b, second)] = [a, b].map(|symbol| self.reals[&symbol]);
                match (first, second != (binary == Binary::Subtract)) {
                    (false, true) => (Opcode::Subtract, vec![a, b], vec![], false),
                    (true, false) => (Opcode::Subtract, vec![b, a], vec![], false),
                    (both, _) => (Opcode::Sum, vec![a, b], vec![], both),
                }
            }
            Expression::Binary(Binary::Multiply, a, b) => {
                let [(a, first), (b, second)] = [a, b].map(|symbol| self.reals[&symbol]);
                (Opcode::Product, vec![a, b], vec![], first != second)
            }
            Expression::Binary(Binary::Power, a, b) => {
                (Opcode::Power, vec![self.plain(a), self.plain(b)], vec![], false)
            }
            Expression::MulAdd(a, b, c) => {
                let [(a, first), (b, second), (c, third)] = [a, b, c].map(|symbol| self.reals[&symbol]);
                let opcode = if (first != second) == third { Opcode::MulAdd } else { Opcode::MulSubtract };
                (opcode, vec![a, b, c], vec![], first != second)
            }
            Expression::Select { mask, yes, no } => {
                let Expression::Binary(Binary::Less, a, b) = self.deferred[&mask] else {
                    unreachable!("masks compare")
                };
                (Opcode::Select, [a, b, yes, no].map(|symbol| self.plain(symbol)).into(), vec![], false)
            }
            other => unreachable!("a stencil has no {other:?}"),
        };
        (self.emit(opcode, &reals, &others, Some(Type::Real)), is_negated)
    }

    /// A register that holds the value itself.
    fn plain(&mut self, symbol: Symbol) -> u16 {
        match self.reals[&symbol] {
            (register, false) => register,
            (register, true) => self.negatives.get(&register).copied().unwrap_or_else(|| {
                let negative = self.emit(Opcode::Negate, &[register], &[], Some(Type::Real));
                self.negatives.insert(register, negative);
                negative
            }),
        }
    }

    /// The register of its index, and its number.
    fn element(&mut self, element: Element) -> [u16; 2] {
        self.code.elements.push(element);
        [self.indices[&element.at], short(self.code.elements.len() - 1)]
    }

    fn constant(&mut self, bits: u64) -> u16 {
        self.code.constants.push(bits);
        short(self.code.constants.len() - 1)
    }

    /// Gives the result's register. Until they are [allocated](Self::allocate), a number's is that of its instruction.
    fn emit(&mut self, opcode: Opcode, reals: &[u16], others: &[u16], kind: Option<Type>) -> u16 {
        let mut operands = [0; 4];
        operands.iter_mut().zip(reals.iter().chain(others)).for_each(|(slot, &operand)| *slot = operand);
        let is_index = kind == Some(Type::Unsigned);
        let result = short(if is_index { self.code.indices } else { self.instructions.len() });
        self.code.indices += usize::from(is_index);
        self.instructions.push((Instruction { opcode, result, operands }, reals.len(), kind == Some(Type::Real)));
        result
    }

    /// A register serves again after its value's last use, so that all stay in the first cache.
    fn allocate(self) -> Bytecode {
        let (Self { mut code, instructions, .. }, mut last_uses) = (self, HashMap::new());
        for (number, (instruction, reals, _)) in instructions.iter().enumerate() {
            last_uses.extend(instruction.operands[..*reals].iter().map(|&operand| (operand, number)));
        }
        let (mut registers, mut uniform, mut free) = (HashMap::new(), HashSet::new(), Vec::new());
        for (number, (mut instruction, reals, gives_real)) in instructions.into_iter().enumerate() {
            let is_uniform = match instruction.opcode {
                Opcode::Constant | Opcode::Scalar | Opcode::Integer | Opcode::Count => true,
                _ => gives_real && reals > 0 && instruction.operands[..reals].iter().all(|own| uniform.contains(own)),
            };
            for operand in &mut instruction.operands[..reals] {
                let register = registers[operand];
                if last_uses[operand] == number && !uniform.contains(operand) && !free.contains(&register) {
                    free.push(register);
                }
                *operand = register;
            }
            if gives_real {
                let register = free.pop_if(|_| !is_uniform).unwrap_or(short(code.reals));
                code.reals = code.reals.max(usize::from(register) + 1);
                uniform.extend(is_uniform.then_some(instruction.result));
                registers.insert(std::mem::replace(&mut instruction.result, register), register);
            }
            if is_uniform { &mut code.prologue } else { &mut code.body }.push(instruction);
        }
        code
    }
}

fn short(number: usize) -> u16 {
    number.try_into().expect("a tape has fewer than 65,536 operations")
}
