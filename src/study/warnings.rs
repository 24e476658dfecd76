//! The warnings of a study's rows, as one list.

use crate::output::as_text;

/// The most rows that a warning names.
const NAMED: usize = 6;

/// Each text once. One that holds for some rows only is led by their names.
pub(super) fn merged<'a>(rows: impl IntoIterator<Item = (String, &'a Vec<String>)>) -> Vec<String> {
    let (mut texts, mut count) = (Vec::<(&String, Vec<String>)>::new(), 0);
    for (name, warnings) in rows {
        count += 1;
        for warning in warnings {
            match texts.iter_mut().find(|(text, _)| *text == warning) {
                Some((_, names)) => names.push(name.clone()),
                None => texts.push((warning, vec![name.clone()])),
            }
        }
    }
    let line = |(text, names): (&String, Vec<String>)| match names.len() {
        all if all == count => text.clone(),
        few if few <= NAMED => format!("{}: {text}", names.join("; ")),
        many => format!("{} and {} more: {text}", names[..NAMED].join("; "), many - NAMED),
    };
    texts.into_iter().map(line).collect()
}

/// A list as one line of a table's cell.
pub(super) fn in_cell(warnings: &[String]) -> String {
    as_text(&warnings.join(" | ").replace('\n', " ")).into_owned()
}
