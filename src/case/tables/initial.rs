//! `[initial]`: a flow to start from, instead of the free stream.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::fault::{Fault, require};
use crate::model::{Formula, InitialFlow};

/// `[initial]`. Give `checkpoint`, or `problem`, or any of the formulas.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct InitialTable {
    /// The checkpoint of another run on the same grid, with the same unknowns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<String>,
    /// A built-in flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<Builtin>,
    /// A formula for the pressure over the free stream's; by default, 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pressure: Option<String>,
    /// The same for temperature.
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<String>,
    /// The same for density, in place of `temperature`.
    #[serde(skip_serializing_if = "Option::is_none")]
    density: Option<String>,
    /// Formulas for the velocity along x, y and z, over the free stream's speed; by default, the free stream's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 2, max = 3))]
    velocity: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Builtin {
    /// Sod's shock tube: gas at rest, with a tenth of the pressure and an eighth of the density beyond x = 0.5.
    Sod,
    /// Shu's isentropic vortex, of strength 5 and radius 1, at the origin of the x-y plane and moving along x.
    Vortex,
    /// The Taylor-Green vortex, of period 2 pi, at a uniform temperature.
    TaylorGreen,
}

impl InitialTable {
    /// `None` for a checkpoint.
    pub(in crate::case) fn flow(&self) -> Result<Option<InitialFlow>, Fault> {
        let has_formulas = self.pressure.is_some() || self.velocity.is_some() || self.thermal().is_some();
        let ways = [self.checkpoint.is_some(), self.problem.is_some(), has_formulas].into_iter().filter(|&way| way);
        require(ways.count() == 1, "initial", "[initial] takes one of `checkpoint`, `problem` and formulas")?;
        let is_twice = self.density.is_some() && self.temperature.is_some();
        require(!is_twice, "initial.density", "`density` and `temperature` follow from each other: give one")?;
        match self.problem {
            Some(problem) => {
                Ok(Some(InitialFlow { is_smooth: problem != Builtin::Sod, ..problem.formulas().parse()? }))
            }
            None => has_formulas.then(|| self.parse()).transpose(),
        }
    }

    fn thermal(&self) -> Option<&String> {
        self.density.as_ref().or(self.temperature.as_ref())
    }

    fn parse(&self) -> Result<InitialFlow, Fault> {
        let parse = |key: &str, text: Option<&String>, default| {
            let formula = text.map_or(Ok(Formula::Number(default)), |text| Formula::parse(text));
            formula.map_err(|problem| Fault::at(format!("initial.{key}"), problem))
        };
        let velocity = self.velocity.as_ref().map(|texts| {
            let [x, y, z] = [0, 1, 2].map(|axis| parse(&format!("velocity.{}", axis + 1), texts.get(axis), 0.0));
            Ok::<_, Fault>([x?, y?, z?])
        });
        Ok(InitialFlow {
            pressure: parse("pressure", self.pressure.as_ref(), 1.0)?,
            thermal: parse(if self.density.is_some() { "density" } else { "temperature" }, self.thermal(), 1.0)?,
            gives_density: self.density.is_some(),
            velocity: velocity.transpose()?,
            is_smooth: false,
        })
    }
}

impl Builtin {
    fn formulas(self) -> InitialTable {
        const COOLING: &str = "(1 - (gamma - 1) * 25 / (8 * gamma * pi^2) * exp(1 - x^2 - y^2))";
        const SWIRL: &str = "5 / (2 * pi * mach * sqrt(gamma)) * exp((1 - x^2 - y^2) / 2)";
        let (pressure, temperature, velocity) = match self {
            Self::Sod => ("1 - 0.9 * (x > 0.5)".into(), "1 - 0.2 * (x > 0.5)", ["0".into(), "0".into()]),
            Self::Vortex => (
                format!("{COOLING}^(gamma / (gamma - 1))"),
                COOLING,
                [format!("1 - y * {SWIRL}"), format!("x * {SWIRL}")],
            ),
            Self::TaylorGreen => (
                "1 + gamma * mach^2 * (cos(2*x) + cos(2*y)) * (cos(2*z) + 2) / 16".into(),
                "1",
                ["sin(x) * cos(y) * cos(z)".into(), "-cos(x) * sin(y) * cos(z)".into()],
            ),
        };
        let (pressure, temperature, velocity) = (Some(pressure), Some(temperature.into()), Some(velocity.into()));
        InitialTable { pressure, temperature, velocity, ..InitialTable::default() }
    }
}
