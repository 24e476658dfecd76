//! The columns of a table, and how a line is split into them.

/// The quantities that a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    X,
    Cp,
    Cf,
    Station,
    Alpha,
    Cl,
    Cd,
    Cm,
}

/// In the order in which they are tried. The last stands for any run of blanks.
pub(super) const SEPARATORS: [char; 4] = [';', '\t', ',', ' '];

/// A separator between quotes is text. Blanks may stand before the quotes, which CSV readers do not allow.
pub(super) fn cells(line: &str, separator: char) -> Vec<String> {
    let mut is_quoted = false;
    let parts = line.split(|character: char| {
        is_quoted ^= character == '"';
        !is_quoted && (character == separator || separator == ' ' && character == '\t')
    });
    let parts = parts.filter(|part| separator != ' ' || !part.is_empty());
    parts.map(|part| part.trim().trim_matches(['"', '\'']).trim().to_owned()).collect()
}
