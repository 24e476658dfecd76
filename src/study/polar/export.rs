//! An airfoil's polar in the formats of other programs: a file for each stream, of the points that have converged.

use std::fs;
use std::path::{Path, PathBuf};

use super::characteristics::first_peak;
use super::extrapolation::{self, Row};
use super::point::{Point, Request, groups};
use super::stream::Stream;
use crate::case::{Case, CaseError, Setup};
use crate::output::report::subject;
use crate::output::{OutputError, replacing};
use crate::solver::{Coefficients, Status};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A format of another program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Export {
    /// XFOIL's polar file
    Xfoil,
    /// An airfoil table of AeroDyn 15, for OpenFAST
    Aerodyn,
}

impl Export {
    fn path(self, folder: &Path, stream: Stream) -> PathBuf {
        folder.join(match self {
            Self::Xfoil => format!("xfoil_{}.pol", stream.name()),
            Self::Aerodyn => format!("aerodyn_{}.dat", stream.name()),
        })
    }
}

/// Where the files of these streams would be, in any format.
pub(super) fn all_paths(folder: &Path, streams: impl Iterator<Item = Stream>) -> Vec<PathBuf> {
    paths(folder, &[Export::Xfoil, Export::Aerodyn], streams.collect())
}

fn paths(folder: &Path, formats: &[Export], mut streams: Vec<Stream>) -> Vec<PathBuf> {
    streams.dedup();
    streams.into_iter().flat_map(|stream| formats.iter().map(move |format| format.path(folder, stream))).collect()
}

/// Checks that the case suits the formats, and gives the files that are to be written.
pub(super) fn plan(
    folder: &Path,
    case: &Case,
    setup: &Setup,
    formats: &[Export],
    wanted: &[Request],
) -> Result<Vec<PathBuf>, CaseError> {
    if !formats.is_empty() && setup.grid.dimensions != 2 {
        return Err(case.refusal("grid", "XFOIL's and AeroDyn's tables are of a 2-D section, and this grid is 3-D"));
    }
    Ok(paths(folder, formats, wanted.iter().map(|request| request.0).collect()))
}

pub(super) fn write(folder: &Path, formats: &[Export], points: &[Point], setup: &Setup) -> Result<(), OutputError> {
    for (_, curve) in groups(points, |point| point.request().0.name(), |point| point.alpha) {
        let good = curve.iter().filter(|point| point.status == Status::Converged);
        let mut rows = Vec::from_iter(good.filter_map(|&point| Some((point, point.forces?))));
        rows.dedup_by(|a, b| (a.0.alpha - b.0.alpha).abs() < 1e-3);
        for &format in formats.iter().filter(|_| !rows.is_empty()) {
            let table = Table { rows: &rows, stream: curve[0].request().0, setup };
            let text =
                if format == Export::Xfoil { table.xfoil() } else { table.aerodyn(first_peak(&curve).is_some()) };
            replacing(&format.path(folder, table.stream), |path| fs::write(path, text))?;
        }
    }
    Ok(())
}

struct Table<'a> {
    rows: &'a [(&'a Point, Coefficients)],
    stream: Stream,
    setup: &'a Setup,
}

impl Table<'_> {
    /// Over the reference length, in millions; zero for an inviscid flow.
    fn reynolds(&self) -> f64 {
        let Setup { problem, settings, .. } = self.setup;
        let own = Some(problem.flow.unit_reynolds * problem.reference.length).filter(|reynolds| reynolds.is_finite());
        let at_altitude = settings.flow.altitude.map(|_| self.stream.mach / problem.flow.mach);
        let swept = self.stream.variation.reynolds.zip(settings.flow.reynolds).map(|(swept, own)| swept / own);
        own.unwrap_or(0.0) * swept.or(at_altitude).unwrap_or(1.0) / 1e6
    }

    /// On one line, whatever a file's name has in it.
    fn title(&self) -> String {
        format!("{}{}", subject(&self.setup.settings), self.stream.variation)
            .replace('°', " deg")
            .replace(char::is_control, " ")
    }

    /// The columns of XFOIL 6.99, but for its last two, which count panels.
    fn xfoil(&self) -> String {
        let Setup { problem, settings, .. } = self.setup;
        let (turbulence, is_free) = (problem.turbulence, problem.flow.model.properties().predicts_transition);
        let untripped = if is_free || !problem.flow.model.is_turbulent() { 1.0 } else { 0.0 };
        let top = turbulence.trip_x_over_c.or(turbulence.trip).unwrap_or(untripped);
        let bottom = turbulence.trip_lower_x_over_c.or(turbulence.trip_lower).unwrap_or(top);
        let n_crit = if is_free { turbulence.critical_amplification() } else { 0.0 };
        let row = |(point, Coefficients { cl, cd, cd_pressure, cm, .. }): &(&Point, Coefficients)| {
            let found = point.transition.filter(|_| settings.has_laminar_runs());
            let [upper, lower] = found.map_or([top, bottom], |at| [at.upper, at.lower]);
            format!("{:8.3}{cl:9.4}{cd:10.5}{cd_pressure:10.5}{cm:9.4}{upper:9.4}{lower:9.4}\n", point.alpha)
        };
        let lines = [
            format!("  \n       Fulmar        Version {VERSION}\n  \n Calculated polar for: {}\n  ", self.title()),
            " 1 1 Reynolds number fixed          Mach number fixed         \n  ".into(),
            format!(" xtrf = {top:7.3} (top)    {bottom:9.3} (bottom)  "),
            format!(
                " Mach = {:7.3}     Re = {:9.3} e 6     Ncrit = {n_crit:7.3}{n_crit:7.3}\n  ",
                self.stream.mach,
                self.reynolds()
            ),
            "   alpha    CL        CD       CDp       CM     Top_Xtr  Bot_Xtr".into(),
            "  ------ -------- --------- --------- -------- -------- --------".into(),
            self.rows.iter().map(row).collect(),
        ];
        lines.join("\n")
    }

    /// Only a curve that passes the stall can be continued to all angles.
    fn aerodyn(&self, has_stall: bool) -> String {
        let solved =
            Vec::from_iter(self.rows.iter().map(|(point, forces)| [point.alpha, forces.cl, forces.cd, forces.cm]));
        let [before, after] = extrapolation::round(&solved).filter(|_| has_stall).unwrap_or_default();
        let added = if after.is_empty() {
            tracing::warn!(
                "the polar at {} does not pass the stall, so its AeroDyn table has only the solved angles",
                self.stream
            );
            "No row is extrapolated".to_owned()
        } else {
            format!(
                "Rows outside {} to {} degrees are extrapolated by Viterna's method",
                solved[0][0],
                solved[solved.len() - 1][0]
            )
        };
        let rows = [before, solved, after].concat();
        let row = |[alpha, cl, cd, cm]: &Row| format!("{alpha:10.3}{:10.4}{cd:10.5}{:10.4}\n", tidy(*cl), tidy(*cm));
        let keys = [
            ("1".to_owned(), "InterpOrd"),
            ("1".into(), "NonDimArea"),
            ("0".into(), "NumCoords"),
            ("\"unused\"".into(), "BL_file"),
            ("1".into(), "NumTabs"),
            (format!("{:.6}", self.reynolds()), "Re"),
            ("0".into(), "UserProp"),
            ("False".into(), "InclUAdata"),
            (rows.len().to_string(), "NumAlf"),
        ];
        format!(
            "! AirfoilInfo input file for AeroDyn, from Fulmar {VERSION}\n! {}, Mach {}\n! {added}\n{}!    Alpha        Cl        Cd        Cm\n{}",
            self.title(),
            self.stream.mach,
            String::from_iter(keys.map(|(value, key)| format!("{value:<14}{key}\n"))),
            String::from_iter(rows.iter().map(row))
        )
    }
}

/// So that round-off is not printed as a negative zero.
fn tidy(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}
