//! The error of the finest of three grids, each with twice the cells of the last along every index.
//!
//! The grid-convergence index is Roache's (1994), with the rule for its order and its factor of safety from Oberkampf
//! and Roy, *Verification and Validation in Scientific Computing* (2010), chapter 8.

use serde::Serialize;

const FORMAL_ORDER: f64 = 2.0;
/// Grids are in the asymptotic range if the observed order is within this share of the formal one.
const ASYMPTOTIC: f64 = 0.1;
const LOWEST_ORDER: f64 = 0.5;
/// The factors of safety in that range, and outside it.
const SAFETY: [f64; 2] = [1.25, 3.0];
/// What a converged run leaves uncertain.
const NOISE: f64 = 1e-8;

/// How a coefficient behaves as the grid is refined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Convergence {
    /// It settles at about the scheme's order.
    Asymptotic,
    /// It settles, but not at the scheme's order.
    Monotone,
    /// Its changes alternate in sign.
    Oscillating,
    /// Its changes grow.
    Diverging,
    /// It changes by no more than round-off.
    Unchanged,
}

/// A coefficient's discretisation error, from three grids.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Its value on the finest.
    pub finest: f64,
    /// How it behaves.
    pub convergence: Convergence,
    /// The observed order, and Richardson's extrapolation with it, if the values settle.
    pub order: Option<f64>,
    /// Its value on an infinitely fine grid.
    pub extrapolated: Option<f64>,
    /// The half-width of the interval round the finest grid's value; and the same over that value, unless that is
    /// unchanged, as a coefficient that symmetry makes zero is.
    pub error: f64,
    /// The grid convergence index, as a fraction.
    pub gci: Option<f64>,
    /// The finest grid's value, less and plus `error`.
    pub interval: [f64; 2],
}

impl Estimate {
    pub(crate) fn new([coarse, medium, finest]: [f64; 3]) -> Self {
        let (earlier, last) = (medium - coarse, finest - medium);
        let (order, range) = ((earlier / last).log2(), earlier.abs().max(last.abs()).max((finest - coarse).abs()));
        let beyond = |order: f64| last / (order.exp2() - 1.0);
        let (convergence, error) = if range < NOISE {
            (Convergence::Unchanged, NOISE)
        } else if !order.is_finite() {
            (Convergence::Oscillating, SAFETY[1] * range)
        } else if order <= 0.0 {
            (Convergence::Diverging, SAFETY[1] * range.max(beyond(LOWEST_ORDER).abs()))
        } else if (order / FORMAL_ORDER - 1.0).abs() <= ASYMPTOTIC {
            (Convergence::Asymptotic, SAFETY[0] * beyond(FORMAL_ORDER).abs())
        } else {
            (Convergence::Monotone, SAFETY[1] * beyond(order.clamp(LOWEST_ORDER, FORMAL_ORDER)).abs())
        };
        let order = matches!(convergence, Convergence::Asymptotic | Convergence::Monotone).then_some(order);
        let (extrapolated, interval) = (order.map(|order| finest + beyond(order)), [finest - error, finest + error]);
        let gci = (convergence != Convergence::Unchanged).then(|| error / finest.abs());
        Self { finest, convergence, order, extrapolated, error, gci, interval }
    }

    pub(crate) fn gci_in_percent(&self) -> String {
        self.gci.map_or("-".into(), |gci| format!("{:.3}%", 100.0 * gci))
    }
}

impl Convergence {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Asymptotic => "asymptotic",
            Self::Monotone => "not asymptotic",
            Self::Oscillating => "not asymptotic: oscillates",
            Self::Diverging => "not asymptotic: diverges",
            Self::Unchanged => "unchanged",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_law_gives_back_its_order_and_its_limit() {
        for (order, convergence) in
            [(2.0, Convergence::Asymptotic), (1.0, Convergence::Monotone), (3.0, Convergence::Monotone)]
        {
            let found = Estimate::new([4.0, 2.0, 1.0].map(|size: f64| 0.7 - 0.01 * size.powf(order)));
            assert!((found.order.unwrap() - order).abs() < 1e-9 && (found.extrapolated.unwrap() - 0.7).abs() < 1e-12);
            assert!(found.convergence == convergence && (found.interval[0]..found.interval[1]).contains(&0.7));
        }
    }

    /// The example of NASA's NPARC tutorial, "Examining Spatial (Grid) Convergence".
    #[test]
    fn a_published_study_has_its_published_order_and_limit() {
        let found = Estimate::new([0.96178, 0.96854, 0.97050]);
        assert!((found.order.unwrap() - 1.78617).abs() < 1e-5 && (found.extrapolated.unwrap() - 0.97130).abs() < 1e-5);
    }

    #[test]
    fn values_that_do_not_settle_have_no_limit_and_a_wide_interval() {
        use Convergence::{Diverging, Oscillating};
        for (values, convergence) in
            [([1.0, 1.2, 1.1], Oscillating), ([1.0, 1.2, 1.2], Oscillating), ([1.0, 1.1, 1.3], Diverging)]
        {
            let found = Estimate::new(values);
            assert!(found.convergence == convergence && found.extrapolated.is_none() && found.error > 0.5, "{found:?}");
        }
        assert_eq!(Estimate::new([1e-12, -3e-11, 2e-12]).convergence, Convergence::Unchanged);
    }
}
