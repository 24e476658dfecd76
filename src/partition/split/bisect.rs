//! Dividing some chunks and their ranks in two, by a plane or by a plane with one step in it.
//!
//! Every cut has a cost, and the cheapest is made. The unit is the surface of a cut across the group's longest side.

use std::ops::Range;

use super::TOLERANCE;
use super::boxes::Cells;
use super::chunk::{Chunk, Rules};
use super::planes::Planes;

/// The cost of making new pieces all along a cut.
const NEW_PIECES: f64 = 0.1;
/// The cost of a step, which makes still more.
const STEP: f64 = 0.4;
/// How many times dearer than other surface is that which cuts wall-normal lines.
const ACROSS_LINES: f64 = 3.0;
/// How far a step may reach to each side of the plane that would balance.
const STEP_REACHES: [usize; 5] = [1, 2, 4, 8, 16];

/// Chunks, and the ranks that are to share them.
pub struct Group {
    pub chunks: Vec<Chunk>,
    pub ranks: Range<usize>,
}

#[derive(Clone, Copy)]
struct Plane {
    axis: usize,
    at: isize,
}

#[derive(Clone, Copy)]
struct Cut {
    plane: Plane,
    /// Below the first of these planes, the second takes the place of `plane`.
    step: Option<[Plane; 2]>,
    /// How many ranks go to the low side.
    ranks: usize,
    cost: f64,
}

impl Group {
    pub fn cell_count(&self) -> usize {
        self.chunks.iter().map(Chunk::cell_count).sum()
    }

    /// The two halves, unless there is only one rank or the rules allow no cut. Adds the cut to `planes`.
    pub fn bisect(&self, shares: &[f64], planes: &mut Planes, rules: Rules) -> Option<[Self; 2]> {
        if self.ranks.len() == 1 {
            return None;
        }
        let cut = Search::new(self, shares, rules).cheapest(planes)?;
        let mut divide = |chunk: Chunk, Plane { axis, at }| {
            let parts = chunk.divided(axis, chunk.layers_below(axis, at, rules));
            if parts.iter().all(Option::is_some) {
                let (block, axis, plane) = chunk.block_plane(axis, at);
                planes.add(block, axis, plane);
            }
            parts
        };
        let middle = self.ranks.start + cut.ranks;
        let mut halves = [self.ranks.start..middle, middle..self.ranks.end].map(|ranks| Self { chunks: vec![], ranks });
        for &chunk in &self.chunks {
            let parts = match cut.step {
                Some([step, further]) if layers_between(&chunk, cut.plane, further, rules) > 0 => {
                    let [below, above] = divide(chunk, step);
                    [(below, further), (above, cut.plane)]
                }
                _ => [(None, cut.plane), (Some(chunk), cut.plane)],
            };
            for sides in parts.into_iter().filter_map(|(part, plane)| Some(divide(part?, plane))) {
                halves.iter_mut().zip(sides).for_each(|(half, side)| half.chunks.extend(side));
            }
        }
        Some(halves)
    }
}

fn layers_between(chunk: &Chunk, from: Plane, to: Plane, rules: Rules) -> usize {
    chunk.layers_below(to.axis, to.at, rules) - chunk.layers_below(from.axis, from.at, rules)
}

/// What a cut would do at each plane across one axis of a group, from its low end.
struct Profile {
    axis: usize,
    /// The cells on the low side.
    below: Vec<usize>,
    surface: Vec<f64>,
    /// The cost of the new pieces, and to multigrid.
    harm: Vec<f64>,
}

struct Search<'a> {
    chunks: &'a [Chunk],
    rules: Rules,
    hull: Cells,
    cells: usize,
    /// The surface that costs 1.
    unit: f64,
    /// The sum of the shares of the group's first 0, 1, 2 and so on ranks.
    shares: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(group: &'a Group, shares: &[f64], rules: Rules) -> Self {
        let (chunks, cells) = (&group.chunks[..], group.cell_count());
        let hull = chunks.iter().map(|chunk| chunk.cells).fold(chunks[0].cells, Cells::hull);
        let open = (0..3).filter(|&axis| !chunks.iter().all(|chunk| rules.keeps_whole(chunk, axis)));
        let unit = cells as f64 / open.map(|axis| hull.length(axis)).fold(1, usize::max) as f64;
        let mut sums = vec![0.0];
        for share in &shares[group.ranks.clone()] {
            sums.push(sums[sums.len() - 1] + share);
        }
        Self { chunks, rules, hull, cells, unit, shares: sums }
    }

    fn cheapest(&self, planes: &Planes) -> Option<Cut> {
        let by_cost = |a: &Cut, b: &Cut| a.cost.total_cmp(&b.cost);
        // Of equal cuts the first is taken, and one across the slowest axis leaves the rows long.
        let profiles = [2, 1, 0].map(|axis| self.profile(axis, planes));
        let mut best = profiles.iter().flat_map(|profile| self.flat_cuts(profile)).min_by(by_cost);
        for profile in &profiles {
            for ends in self.step_ends(profile) {
                let cost = STEP + ends.iter().map(|&end| profile.surface[end] / 2.0 + profile.harm[end]).sum::<f64>();
                for along in profiles.iter().filter(|along| along.axis != profile.axis) {
                    if best.is_none_or(|best| cost < best.cost) {
                        best = best.into_iter().chain(self.stepped_cuts(profile, ends, along, cost)).min_by(by_cost);
                    }
                }
            }
        }
        best
    }

    fn plane(&self, axis: usize, place: usize) -> Plane {
        Plane { axis, at: self.hull.start[axis] + place.cast_signed() }
    }

    fn flat_cuts(&self, profile: &Profile) -> impl Iterator<Item = Cut> {
        profile.below.iter().enumerate().filter_map(|(place, &below)| {
            let (ranks, cost) = self.assign_ranks(below)?;
            let cost = cost + profile.surface[place] + profile.harm[place];
            Some(Cut { plane: self.plane(profile.axis, place), step: None, ranks, cost })
        })
    }

    /// Pairs of cheap planes, one to each side of where half of the ranks have their share.
    fn step_ends(&self, profile: &Profile) -> Vec<[usize; 2]> {
        let (ranks, last) = (self.shares.len() - 1, profile.below.len() - 1);
        let target = self.cells as f64 * self.shares[ranks / 2] / self.shares[ranks];
        let after = profile.below.partition_point(|&below| (below as f64) < target).clamp(1, last);
        let cheaper = |best: usize, place: usize| if profile.harm[place] < profile.harm[best] { place } else { best };
        let within = |reach: usize| {
            let low = (after.saturating_sub(reach)..after).rev().fold(after - 1, cheaper);
            [low, (after..(after + reach).min(last + 1)).fold(after, cheaper)]
        };
        let mut ends = STEP_REACHES.map(within).to_vec();
        ends.dedup();
        ends
    }

    /// The cuts that step from one plane to another, at each place along another axis.
    fn stepped_cuts(
        &self,
        across: &Profile,
        ends: [usize; 2],
        along: &Profile,
        cost: f64,
    ) -> impl Iterator<Item = Cut> {
        let [plane, further] = ends.map(|end| self.plane(across.axis, end));
        let gained = self.cells_below(along.axis, |chunk| {
            layers_between(chunk, plane, further, self.rules) * chunk.cells.length(3 - across.axis - along.axis)
        });
        let width = (ends[1] - ends[0]) as f64;
        let crowding = if ends.iter().all(|&end| across.harm[end] > NEW_PIECES) { 1.0 / width } else { 0.0 };
        let part = width / self.hull.length(across.axis) as f64;
        gained.into_iter().enumerate().filter_map(move |(place, gained)| {
            let (ranks, dealing) = self.assign_ranks(across.below[ends[0]] + gained)?;
            let cost = cost + crowding + dealing + part * along.surface[place] + along.harm[place];
            Some(Cut { plane, step: Some([self.plane(along.axis, place), further]), ranks, cost })
        })
    }

    /// For each plane across an axis, the cells below it, given how many each layer of a chunk has.
    fn cells_below(&self, axis: usize, layer: impl Fn(&Chunk) -> usize) -> Vec<usize> {
        let mut below = vec![0; self.hull.length(axis) + 1];
        for chunk in self.chunks {
            let (layer, turn) = (layer(chunk), chunk.turning_plane(axis, self.rules));
            let whole = self.rules.keeps_whole(chunk, axis) || layer == 0;
            let mut counted = 0;
            for at in if whole { turn..=turn } else { chunk.cells.start[axis]..=chunk.cells.end[axis] } {
                let layers = chunk.layers_below(axis, at, self.rules);
                below[(at - self.hull.start[axis]).cast_unsigned()] += layer * (layers - counted);
                counted = layers;
            }
        }
        for place in 1..below.len() {
            below[place] += below[place - 1];
        }
        below
    }

    fn profile(&self, axis: usize, planes: &Planes) -> Profile {
        let below = self.cells_below(axis, |chunk| chunk.cells.section(axis));
        let [mut surface, mut harm] = [(); 2].map(|()| vec![0.0; below.len()]);
        for chunk in self.chunks {
            let Rules { is_implicit, whole_lines, .. } = self.rules;
            let dearness = if is_implicit && !whole_lines && axis == chunk.normal { ACROSS_LINES } else { 1.0 };
            let area = dearness * chunk.cells.section(axis) as f64 / self.unit;
            let (start, end) = (chunk.cells.start[axis], chunk.cells.end[axis]);
            for at in start..=end {
                let place = (at - self.hull.start[axis]).cast_unsigned();
                // Where two chunks meet, each counts half.
                surface[place] += if at == start || at == end { area / 2.0 } else { area };
                if (1..chunk.cells.length(axis)).contains(&chunk.layers_below(axis, at, self.rules)) {
                    let (block, axis, plane) = chunk.block_plane(axis, at);
                    let to_multigrid = if is_implicit { planes.harm(block, axis, plane) } else { 0.0 };
                    harm[place] = f64::max(harm[place], NEW_PIECES + to_multigrid);
                }
            }
        }
        Profile { axis, below, surface, harm }
    }

    /// How many ranks should have `low` of the cells, and the cost of the imbalance and of unequal halves.
    fn assign_ranks(&self, low: usize) -> Option<(usize, f64)> {
        let (all, high) = (self.shares.len() - 1, self.cells - low);
        if low == 0 || high == 0 {
            return None;
        }
        // No rank is left without a cell while another has two.
        let spare = all.saturating_sub(high);
        let (fewest, most) = (spare.min(low).max(1), spare.max(low).min(all - 1));
        let load = self.cells as f64 / self.shares[all];
        let next = self.shares.partition_point(|&share| share * load < low as f64);
        let cost = |ranks: usize| {
            let sides = [(low, self.shares[ranks], ranks), (high, self.shares[all] - self.shares[ranks], all - ranks)];
            let imbalance = sides.map(|(cells, share, ranks)| {
                let excess = cells as f64 / share - 1.0;
                let beyond = excess - TOLERANCE * (ranks as f64).powf(-self.rules.tolerance_exponent);
                excess + if beyond > 0.0 { 3.0 + 100.0 * beyond } else { 0.0 }
            });
            let unevenness = (all * all) as f64 / (4 * ranks * (all - ranks)) as f64 - 1.0;
            (ranks, imbalance[0].max(imbalance[1]) + 2.0 * unevenness)
        };
        [next - 1, next].map(|ranks| cost(ranks.clamp(fewest, most))).into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
