//! What the two containers, ADF and HDF5, have in common.

use std::rc::Rc;

pub(super) type Result<T> = std::result::Result<T, String>;

/// A node as its container holds it.
pub(super) trait Stored {
    /// The names of its children, each with what `open` needs besides.
    fn members(&self) -> &[(String, u64)];
    fn open(&self, member: &(String, u64)) -> Result<Rc<dyn Stored>>;
    /// Its type in the standard, such as `Zone_t`.
    fn label(&self) -> Result<String>;
    /// The file, which may be empty, and the path that it stands for.
    fn link(&self) -> Result<Option<(String, String)>>;
    /// Its data, if it has any. The file is known to hold all that the shape promises.
    fn array(&self) -> Result<Option<Box<dyn Array + '_>>>;
}

/// Numbers or characters.
pub(super) trait Array {
    /// With the fastest index first.
    fn shape(&self) -> Vec<usize>;
    /// What it takes up in the file.
    fn bytes(&self) -> u64;
    /// Hands over all the values, in order, a batch at a time.
    fn read(&self, sink: &mut dyn FnMut(&[f64])) -> Result<()>;
}

pub(super) fn values(array: &dyn Array, most: usize) -> Result<Vec<f64>> {
    let count = array.shape().into_iter().fold(1, usize::saturating_mul);
    if count > most {
        return Err(format!("it has {count} values, where at most {most} belong"));
    }
    let mut values = Vec::with_capacity(count);
    array.read(&mut |batch| values.extend_from_slice(batch))?;
    Ok(values)
}

pub(super) fn text(array: &dyn Array) -> Result<String> {
    Ok(name(&values(array, 8192)?.into_iter().map(|code| code as i32 as u8).collect::<Vec<_>>()))
}

/// One line of text, from characters that are padded with blanks or end at a zero.
pub(super) fn name(bytes: &[u8]) -> String {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(bytes).replace(char::is_control, " ").trim().to_owned()
}
