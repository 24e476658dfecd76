//! Plot3D as text, in the forms that Fortran's list-directed input takes.

use super::layout::{Layout, Medium, Values};
use crate::grid::Block;

pub(super) fn parse(text: &str) -> Result<Vec<Block>, String> {
    let start = Words { text, at: title_length(text) };
    let length = start.clone().try_fold(0usize, |sum, word| Ok::<_, String>(sum.saturating_add(start.run(word)?.0)))?;
    let first_line = text[start.at..].split(['\n', '\r']).next().unwrap_or_default();
    let lone = Words { text: first_line, at: 0 }.nth(1).is_none() && !first_line.contains('*');
    let medium = Medium { length, unit: "numbers", integer: 1, reals: &[1], starts_with_count: Some(lone) };

    let runs = start.clone().map_while(|word| {
        let (repeats, value) = start.run(word).ok()?;
        Some(std::iter::repeat_n(value.parse().ok().filter(|&size: &usize| size > 0)?, repeats))
    });
    let mut numbers = Numbers { words: start.clone(), value: 0.0, repeats: 0 };
    match Layout::find(runs.flatten(), &medium) {
        Ok(layout) => layout.read(&mut numbers),
        // A word that is not a number explains a wrong count better than the count does.
        Err(problem) => Err(start.clone().find_map(|word| numbers.load(word).err()).unwrap_or(problem)),
    }
}

/// The length of the lines before the first that starts with a whole number.
fn title_length(text: &str) -> usize {
    let starts_data = |line: &str| {
        Words { text: line, at: 0 }
            .next()
            .is_some_and(|word| !word.text.contains(|c: char| c.is_alphabetic() || c == '#'))
    };
    text.split_inclusive(['\n', '\r']).take_while(|line| !starts_data(line)).map(str::len).sum()
}

/// The words between blanks, commas and semicolons.
#[derive(Clone)]
struct Words<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    #[inline]
    fn next(&mut self) -> Option<Word<'a>> {
        let separates = |byte: u8| byte <= b' ' || byte == b',' || byte == b';';
        let bytes = self.text.as_bytes();
        let start = self.at + bytes[self.at..].iter().position(|&byte| !separates(byte))?;
        let mut star = None;
        self.at = start;
        loop {
            // Digits, points and minus signs are passed over with one comparison.
            let rest = &bytes[self.at..];
            self.at += rest.iter().position(|&byte| byte <= b',' || byte == b';').unwrap_or(rest.len());
            match bytes.get(self.at) {
                Some(b'*') => star = Some(self.at - start),
                Some(&byte) if !separates(byte) => {}
                _ => return Some(Word { text: &self.text[start..self.at], start, star }),
            }
            self.at += 1;
        }
    }
}

impl<'a> Words<'a> {
    /// A word as a number of repeats and a value: `3*0.5` is three halves.
    #[inline]
    fn run(&self, word: Word<'a>) -> Result<(usize, &'a str), String> {
        let Some(star) = word.star else { return Ok((1, word.text)) };
        let repeats = word.text[..star].parse().ok().filter(|&repeats| repeats > 0);
        Ok((repeats.ok_or_else(|| self.refuse(word))?, &word.text[star + 1..]))
    }

    #[cold]
    fn refuse(&self, word: Word) -> String {
        let line = self.text[..word.start].matches('\n').count() + 1;
        format!("line {line}: {:?} is not a number", word.text.chars().take(40).collect::<String>())
    }
}

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    start: usize,
    star: Option<usize>,
}

struct Numbers<'a> {
    words: Words<'a>,
    value: f64,
    /// How many times `value` is still to be given.
    repeats: usize,
}

impl<'a> Numbers<'a> {
    #[inline]
    fn load(&mut self, word: Word<'a>) -> Result<(), String> {
        let (repeats, text) = self.words.run(word)?;
        self.value = text.parse().ok().or_else(|| fortran_real(text)).ok_or_else(|| self.words.refuse(word))?;
        self.repeats = repeats;
        Ok(())
    }
}

impl Values for Numbers<'_> {
    #[inline]
    fn real(&mut self) -> Result<f64, String> {
        if self.repeats == 0 {
            let word = self.words.next().ok_or("ends early")?;
            self.load(word)?;
        }
        self.repeats -= 1;
        Ok(self.value)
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
