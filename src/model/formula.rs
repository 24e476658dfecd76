//! Arithmetic on a point's coordinates, as the user typed it.

use serde::{Deserialize, Serialize};
use winnow::ascii::{float, multispace0};
use winnow::combinator::{Infix, Prefix, delimited, dispatch, expression, fail, opt, peek, preceded, separated};
use winnow::prelude::*;
use winnow::token::{any, take_while};

use super::nearest;

/// The longest formula, in bytes, and the most that its brackets may nest.
const MOST_BYTES: usize = 500;
const DEEPEST: i32 = 30;

/// In the order in which [`Formula::at`] takes their values.
const VARIABLES: [&str; 5] = ["x", "y", "z", "mach", "gamma"];

type Function = (&'static str, usize, fn(f64, f64) -> f64);

const FUNCTIONS: [Function; 20] = [
    ("+", 2, |a, b| a + b),
    ("-", 2, |a, b| a - b),
    ("*", 2, |a, b| a * b),
    ("/", 2, |a, b| a / b),
    ("^", 2, f64::powf),
    ("<", 2, |a, b| f64::from(a < b)),
    (">", 2, |a, b| f64::from(a > b)),
    ("pi", 0, |_, _| std::f64::consts::PI),
    ("abs", 1, |a, _| a.abs()),
    ("sqrt", 1, |a, _| a.sqrt()),
    ("exp", 1, |a, _| a.exp()),
    ("ln", 1, |a, _| a.ln()),
    ("sin", 1, |a, _| a.sin()),
    ("cos", 1, |a, _| a.cos()),
    ("tan", 1, |a, _| a.tan()),
    ("atan", 1, |a, _| a.atan()),
    ("tanh", 1, |a, _| a.tanh()),
    ("atan2", 2, f64::atan2),
    ("min", 2, f64::min),
    ("max", 2, f64::max),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Formula {
    Number(f64),
    Variable(usize),
    Call(usize, Vec<Formula>),
}

/// A formula whose names have not been looked up.
enum Term {
    Number(f64),
    Named(String, Vec<Term>),
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut depths = text.chars().scan(0, |depth, letter| {
            *depth += i32::from(letter == '(') - i32::from(letter == ')');
            Some(*depth)
        });
        if text.len() > MOST_BYTES || depths.any(|depth| depth > DEEPEST) {
            return Err(format!("a formula may have at most {MOST_BYTES} characters, and brackets {DEEPEST} deep"));
        }
        let unreadable = |offset: usize| match text[offset..].trim() {
            "" => "this formula ends too soon".to_owned(),
            rest => format!("this formula cannot be read from `{rest}` on"),
        };
        Self::resolve(sum.parse(text).map_err(|error| unreadable(error.offset()))?)
    }

    /// Its value, given x, y, z, the Mach number and the ratio of specific heats.
    pub fn at(&self, variables: &[f64; 5]) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Variable(index) => variables[*index],
            Self::Call(function, arguments) => {
                let [a, b] = [0, 1].map(|n| arguments.get(n).map_or(0.0, |argument| argument.at(variables)));
                FUNCTIONS[*function].2(a, b)
            }
        }
    }

    fn resolve(term: Term) -> Result<Self, String> {
        let (name, arguments) = match term {
            Term::Number(value) => return Ok(Self::Number(value)),
            Term::Named(name, arguments) => (name, arguments),
        };
        let (variable, function) =
            (VARIABLES.iter().position(|&known| known == name), FUNCTIONS.iter().position(|known| known.0 == name));
        match (variable, function) {
            (Some(index), _) if arguments.is_empty() => Ok(Self::Variable(index)),
            (Some(_), _) => Err(format!("`{name}` is no function: a product needs `*`")),
            (_, Some(index)) if FUNCTIONS[index].1 == arguments.len() => {
                Ok(Self::Call(index, arguments.into_iter().map(Self::resolve).collect::<Result<_, _>>()?))
            }
            (_, Some(index)) => Err(format!("`{name}` takes {} argument(s)", FUNCTIONS[index].1)),
            (None, None) => {
                let known: Vec<_> = VARIABLES.into_iter().chain(FUNCTIONS.iter().map(|known| known.0)).collect();
                let hint = nearest(&name, &known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                Err(format!("a formula knows no `{name}`{hint}"))
            }
        }
    }
}

fn sum(input: &mut &str) -> winnow::Result<Term> {
    fn of(operator: &str, a: Term, b: Term) -> winnow::Result<Term> {
        Ok(Term::Named(operator.into(), vec![a, b]))
    }
    expression(delimited(multispace0, operand, multispace0))
        .prefix(dispatch! {preceded(multispace0, any);
            '-' => Prefix(7, |_, a| of("-", Term::Number(0.0), a)),
            '+' => Prefix(7, |_, a| Ok(a)),
            _ => fail,
        })
        .infix(dispatch! {any;
            '<' => Infix::Neither(1, |_, a, b| of("<", a, b)),
            '>' => Infix::Neither(1, |_, a, b| of(">", a, b)),
            '+' => Infix::Left(3, |_, a, b| of("+", a, b)),
            '-' => Infix::Left(3, |_, a, b| of("-", a, b)),
            '*' => Infix::Left(5, |_, a, b| of("*", a, b)),
            '/' => Infix::Left(5, |_, a, b| of("/", a, b)),
            '^' => Infix::Right(9, |_, a, b| of("^", a, b)),
            _ => fail,
        })
        .parse_next(input)
}

fn operand(input: &mut &str) -> winnow::Result<Term> {
    let name = || take_while(1.., |letter: char| letter.is_alphanumeric() || letter == '_');
    let arguments = || opt(delimited((multispace0, '('), separated(1.., sum, ','), ')'));
    dispatch! {peek(any);
        '(' => delimited('(', sum, ')'),
        '0'..='9' | '.' => float.map(Term::Number),
        _ => (name(), arguments()).map(|(name, arguments): (&str, _)| Term::Named(name.to_lowercase(), arguments.unwrap_or_default())),
    }
    .parse_next(input)
}

#[cfg(test)]
mod tests {
    use super::Formula;

    #[test]
    fn operators_bind_as_in_mathematics() {
        let cases =
            [("-x^2", -9.0), ("2^3^2", 512.0), ("1/2*x", 1.5), ("2^-1 * 4", 2.0), ("8 - X - 1", 4.0), ("x*-2+1", -5.0)];
        let more = [("1 + (x > 2.5e0) * .5", 1.5), ("max(y, cos (PI)) + mach", 4.5), ("x - 1 < y", 1.0)];
        for (text, value) in cases.into_iter().chain(more) {
            assert_eq!(Formula::parse(text).unwrap().at(&[3.0, 4.0, 5.0, 0.5, 1.4]), value, "{text}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        let deep = "sin(".repeat(40);
        let cases = [("2x", "from `x` on"), ("sine(x)", "mean `sin`"), ("min(x)", "2 argument"), ("x(2)", "needs `*`")];
        for (text, message) in cases.into_iter().chain([("", "too soon"), (&deep, "30 deep"), ("1 < x < 2", "`< 2`")]) {
            assert!(Formula::parse(text).unwrap_err().contains(message), "{text}: {:?}", Formula::parse(text));
        }
    }
}
