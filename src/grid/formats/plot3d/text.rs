//! Plot3D as text, in the forms that Fortran's list-directed input takes.

use std::io::{BufRead, Read};
use std::iter;

use super::layout::{Header, Storage, Values};
use crate::grid::Block;
use crate::grid::formats::input::{Input, unreadable};

/// The bytes of text that are looked at together.
const CHUNK: u64 = 1 << 18;

pub(super) fn parse(input: &Input) -> Result<Vec<Block>, String> {
    let (title, first_line) = title(input.head());
    let lone = words_of(first_line).nth(1).is_none() && !first_line.contains(&b'*');
    let start = || Numbers::new(input, title);

    let mut leading = start()?;
    let runs = iter::from_fn(|| {
        let (repeats, value) = leading.run().ok()??;
        Some(iter::repeat_n(value.parse().ok().filter(|&size: &usize| size > 0)?, repeats))
    });
    let header = Header::new(runs.flatten(), Storage { unit: "numbers", integer: 1, reals: &[1] });
    let (mut counted, mut length, longest) = (start()?, 0usize, header.longest());
    while let Some((repeats, _)) = counted.run()?.filter(|_| length <= longest) {
        length = length.saturating_add(repeats);
    }

    let mut numbers = start()?;
    match header.choose(length, Some(lone)) {
        Ok(layout) => layout.read(&mut numbers),
        // A word that is not a number explains a wrong count better than the count does.
        Err(problem) => {
            let loads = iter::from_fn(|| numbers.load().transpose());
            Err(loads.take(longest).find_map(Result::err).unwrap_or(problem))
        }
    }
}

#[inline]
fn separates(byte: u8) -> bool {
    byte <= b' ' || byte == b',' || byte == b';'
}

fn words_of(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| separates(byte)).filter(|word| !word.is_empty())
}

/// The length of the lines before the first that starts with a whole number, and that line.
fn title(head: &[u8]) -> (usize, &[u8]) {
    let is_data = |word| !String::from_utf8_lossy(word).contains(|c: char| c.is_alphabetic() || c == '#');
    let mut length = 0;
    for line in head.split_inclusive(|byte| b"\n\r".contains(byte)) {
        if words_of(line).next().is_some_and(is_data) {
            return (length, line);
        }
        length += line.len();
    }
    (length, &[])
}

/// The words between blanks, commas and semicolons, as numbers.
struct Numbers<'a> {
    stream: Box<dyn BufRead + 'a>,
    /// A chunk of the file that ends between words.
    text: String,
    lines_before: usize,
    /// Where in `text` the last word starts and ends.
    start: usize,
    end: usize,
    value: f64,
    /// How many times `value` is still to be given.
    repeats: usize,
}

impl<'a> Numbers<'a> {
    fn new(input: &'a Input, title: usize) -> Result<Self, String> {
        let mut stream = input.stream().map_err(unreadable)?;
        stream.read_exact(&mut vec![0; title]).map_err(unreadable)?;
        let lines_before = line_ends(&input.head()[..title]);
        Ok(Self { stream, text: String::new(), lines_before, start: 0, end: 0, value: 0.0, repeats: 0 })
    }

    /// Moves on to the next chunk, if there is one.
    #[cold]
    fn refill(&mut self) -> Result<bool, String> {
        self.lines_before += line_ends(self.text.as_bytes());
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        (&mut self.stream).take(CHUNK).read_to_end(&mut bytes).map_err(unreadable)?;
        let mut rest = (&mut self.stream).take(CHUNK);
        while bytes.last().is_some_and(|&byte| !separates(byte))
            && (&mut rest).take(1).read_to_end(&mut bytes).map_err(unreadable)? > 0
        {}
        self.text = String::from_utf8(bytes).unwrap_or_else(|text| String::from_utf8_lossy(text.as_bytes()).into());
        (self.start, self.end) = (0, 0);
        if rest.limit() == 0 {
            return Err(self.refuse());
        } else if self.text.len() as u64 == CHUNK && self.text.bytes().all(separates) {
            return Err(format!("line {}: {CHUNK} bytes follow with no number in them", self.lines_before + 1));
        }
        Ok(!self.text.is_empty())
    }

    /// The next word as a number of repeats and a value: `3*0.5` is three halves.
    #[inline]
    fn run(&mut self) -> Result<Option<(usize, &str)>, String> {
        self.start = loop {
            match self.text.as_bytes()[self.end..].iter().position(|&byte| !separates(byte)) {
                Some(gap) => break self.end + gap,
                None if self.refill()? => {}
                None => return Ok(None),
            }
        };
        let (bytes, mut star) = (self.text.as_bytes(), None);
        self.end = self.start;
        loop {
            // Digits, points and minus signs are passed over with one comparison.
            let rest = &bytes[self.end..];
            self.end += rest.iter().position(|&byte| byte <= b',' || byte == b';').unwrap_or(rest.len());
            match bytes.get(self.end) {
                Some(b'*') => star = Some(self.end),
                Some(&byte) if !separates(byte) => {}
                _ => break,
            }
            self.end += 1;
        }
        let Some(star) = star else { return Ok(Some((1, &self.text[self.start..self.end]))) };
        let repeats = self.text[self.start..star].parse().ok().filter(|&repeats| repeats > 0);
        Ok(Some((repeats.ok_or_else(|| self.refuse())?, &self.text[star + 1..self.end])))
    }

    /// Takes in the next word, if there is one.
    #[inline]
    fn load(&mut self) -> Result<Option<()>, String> {
        let Some((repeats, text)) = self.run()? else { return Ok(None) };
        self.value = text.parse().ok().or_else(|| fortran_real(text)).ok_or_else(|| self.refuse())?;
        self.repeats = repeats;
        Ok(Some(()))
    }

    #[inline]
    fn real(&mut self) -> Result<f64, String> {
        if self.repeats == 0 {
            self.load()?.ok_or("ends early")?;
        }
        self.repeats -= 1;
        Ok(self.value)
    }

    #[cold]
    fn refuse(&self) -> String {
        let (before, rest) = self.text.split_at(self.start);
        let word: String = rest.chars().take_while(|&c| !u8::try_from(c).is_ok_and(separates)).take(40).collect();
        format!("line {}: {word:?} is not a number", self.lines_before + line_ends(before.as_bytes()) + 1)
    }
}

fn line_ends(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

impl Values for Numbers<'_> {
    fn reals(&mut self, values: &mut [f64]) -> Result<(), String> {
        values.iter_mut().try_for_each(|value| self.real().map(|real| *value = real))
    }

    fn integer(&mut self) -> Result<i64, String> {
        let value = self.real()?;
        if value.fract() != 0.0 {
            return Err(format!("has {value} where its length calls for iblank; is a size missing from the header?"));
        }
        Ok(value as i64)
    }
}

/// A number whose exponent has a `D`, or, as Fortran writes three-digit exponents, no letter at all.
fn fortran_real(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['D', 'd']).or_else(|| {
        let parts = text.split_at_checked(text.len().checked_sub(4)?)?;
        (parts.0.contains('.') && parts.1.starts_with(['+', '-'])).then_some(parts)
    })?;
    let mut buffer = [b'e'; 64];
    let spelt = buffer.get_mut(..mantissa.len() + 1 + exponent.len())?;
    spelt[..mantissa.len()].copy_from_slice(mantissa.as_bytes());
    spelt[mantissa.len() + 1..].copy_from_slice(exponent.as_bytes());
    str::from_utf8(spelt).ok()?.parse().ok()
}
