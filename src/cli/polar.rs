//! `fulmar polar`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;

use clap::Args;

use super::arguments::{RunArguments, count};
use super::{Exit, Failure, columns, print, progress};
use crate::exchange::Comm;
use crate::output::warning_lines;
use crate::solver::Status;
use crate::study::{self, Export, MOST_POINTS, Point, Sweep};

#[derive(Args)]
#[command(group = clap::ArgGroup::new("sweep").required(true).multiple(true))]
pub struct PolarArguments {
    #[command(flatten)]
    pub run: RunArguments,
    /// Angles of attack in degrees: FIRST:LAST:STEP, or a list such as 0,2,5 or 0:8:2,9,10
    #[arg(long, value_name = "VALUES", group = "sweep", allow_hyphen_values = true, value_parser = values)]
    alpha: Vec<Values>,
    /// Lift coefficients to find the angles for
    #[arg(long, value_name = "VALUES", group = "sweep", allow_hyphen_values = true, value_parser = values)]
    cl: Vec<Values>,
    /// Mach numbers, at each of which all the angles and lifts are solved
    #[arg(long, value_name = "VALUES", group = "sweep", value_parser = values)]
    mach: Vec<Values>,
    /// Reynolds numbers, likewise
    #[arg(long, value_name = "VALUES", group = "sweep", value_parser = values)]
    reynolds: Vec<Values>,
    /// Angles of sideslip in degrees, likewise
    #[arg(long, value_name = "VALUES", group = "sweep", allow_hyphen_values = true, value_parser = values)]
    beta: Vec<Values>,
    /// Deflections of grid.flap in degrees, likewise
    #[arg(long, value_name = "VALUES", group = "sweep", allow_hyphen_values = true, value_parser = values)]
    flap: Vec<Values>,
    /// Also write an airfoil's polar for these programs
    #[arg(long, value_name = "FORMATS", value_enum, value_delimiter = ',', ignore_case = true)]
    export: Vec<Export>,
    /// Points to solve at once [default: as suits the case and the machine]
    #[arg(long, value_name = "N", value_parser = count)]
    workers: Option<NonZeroUsize>,
}

/// The numbers, and warnings about the ranges that gave them.
#[derive(Clone, Debug, PartialEq)]
struct Values(Vec<f64>, Vec<String>);

pub fn polar(arguments: &PolarArguments, ranks: Comm, interrupt: &AtomicBool) -> Result<Exit, Failure> {
    let (out, all) =
        (arguments.run.case.out(), |lists: &[Values]| lists.iter().flat_map(|list| list.0.clone()).collect());
    let case = arguments.run.case.read().map_err(|error| Failure::of_case(&error, &out))?;
    let PolarArguments { mach, alpha, cl, reynolds, beta, flap, .. } = arguments;
    let lists = [mach, alpha, cl, reynolds, beta, flap].into_iter().flatten();
    let sweep = Sweep {
        mach: all(mach),
        alpha: all(alpha),
        cl: all(cl),
        reynolds: all(reynolds),
        beta: all(beta),
        flap: all(flap),
        exports: arguments.export.clone(),
        workers: arguments.workers,
        warnings: lists.flat_map(|list| list.1.clone()).collect(),
    };
    progress::log_to(io::stderr, true);
    let watch = |point: &Point| {
        let [mach, alpha, cl, cd, _, status] = cells(point);
        // A polar goes on if nobody reads its progress.
        let _ = writeln!(io::stderr(), "Mach {mach}, {alpha} degrees: CL {cl}, CD {cd}, {status}");
    };
    let polar = study::polar(&case, &sweep, &arguments.run.options(&out, ranks, interrupt), watch)
        .map_err(|error| Failure::of_run(error, &out))?;
    let rows: Vec<_> = [["Mach", "alpha", "CL", "CD", "CM", "status"].map(String::from)]
        .into_iter()
        .chain(polar.points.iter().map(cells))
        .collect();
    let exit = polar
        .points
        .iter()
        .map(|point| point.status)
        .chain((polar.unsolved > 0).then_some(Status::Interrupted))
        .map(Exit::from)
        .max();
    let exit = exit.unwrap_or(Exit::Success);
    let is_final = |point: &Point| matches!(point.status, Status::Converged | Status::BeyondStall);
    let advice = if polar.unsolved == 0 && polar.points.iter().all(is_final) {
        ""
    } else {
        "Run again with --resume to solve the points that have not converged.\n"
    };
    let _ = print(&format!(
        "{}{}{}\n{}Results are in {}: see polar.csv and {}\n{advice}",
        columns(&rows),
        String::from_iter(polar.characteristics.iter().map(|found| format!("{found}\n"))),
        polar.headline(),
        warning_lines(&polar.warnings()),
        out.display(),
        super::file_name(&polar.report)
    ));
    Ok(exit)
}

fn cells(point: &Point) -> [String; 6] {
    let [cl, cd, cm] = point
        .forces
        .map_or(["-"; 3].map(String::from), |of| [of.cl, of.cd, of.cm].map(|value| format!("{value:>11.8}")));
    [format!("{}{}", point.mach, point.variation), format!("{:>8.4}", point.alpha), cl, cd, cm, point.status.word()]
}

fn values(text: &str) -> Result<Values, String> {
    let (mut values, mut warnings) = (Vec::new(), Vec::new());
    for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
        let number = |word: &str| {
            word.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or(format!("`{word}` is no number"))
        };
        match part.split(':').map(number).collect::<Result<Vec<f64>, _>>()?[..] {
            [value] => values.push(value),
            [first, last, step] if step != 0.0 && (step > 0.0 || last <= first) => {
                let step = step.abs().copysign(last - first);
                let steps = ((last - first) / step + 1e-9).floor();
                if values.len() as f64 + steps >= MOST_POINTS as f64 {
                    return Err(format!("a polar can have at most {MOST_POINTS} points"));
                }
                warnings.extend(misordered(part, [first, last, step.abs()], steps)?);
                // So that 0.1:0.5:0.1 has the 0.3 that one would type.
                values.extend((0..=steps as u32).map(|n| ((first + f64::from(n) * step) * 1e10).round() / 1e10));
            }
            _ => {
                return Err(format!(
                    "`{part}` is no range: expected FIRST:LAST:STEP, with a step that leads from the first to the last"
                ));
            }
        }
    }
    if values.is_empty() {
        Err("expected numbers or ranges, such as -4:16:2".into())
    } else {
        Ok(Values(values, warnings))
    }
}

/// Warns of a range of so many `steps` that looks like MATLAB's FIRST:STEP:LAST, and refuses it if it takes no step.
fn misordered(range: &str, [first, last, step]: [f64; 3], steps: f64) -> Result<Option<String>, String> {
    let end = step.copysign(if last < 0.0 { -1.0 } else { 1.0 });
    let other_steps = (end - first) / last;
    let is_other = other_steps.is_finite() && other_steps > steps + 0.5;
    let cure = if is_other {
        format!("; for steps of {} to {end}, write {first}:{end}:{}", last.abs(), last.abs())
    } else {
        String::new()
    };
    let is_whole = |count: f64| (count - count.round()).abs() < 1e-6;
    if steps == 0.0 && (first != last || (is_other && other_steps > 1.5)) {
        return Err(format!("`{range}` has only one value, since a range is FIRST:LAST:STEP{cure}"));
    }
    let is_odd = steps == 1.0 || !is_whole((last - first) / step);
    Ok((is_other && is_whole(other_steps) && is_odd)
        .then(|| format!("`{range}` has only {} values, since a range is FIRST:LAST:STEP{cure}", steps + 1.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_and_lists_give_the_numbers_as_typed() {
        let given: [(_, &[f64]); 5] = [
            ("-4:1:2", &[-4.0, -2.0, 0.0]),
            ("0.1:0.4:0.1", &[0.1, 0.2, 0.3, 0.4]),
            ("0.7, 0.75,", &[0.7, 0.75]),
            ("2:0:1,9", &[2.0, 1.0, 0.0, 9.0]),
            ("3:3:1", &[3.0]),
        ];
        given.into_iter().for_each(|(text, expected)| assert_eq!(values(text).unwrap().0, expected));
        for text in ["", "1:2", "0:4:0", "0:4:-1", "a", "nan", "0:1:1e-9", "0:1e308:1e-308"] {
            assert!(values(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_range_with_its_step_in_the_middle_is_caught() {
        for (text, cure) in [("-4:2:16", "-4:16:2"), ("2:2:16", "2:16:2"), ("0.5:0.05:0.8", "0.5:0.8:0.05")] {
            assert!(values(text).unwrap_err().ends_with(cure), "{text}");
        }
        for (text, cure) in [("-10:2:10", "-10:10:2"), ("-10:5:15", "-10:15:5"), ("16:-2:-4", "16:-4:2")] {
            assert!(values(text).unwrap().1[0].ends_with(cure), "{text}");
        }
        for text in ["-4:16:2", "0:15:2", "-10:2:4", "0:1:1", "-2:2:2", "8:-4:2", "8:-4:-2", "-4:0:4", "0.5:0.8:0.05"] {
            assert_eq!(values(text).unwrap().1, [""; 0], "{text}");
        }
    }
}
