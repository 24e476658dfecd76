//! Ways to damage an input.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::writers::cgns::{Data, Node};

const INTEGERS: [i64; 14] = [0, 1, 2, 3, 4, -1, 7, 127, 255, 4096, 65_535, i32::MAX as i64, i32::MIN as i64, i64::MAX];
const REALS: [f64; 10] = [0.0, -0.0, 0.5, -1.0, 1e-320, 1e-30, 1e100, 1e308, f64::INFINITY, f64::NAN];
const WORDS: &str = "0 1 2 -1 0.0 1e-320 1e308 1e999 -1e100 nan inf 2147483648 18446744073709551615 99999999999*1 3* * \
    \" ' [ ] [[ { } = . , ; # \\ \n \r \t \0 \u{feff} \u{e9} \u{1f6e9} true";

pub struct Random(TestRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    /// Zero if `end` is.
    pub fn below(&mut self, end: usize) -> usize {
        self.0.next_u64() as usize % end.max(1)
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// A place in a file. Headers come first, so the start gets more than its share.
    fn place(&mut self, length: usize) -> usize {
        let end = if self.below(5) == 0 { length.min(64) } else { length };
        self.below(end)
    }
}

/// One change that knows nothing of the format. Most keep the length, since binary formats depend on it.
pub fn bytes(bytes: &mut Vec<u8>, random: &mut Random) {
    let (at, from, span) = (random.place(bytes.len()), random.below(bytes.len()), 1 << random.below(8));
    let piece: Vec<u8> = bytes[from..].iter().take(span).copied().collect();
    let (mut new, aligned) = match random.below(12) {
        0 => return bytes.truncate(at),
        1 => return drop(bytes.drain(at..bytes.len().min(at + span))),
        2 => return drop(bytes.splice(at..at, piece)),
        3 | 4 => (piece, at),
        5 => (vec![*random.pick(b"0123456789ABCDEF")], at),
        6 | 7 => (vec![bytes.get(at).unwrap_or(&0) ^ 1 << random.below(8)], at),
        8 | 9 => (random.pick(&INTEGERS).to_le_bytes()[..1 << random.below(4)].to_vec(), at & !(3 * random.below(2))),
        10 => (random.pick(&REALS).to_le_bytes().to_vec(), at & !3),
        _ => ((*random.pick(&REALS) as f32).to_le_bytes().to_vec(), at & !3),
    };
    if new.len() <= 8 && random.below(3) == 0 {
        new.reverse();
    }
    bytes[aligned..].iter_mut().zip(new).for_each(|(byte, new)| *byte = new);
}

/// One change to the words or the lines of a text. `others` are texts of its kind.
pub fn text(text: &mut Vec<u8>, others: &[Vec<u8>], random: &mut Random) {
    let (donor, by_line) = (random.pick(others), random.below(4) == 0);
    let ends = |byte: &u8| if by_line { *byte == b'\n' } else { b" \n\t,[]{}=\"".contains(byte) };
    let at = random.place(text.len());
    let start = text[..at].iter().rposition(ends).map_or(0, |end| end + 1);
    let end = text[at..].iter().position(ends).map_or(text.len(), |end| at + end);
    let donated = *random.pick(&donor.split(ends).collect::<Vec<_>>());
    let new = match random.below(8) {
        0 => return bytes(text, random),
        1 => Vec::new(),
        2 => [&text[start..end], if by_line { b"\n" } else { b" " }, donated].concat(),
        3 | 4 => random.pick(&WORDS.split(' ').collect::<Vec<_>>()).as_bytes().to_vec(),
        5 => random.below(12).to_string().into_bytes(),
        _ => donated.to_vec(),
    };
    text.splice(start..end, new);
}

/// One change to a CGNS tree, which gets past the container's own checks.
pub fn tree(root: &mut Node, random: &mut Random) {
    let donor = descend(&mut root.clone(), random).clone();
    let node = descend(root, random);
    match (random.below(12), &mut node.data) {
        (0, _) => node.name = donor.name,
        (1, _) => node.label = donor.label,
        (2, _) => node.data = donor.data,
        (3, _) => node.children.push(donor),
        (4, _) => node.data = Data::Link(String::new(), format!("/Base/{}", donor.name)),
        (5, Data::Integers(shape, _) | Data::Reals(shape, _)) => {
            let at = random.below(shape.len());
            shape[at] = random.pick(&INTEGERS).unsigned_abs() as usize;
        }
        (_, Data::Integers(_, values)) => replace_one(values, *random.pick(&INTEGERS), random),
        (_, Data::Reals(_, values)) => replace_one(values, *random.pick(&REALS), random),
        (_, Data::Text(words)) => {
            *words = if let Data::Text(other) = donor.data { other } else { format!("{words}/{}", donor.name) };
        }
        _ => node.children.truncate(random.below(node.children.len())),
    }
}

fn replace_one<T>(values: &mut [T], new: T, random: &mut Random) {
    if let Some(value) = values.get_mut(random.below(values.len())) {
        *value = new;
    }
}

fn descend<'a>(node: &'a mut Node, random: &mut Random) -> &'a mut Node {
    fn count(node: &Node) -> usize {
        1 + node.children.iter().map(count).sum::<usize>()
    }
    let mut left = random.below(count(node));
    let child =
        node.children.iter().map(count).position(|size| left.checked_sub(size).map(|rest| left = rest).is_none());
    match child {
        Some(child) => descend(&mut node.children[child], random),
        None => node,
    }
}
