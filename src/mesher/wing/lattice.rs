//! The two blocks: one wraps the section from the root onto the tip's shoulder, and the other caps it.
//!
//! Think of half a cube, whose top is the cap, drawn out along x by the cells in the middle of the chord. A point of it,
//! seen from the centre, has an angle from the nose, which picks a line of the section's O-grid, and an angle about the
//! chord, by which that line is turned. On the wall, only the shoulder's rows rise up the cube's sides. Away from it all
//! rows do, so that they fan out round the tip with no jump in width.

use std::f64::consts::{FRAC_PI_4, PI};

use glam::DVec3;

use super::plane::Plane;
use super::rows::Rows;
use crate::grid::Block;
use crate::mesher::spacing::share;
use crate::mesher::stretch::{between, sample};

/// The rows of the shoulder, over the cells along a side.
const SHOULDER: f64 = 1.0 / 16.0;
/// Far from the wall: the angle of the last row over the symmetry plane; and the first row's step, over the mean.
const FAN: f64 = 58.0_f64.to_radians();
const ROOT_STEP: f64 = 0.3;
/// The height, in tip chords, at which the fan is half open.
const FAN_HEIGHT: f64 = 0.1;

/// The numbers of cells on the wall.
pub struct Lattice {
    /// From the nose to the tail.
    pub side: usize,
    /// From the root to the cap.
    pub rows: usize,
    /// Those of the rows that lie on the rounded tip. The cap is twice as many wide.
    pub shoulder: usize,
}

/// A point of the cube's cross-section, and the number of cells by which it has been drawn out.
#[derive(Clone, Copy)]
struct Spoke {
    x: f64,
    z: f64,
    drawn: f64,
}

impl Lattice {
    pub fn new(side: usize, rows: usize) -> Self {
        Self { side, rows, shoulder: share(side, SHOULDER) }
    }

    pub fn surface_nodes(&self) -> usize {
        (2 * self.side + 1) * (self.rows + 1) + (self.side - 2 * self.shoulder + 1) * (2 * self.shoulder + 1)
    }

    /// `heights` are those of the layers.
    pub fn blocks(&self, Rows { planes, band, tip_width }: &Rows, heights: &[f64], tip_chord: f64) -> Vec<Block> {
        let &Self { side, rows, shoulder } = self;
        let tip = &planes[rows - shoulder];
        let openings: Vec<_> = heights.iter().map(|height| height / (height + FAN_HEIGHT * tip_chord)).collect();
        let rises = self.rises(&openings);
        let ring: Vec<_> = (0..=2 * side).map(|i| self.spoke(i)).collect();
        let squeezes: Vec<_> = ring.iter().map(|&spoke| 1.0 - self.shoulder_width(tip, spoke) / tip_width).collect();

        let wrap = Block::par_from_fn([2 * side + 1, rows + 1, heights.len()], |[i, j, k]| {
            let (plane, node) = (&planes[j.min(rows - shoulder)], |on| self.node(on, ring[i], rises[k][j], heights[k]));
            let inboard = (tip.y - plane.y) / (tip.y - band.y);
            if inboard <= 0.0 || inboard >= 1.0 {
                return node(plane).into();
            }
            // Near the wall, the last rows narrow to meet the shoulder's, which are thin at the nose and the tail.
            let squeeze = squeezes[i].max(0.0) * (1.0 - inboard).powi(3) * (1.0 - openings[k]);
            node(tip).lerp(node(band), inboard * (1.0 - squeeze)).into()
        });
        let across: Vec<_> = (0..=2 * shoulder).map(|j| ring[side + shoulder - j].z).collect();
        let cap = Block::par_from_fn([side - 2 * shoulder + 1, across.len(), heights.len()], |[i, j, k]| {
            self.node(tip, Spoke { z: across[j], ..ring[side + shoulder + i] }, rises[k][rows], heights[k]).into()
        });
        vec![wrap, cap]
    }

    /// The width with which the shoulder's rows start, on the wall.
    fn shoulder_width(&self, tip: &Plane, spoke: Spoke) -> f64 {
        const RISE: f64 = 1e-3;
        let slope = self.node(tip, spoke, RISE, 0.0).distance(self.node(tip, spoke, 0.0, 0.0)) / RISE;
        slope * FRAC_PI_4 / self.shoulder as f64
    }

    /// That of node `i` round the section. The cells on each face of the cube take up equal angles.
    fn spoke(&self, i: usize) -> Spoke {
        let [from_nose, side, shoulder] = [i.abs_diff(self.side), self.side, self.shoulder].map(|cells| cells as f64);
        let on_face = |cells: f64| (FRAC_PI_4 * (cells / shoulder).clamp(-1.0, 1.0)).tan();
        let drawn = (from_nose - 2.0 * shoulder).clamp(0.0, side - 4.0 * shoulder);
        let z = on_face(from_nose.min(side - from_nose));
        Spoke { x: on_face(from_nose - drawn - 2.0 * shoulder), z: if i < self.side { -z } else { z }, drawn }
    }

    /// How far up the cube each row lies, in each layer, given how far the fan has opened there.
    fn rises(&self, openings: &[f64]) -> Vec<Vec<f64>> {
        let step = FRAC_PI_4 / self.shoulder as f64;
        // The last row is as wide as the cap's first.
        let fan = sample(self.rows, between(ROOT_STEP, step * (2.0 * FAN).sin() * self.rows as f64 / FAN));
        let layer = |&open: &f64| {
            let on_wall = |row: usize| step * (row + self.shoulder).saturating_sub(self.rows) as f64;
            (0..=self.rows).map(|row| ((1.0 - open) * on_wall(row) + open * FAN * fan[row]).tan()).collect()
        };
        openings.iter().map(layer).collect()
    }

    /// The turn carries a point of the upper side's line round half an ellipse to its twin on the lower side.
    fn node(&self, plane: &Plane, spoke: Spoke, rise: f64, height: f64) -> DVec3 {
        let from_axis = (rise * rise + spoke.z * spoke.z).sqrt();
        let along = (spoke.drawn + 4.0 * self.shoulder as f64 * from_axis.atan2(-spoke.x) / PI) / self.side as f64;
        let [sine, cosine] = [rise, spoke.z].map(|part| if from_axis > 0.0 { part / from_axis } else { 0.0 });
        let [lower, upper] = [-along, along].map(|along| plane.point(along, height));
        let radius = 0.5 * (upper - lower);
        let turned = lower.midpoint(upper) + cosine * radius;
        DVec3::new(turned.x, plane.y + sine * radius.length(), turned.y)
    }
}
