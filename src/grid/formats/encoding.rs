//! Numbers as binary files hold them.

/// IEEE reals or signed integers.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub real: bool,
    /// 4 or 8 bytes, or 1 for a character.
    pub width: usize,
    pub big_endian: bool,
}

impl Encoding {
    pub fn decode(self, bytes: &[u8], values: &mut [f64]) {
        match (self.real, self.width) {
            (true, 4) => self.convert(bytes, values, |word| f32::from_le_bytes(word).into()),
            (true, _) => self.convert(bytes, values, f64::from_le_bytes),
            (false, 1) => self.convert(bytes, values, |[byte]| byte.into()),
            (false, 4) => self.convert(bytes, values, |word| i32::from_le_bytes(word).into()),
            (false, _) => self.convert(bytes, values, |word| i64::from_le_bytes(word) as f64),
        }
    }

    fn convert<const N: usize>(self, bytes: &[u8], values: &mut [f64], from_little: impl Fn([u8; N]) -> f64) {
        for (value, mut word) in values.iter_mut().zip(bytes.as_chunks().0.iter().copied()) {
            if self.big_endian {
                word.reverse();
            }
            *value = from_little(word);
        }
    }
}
