//! The cells nearest to some points, on whichever ranks they are.

use fulmar_kernels::{DeviceGrid, Transport};
use glam::DVec3;
use rayon::prelude::*;

use crate::exchange::Comm;
use crate::grid::Point;
use crate::partition::Level;
use crate::solver::error::Result;

/// The search passes over runs of so many cells whose box lies too far away.
const RUN: usize = 1024;

pub struct Probes {
    comm: Comm,
    /// For each point, the rank that has its cell.
    owners: Vec<usize>,
    /// This rank's nearest cell to each point.
    cells: fulmar_kernels::CellSampler,
}

impl Probes {
    /// All ranks call this together. Of cells that are equally near, the first in x, then y, then z is taken.
    pub fn new(points: &[Point], centres: &[Point], level: &Level, grid: &DeviceGrid, comm: Comm) -> Result<Self> {
        let order = |a: &[f64], b: &[f64]| a.partial_cmp(b).expect("cells and points are finite");
        let extent = |run: &[Point]| {
            run.iter().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], &centre| {
                [low.min(centre.into()), high.max(centre.into())]
            })
        };
        let boxes: Vec<_> =
            centres[..if points.is_empty() { 0 } else { centres.len() }].par_chunks(RUN).map(extent).collect();
        let nearest = |&point: &Point| {
            let point = DVec3::from(point);
            let rank = |&[x, y, z]: &Point| [point.distance_squared(DVec3::new(x, y, z)), x, y, z];
            let gaps = boxes.iter().map(|&[low, high]| point.distance_squared(point.clamp(low, high)));
            let nearest_box = gaps.clone().enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?.0;
            let cells = |run: usize| (run * RUN..).zip(centres[run * RUN..].iter().take(RUN).map(rank));
            let bound = cells(nearest_box).map(|(_, rank)| rank[0]).fold(f64::INFINITY, f64::min);
            let runs = gaps.enumerate().filter(|&(_, gap)| gap <= bound);
            runs.flat_map(|(run, _)| cells(run)).min_by(|a, b| order(&a.1, &b.1))
        };
        let found: Vec<_> = points.par_iter().map(nearest).collect();
        let own: Vec<f64> = found.iter().flat_map(|found| found.map_or([f64::INFINITY; 4], |(_, rank)| rank)).collect();
        let all = comm.gather(&own);
        let offer = |rank: usize, point: usize| &all[rank * own.len() + 4 * point..][..4];
        let owner = |point| (0..comm.count()).min_by(|&a, &b| order(offer(a, point), offer(b, point))).unwrap_or(0);
        let places: Vec<u32> = found.iter().flatten().map(|&(cell, _)| level.place(level.cell(cell)) as u32).collect();
        Ok(Self {
            comm,
            owners: (0..points.len()).map(owner).collect(),
            cells: fulmar_kernels::CellSampler::new(grid, &places)?,
        })
    }

    /// For each point, the unknowns.
    pub fn read(&mut self, grid: &DeviceGrid) -> Result<Vec<Vec<f64>>> {
        if self.owners.is_empty() {
            return Ok(Vec::new());
        }
        let (mut own, unknowns) = (self.cells.read(grid)?, grid.unknowns());
        own.resize(self.owners.len() * unknowns, 0.0);
        let all = self.comm.gather(&own);
        Ok(self
            .owners
            .iter()
            .enumerate()
            .map(|(n, rank)| all[rank * own.len() + n * unknowns..][..unknowns].to_vec())
            .collect())
    }
}
