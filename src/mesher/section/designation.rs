//! Which NACA section a name means.

use super::ShapeError;
use super::naca::{Camber, Naca, Thickness};

/// The section that a name designates, or why it cannot be generated; nothing if it is no NACA designation.
///
/// Letter case does not matter. Nor do spaces, hyphens and underscores, except where they tell the families apart.
pub(super) fn parse(name: &str) -> Option<Result<Naca, ShapeError>> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, '-' | '_' | '\u{2010}'..='\u{2015}' | '\u{2212}');
    let name = name.to_lowercase();
    let number = name.trim_matches(is_separator).strip_prefix("naca")?;
    let (number, blunt) = number.strip_suffix("blunt").map_or((number, false), |number| (number, true));
    let groups: Vec<_> = number.split(is_separator).filter(|group| !group.is_empty()).collect();
    let (plain, lengths) = (groups.concat(), groups.iter().map(|group| group.len()).collect::<Vec<_>>());
    if plain == "0012tmr" && !blunt {
        return Some(Ok(Naca::tmr_0012()));
    }
    if let Some(family) = tabulated_family(plain.as_bytes(), &lengths) {
        return Some(Err(ShapeError::new(format!(
            "it names a NACA {family} section, which has no closed formula: give the path of its coordinate file"
        ))));
    }
    let digits: Vec<_> = plain.chars().map(|c| c.to_digit(10)).collect::<Option<_>>()?;
    let (camber, thickness) = match (&digits[..], &lengths[..]) {
        (&[1, 6, lift, tens, units], _) => (Ok(Camber::uniform_load(lift)), Thickness::modified([tens, units], 4, 5)),
        (&[height, crest, tens, units], _) => {
            (Camber::four_digit(height, crest), Thickness::four_digit([tens, units], blunt))
        }
        (&[lift, crest, reflexed, tens, units], &[5] | &[.., 2 | 3]) => {
            (Camber::five_digit(lift, [crest, reflexed]), Thickness::four_digit([tens, units], blunt))
        }
        (&[height, crest, tens, units, nose, thickest], &[6] | &[4, 2]) => {
            (Camber::four_digit(height, crest), Thickness::modified([tens, units], nose, thickest))
        }
        (&[lift, crest, reflexed, tens, units, nose, thickest], &[7] | &[5, 2]) => {
            (Camber::five_digit(lift, [crest, reflexed]), Thickness::modified([tens, units], nose, thickest))
        }
        _ => return None,
    };
    Some(camber.and_then(|camber| Naca::new(camber, thickness?)))
}

/// The family of a section whose ordinates are published only as tables. `lengths` are those of the name's groups.
fn tabulated_family(plain: &[u8], lengths: &[usize]) -> Option<&'static str> {
    match (plain, lengths) {
        // The four-digit 6412, and its modifications such as 6412-34.
        (_, [4] | [4, 2]) if plain.iter().all(u8::is_ascii_digit) => None,
        // Five digits such as 63012 could be a line of design lift 0.9, but are always written for 63-012.
        ([b'6', b'3'..=b'7', _, _, _, ..], _) | ([b'6', b'0'..=b'9', _, _, _, ..], [2, ..]) => Some("6-series"),
        ([b'7', _, _, b'a'..=b'z', ..], _) => Some("7-series"),
        ([b'8', _, _, b'a'..=b'z', ..], _) => Some("8-series"),
        ([b'1', place, ..], [2, 3]) if *place != b'6' => Some("1-series"),
        ([b'2', b'5'..=b'9', ..] | [b'3'..=b'5', b'5'..=b'9', ..], [2, 3]) => Some("2- to 5-series"),
        _ => None,
    }
}
