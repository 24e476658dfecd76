//! The report on one screen, however many blocks there are.

use std::fmt::{self, Display, Formatter};

use super::{BoundaryFacts, Interface, Report, Side, Worst};
use crate::grid::Point;
use crate::output::CellPlace;
use crate::runtime::Bytes;

/// The most blocks or interfaces, and the most boundaries, that are listed.
const FEW: usize = 4;
const BOUNDARIES: usize = 10;

/// A number to four digits.
pub(super) struct Short(pub f64);

impl Display for Short {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        // Adding zero drops the sign of a negative one.
        let rounded = format!("{:.3e}", self.0).parse().unwrap_or(self.0) + 0.0;
        match rounded.abs() {
            0.0 | 1e-3..1e6 => formatter.pad(&rounded.to_string()),
            _ => formatter.pad(&format!("{rounded:e}")),
        }
    }
}

fn vector(point: Point) -> String {
    let [x, y, z] = point.map(Short);
    format!("({x}, {y}, {z})")
}

fn count(number: usize, one: &str, several: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { several })
}

impl Display for Worst {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let CellPlace { block, i, j, k, position } = self.cell;
        Short(self.value).fmt(formatter)?;
        write!(formatter, " in block {block}, cell ({i}, {j}, {k}), at {}", vector(position))
    }
}

impl Display for Side {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "block {} {}", self.block, self.face)?;
        let ranges = [('i', self.i), ('j', self.j), ('k', self.k)].into_iter();
        let mut ranges = ranges.filter_map(|(index, range)| Some((index, range?)));
        ranges.try_for_each(|(index, [first, last])| write!(formatter, " {index} {first}-{last}"))
    }
}

fn interface(Interface { sides: [own, other], periodic }: &Interface) -> String {
    format!("{own}  meets  {other}{}", if *periodic { ", periodic" } else { "" })
}

fn boundary(BoundaryFacts { name, condition, in_forces, faces, on, yplus }: &BoundaryFacts) -> String {
    let place = match &on[..] {
        [only] => format!("on {only}"),
        _ => format!("in {} patches", on.len()),
    };
    let forces = if condition.is_wall() && !in_forces { ", not in the forces" } else { "" };
    let yplus = yplus.map(|yplus| format!("\n    estimated y+ {}, up to {}", Short(yplus.mean), yplus.largest));
    let faces = count(*faces, "face", "faces");
    format!("{name:<22} {}, {faces} {place}{forces}{}", condition.type_name(), yplus.unwrap_or_default())
}

/// Writes the first of some lines.
fn list(out: &mut Formatter, most: usize, lines: impl ExactSizeIterator<Item = String>) -> fmt::Result {
    let (all, shown) = (lines.len(), if lines.len() == most + 1 { most + 1 } else { most });
    lines.take(shown).try_for_each(|line| writeln!(out, "  {line}"))?;
    if all > shown { writeln!(out, "  ... and {} more, which --json lists", all - shown) } else { Ok(()) }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_grid(out)?;
        self.write_sides(out)?;
        self.write_flow(out)?;
        let free = self.memory.free.map(|bytes| format!("; this machine has {} free", Bytes(bytes as f64)));
        writeln!(out, "Memory: {}, on a CPU or on a GPU{}", self.memory.need, free.unwrap_or_default())?;
        writeln!(out, "Time: {}", self.forecast)?;
        self.warnings.iter().try_for_each(|warning| writeln!(out, "\nWarning: {warning}"))?;
        if self.warnings.is_empty() { writeln!(out, "\nNo problem found.") } else { Ok(()) }
    }
}

impl Report {
    fn write_grid(&self, out: &mut Formatter) -> fmt::Result {
        let Self { dimensions, cells, blocks, quality, .. } = self;
        writeln!(out, "Grid: {dimensions}-D, {cells} cells in {}", count(blocks.len(), "block", "blocks"))?;
        let size = |(block, [ni, nj, nk]): (usize, &[usize; 3])| format!("block {}: {ni} x {nj} x {nk}", block + 1);
        list(out, FEW, blocks.iter().enumerate().map(size))?;
        writeln!(out, "Worst cells")?;
        let rows = [
            ("smallest volume", quality.smallest_volume),
            ("largest volume", quality.largest_volume),
            ("skewness, degrees", quality.skewness),
            ("aspect ratio", quality.aspect_ratio),
            ("stretching", quality.stretching),
            ("  across interfaces", quality.interface_stretching),
        ];
        let mut rows = rows.into_iter().filter_map(|(name, worst)| Some((name, worst?)));
        rows.try_for_each(|(name, worst)| writeln!(out, "  {name:<22} {worst:<10}"))
    }

    fn write_sides(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "Interfaces: {}", self.interfaces.len())?;
        if !self.collapsed.is_empty() {
            write!(out, ", and {}", count(self.collapsed.len(), "collapsed face", "collapsed faces"))?;
        }
        writeln!(out)?;
        list(out, FEW, self.interfaces.iter().map(interface))?;
        writeln!(out, "Boundaries")?;
        let mut walls_first: Vec<_> = self.boundaries.iter().collect();
        walls_first.sort_by_key(|boundary| !boundary.condition.is_wall());
        list(out, BOUNDARIES, walls_first.into_iter().map(boundary))
    }

    fn write_flow(&self, out: &mut Formatter) -> fmt::Result {
        let Self { areas, directions, free_stream: stream, .. } = self;
        let [drag, lift, pitch, center] =
            [directions.drag, directions.lift, directions.pitch, directions.moment_center].map(vector);
        writeln!(out, "Forces\n  flow and drag along {drag}, lift along {lift}")?;
        writeln!(out, "  nose-up moment about the axis {pitch} through {center}")?;
        if directions.copies > 1.0 {
            writeln!(out, "  the totals are the whole body's, of which the grid holds 1/{}", Short(directions.copies))?;
        }
        let (reference, projected) = (Short(areas.reference), vector(areas.projected));
        writeln!(out, "  reference area {reference}; the walls seen along x, y and z have {projected}")?;

        let [mach, alpha, temperature] = [stream.mach, stream.alpha, stream.temperature];
        let reynolds = stream.unit_reynolds.map(|number| format!(", Reynolds {} per grid unit", Short(number)));
        writeln!(out, "Free stream: Mach {mach}, alpha {alpha}, {temperature} K{}", reynolds.unwrap_or_default())?;
        let (pressure, temperature) = (stream.total_pressure_ratio, stream.total_temperature_ratio);
        writeln!(out, "  total over static pressure {pressure:.6}, temperature {temperature:.6}")?;
        let Some(air) = stream.air else { return Ok(()) };
        write!(out, "  in air: {} m/s, {} Pa s", Short(air.speed), Short(air.viscosity))?;
        if let Some((density, pressure)) = air.density.zip(air.pressure) {
            write!(out, ", {} kg/m^3 and {} Pa", Short(density), Short(pressure))?;
        }
        writeln!(out)
    }
}
