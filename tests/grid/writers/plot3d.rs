//! Plot3D in every flavour.

use fulmar::grid::Block;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i32),
    Real(f64),
}

/// A file's records: the block count if it has one, the sizes, then each block.
pub struct Records(pub Vec<Vec<Number>>);

impl Records {
    pub fn new(blocks: &[Block], dimensions: usize, counted: bool, iblank: Option<i32>) -> Self {
        let count = counted.then(|| vec![Number::Integer(blocks.len() as i32)]);
        let sizes = blocks.iter().flat_map(|block| block.size().into_iter().take(dimensions));
        let data = blocks.iter().map(|block| {
            let nodes = block.read_all().unwrap();
            let reals = (0..dimensions).flat_map(|c| nodes.iter().map(move |node| Number::Real(node[c])));
            reals.chain(nodes.iter().filter_map(|_| iblank.map(Number::Integer))).collect()
        });
        Self(count.into_iter().chain([sizes.map(|n| Number::Integer(n as i32)).collect()]).chain(data).collect())
    }

    /// Style 0 is plain, 1 has commas and repeats, 2 has D exponents, 3 has tabs and no leading zeros.
    pub fn text(&self, style: usize) -> String {
        let spell = |number: Number| match number {
            Number::Integer(value) => value.to_string(),
            Number::Real(value) if style == 2 => format!("{value:+E}").replace('E', "D"),
            Number::Real(value) if style == 3 && value != 0.0 => {
                format!(" {value}").replace(" 0.", ".").replace("-0.", "-.")
            }
            Number::Real(value) => format!("{value:e}"),
        };
        let line = |record: &Vec<Number>| {
            let words = record.chunk_by(|a, b| style == 1 && a == b).map(|run| match run.len() {
                1 => spell(run[0]),
                repeats => format!("{repeats}*{}", spell(run[0])),
            });
            let words: Vec<_> = words.collect();
            words.chunks(5).map(|row| row.join([" ", ",  ", "  ", "\t"][style]) + "\n").collect::<String>()
        };
        self.0.iter().map(line).collect()
    }

    pub fn binary(&self, big_endian: bool, single: bool, marked: bool) -> Vec<u8> {
        let encode = |number: &Number| {
            let mut bytes = match *number {
                Number::Integer(value) => value.to_le_bytes().to_vec(),
                Number::Real(value) if single => (value as f32).to_le_bytes().to_vec(),
                Number::Real(value) => value.to_le_bytes().to_vec(),
            };
            if big_endian {
                bytes.reverse();
            }
            bytes
        };
        let record = |record: &Vec<Number>| {
            let body: Vec<u8> = record.iter().flat_map(encode).collect();
            let mark = if marked { encode(&Number::Integer(body.len() as i32)) } else { Vec::new() };
            [&mark[..], &body, &mark].concat()
        };
        self.0.iter().flat_map(record).collect()
    }
}
