//! A measured number, and the limit that it must keep.

use std::fmt;
use std::path::Path;

use crate::output::{self, OutputError};

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub quantity: String,
    pub value: f64,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// A reference, and the percentage by which the value may differ from it.
    Percent(f64, f64),
    /// A reference, and the amount by which the value may differ from it.
    Within(f64, f64),
    Between(f64, f64),
    AtMost(f64),
    AtLeast(f64),
    /// The value is only shown.
    None,
}

impl Check {
    /// A value that is not a number keeps no limit.
    pub fn passes(&self) -> bool {
        match self.limit {
            Limit::Percent(reference, percent) => (100.0 * (self.value / reference - 1.0)).abs() <= percent,
            Limit::Within(reference, amount) => (self.value - reference).abs() <= amount,
            Limit::Between(least, most) => (least..=most).contains(&self.value),
            Limit::AtMost(most) => self.value <= most,
            Limit::AtLeast(least) => self.value >= least,
            Limit::None => true,
        }
    }

    /// The quantity, its value, the reference, their difference, the limit and the verdict.
    pub fn cells(&self) -> [String; 6] {
        let against = |reference, difference, limit| [format!("{:.6}", Digits(reference)), difference, limit];
        let alone = |limit| [String::new(), String::new(), limit];
        let [reference, difference, limit] = match self.limit {
            Limit::Percent(reference, percent) => {
                against(reference, format!("{:+.2}%", 100.0 * (self.value / reference - 1.0)), format!("{percent}%"))
            }
            Limit::Within(reference, amount) => {
                against(reference, format!("{:.2}", Digits(self.value - reference)), format!("{:.3}", Digits(amount)))
            }
            Limit::Between(least, most) => alone(format!("{:.6} to {:.6}", Digits(least), Digits(most))),
            Limit::AtMost(most) => alone(format!("at most {:.3}", Digits(most))),
            Limit::AtLeast(least) => alone(format!("at least {:.3}", Digits(least))),
            Limit::None => alone(String::new()),
        };
        let verdict = if self.limit == Limit::None { "" } else { ["MISS", "ok"][usize::from(self.passes())] };
        [self.quantity.clone(), format!("{:.6}", Digits(self.value)), reference, difference, limit, verdict.into()]
    }
}

/// A number whose precision counts significant digits.
struct Digits(f64);

impl fmt::Display for Digits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rounded = format!("{:.*e}", formatter.precision().unwrap_or(6) - 1, self.0).parse().unwrap_or(self.0);
        if rounded != 0.0 && f64::abs(rounded) < 1e-4 {
            write!(formatter, "{rounded:e}")
        } else {
            write!(formatter, "{rounded}")
        }
    }
}

/// Each check goes with its study's name.
pub(super) fn write_table(path: &Path, checks: &[(&str, Check)]) -> Result<(), OutputError> {
    output::replacing(path, |path| {
        let mut rows = csv::WriterBuilder::new().has_headers(false).from_path(path)?;
        rows.write_record(["study", "quantity", "value", "reference", "difference", "limit", "verdict"])?;
        checks.iter().try_for_each(|(study, check)| rows.serialize((study, check.cells())))?;
        rows.flush()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_limit_admits_what_is_inside_and_nothing_else() {
        let limits = [
            (Limit::Percent(-2.0, 1.0), -2.019, -1.979),
            (Limit::Within(1.0, 0.1), 0.91, 1.11),
            (Limit::Between(1.0, 2.0), 2.0, 0.99),
            (Limit::AtMost(1.0), 1.0, 1.01),
            (Limit::AtLeast(1.0), 1.0, 0.99),
        ];
        for (limit, inside, outside) in limits {
            let verdict = |value| Check { quantity: String::new(), value, limit }.cells()[5].clone();
            assert_eq!([inside, outside, f64::NAN].map(verdict), ["ok", "MISS", "MISS"], "{limit:?}");
        }
    }

    #[test]
    fn numbers_are_shown_to_their_significant_digits() {
        let check = Check { quantity: "CD".into(), value: 0.003_590_812_3, limit: Limit::Percent(0.003_597_2, 0.5) };
        assert_eq!(check.cells(), ["CD", "0.00359081", "0.0035972", "-0.18%", "0.5%", "ok"]);
        assert_eq!(format!("{:.2}", Digits(-1.26e-13)), "-1.3e-13");
    }
}
