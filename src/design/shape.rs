//! The design variables, as one linear map to the displacements of the walls.

use std::collections::BTreeMap;

use glam::DVec3;
use ndarray::Array2;
use rayon::prelude::*;

use super::body::Body;
use super::free_form::FreeForm;
use super::wing::Wing;
use crate::case::{Case, CaseError, DesignTable, Variables};
use crate::grid::{self, Block, Grid};

/// The quadratic subproblem is dense.
const MOST_VARIABLES: usize = 2000;

/// The displacement of a point by each variable that moves it.
type Displacements = Vec<(usize, DVec3)>;

pub struct Shape {
    pub body: Body,
    pub kinds: Vec<Variables>,
    /// The splines or control points along the chord and the span.
    pub counts: [usize; 2],
    /// Of each variable, either way from zero. One that moves nothing has zero.
    pub limits: Vec<f64>,
    wing: Wing,
    free_form: Option<FreeForm>,
    /// The number of each kind's first variable.
    firsts: Vec<usize>,
    of_nodes: Vec<Displacements>,
}

impl Shape {
    pub fn new(case: &Case, table: &DesignTable, grid: &Grid) -> Result<Self, CaseError> {
        let body =
            Body::of(grid).ok_or_else(|| case.refusal("design", "no wall with a chord counts towards the forces"))?;
        let kinds = kinds(table, &body).map_err(|problem| case.refusal("design.variables", problem))?;
        let counts = [table.chord_points.unwrap_or(if body.has_span() { 12 } else { 16 }), table.span_points];
        let free_form = match case.design_file(|table| &table.box_file) {
            Some(path) => {
                let blocks = grid::read_blocks(&path).map_err(|error| error.to_string());
                let blocks = blocks.and_then(|blocks| blocks.iter().map(|own| lattice(own, grid, &body)).collect());
                Some(FreeForm::new(&body, blocks.map_err(|problem| case.refusal("design.box_file", &problem))?))
            }
            None => kinds.contains(&Variables::Box).then(|| FreeForm::round(&body, counts)),
        };
        let (wing, mut limits, mut firsts) = (Wing::new(&body, counts), Vec::new(), Vec::new());
        for &kind in &kinds {
            firsts.push(limits.len());
            limits.extend(match free_form.as_ref().filter(|_| kind == Variables::Box) {
                Some(free_form) => vec![0.25 * body.mean_chord(); free_form.variables],
                None => wing.limits(kind),
            });
        }
        if limits.len() > MOST_VARIABLES {
            return Err(case.refusal("design", &format!("{} variables are more than {MOST_VARIABLES}", limits.len())));
        }
        let mut shape = Self { body, kinds, counts, limits, wing, free_form, firsts, of_nodes: Vec::new() };
        let of_node = |(&node, &is_designed): (&DVec3, &bool)| match is_designed {
            true => shape.displacements(node).ok_or(node),
            false => Ok(Vec::new()),
        };
        let of_nodes: Result<_, _> = shape.body.nodes.par_iter().zip(&shape.body.is_designed).map(of_node).collect();
        shape.of_nodes = of_nodes.map_err(|node| {
            let at = grid.frame.to_file(shape.body.turned(node).into());
            case.refusal("design.box_file", &format!("the box must hold the whole body, and {at:.4?} lies outside it"))
        })?;
        let mut moves = vec![false; shape.limits.len()];
        shape.of_nodes.iter().flatten().for_each(|&(variable, step)| moves[variable] |= step != DVec3::ZERO);
        shape.limits.iter_mut().zip(moves).for_each(|(limit, moves)| *limit *= f64::from(moves));
        Ok(shape)
    }

    /// The nodes of all walls, in the body's axes.
    pub fn nodes(&self, variables: &[f64]) -> Vec<DVec3> {
        self.body.nodes.iter().zip(&self.of_nodes).map(|(&node, own)| node + sum(own, variables)).collect()
    }

    /// Where any point of the body goes.
    pub fn moved(&self, point: DVec3, variables: &[f64]) -> DVec3 {
        point + sum(&self.displacements(point).unwrap_or_default(), variables)
    }

    /// The derivatives by the variables, from those by nodes.
    pub fn transpose(&self, by_nodes: impl IntoIterator<Item = (usize, DVec3)>) -> Vec<f64> {
        let mut sums = vec![0.0; self.limits.len()];
        for (node, derivative) in by_nodes {
            self.of_nodes[node].iter().for_each(|&(variable, step)| sums[variable] += step.dot(derivative));
        }
        sums
    }

    /// The Sobolev norm of a change: the mean square over the walls of its slope, and of its size in chords. As a first
    /// Hessian it makes steps smooth, and independent of how the variables are scaled.
    pub fn norm(&self) -> Array2<f64> {
        let (Body { nodes, facets, .. }, count) = (&self.body, self.limits.len());
        let (mut matrix, mut area, chord) = (Array2::zeros([count; 2]), 0.0, self.body.mean_chord());
        for facet in facets {
            let [first, second] = [1, facet.len() - 1].map(|corner| nodes[facet[corner]] - nodes[facet[0]]);
            let size = if facet.len() == 3 { 0.5 * first.cross(second).length() } else { first.length() };
            if size == 0.0 {
                continue;
            }
            // The slope is taken along the edge that best follows the stream.
            let edges = (0..facet.len()).map(|corner| [facet[corner], facet[(corner + 1) % facet.len()]]);
            let across = |[from, to]: &[usize; 2]| (nodes[*to] - nodes[*from]).normalize().y.abs();
            let [from, to] = edges.min_by(|a, b| across(a).total_cmp(&across(b))).expect("a facet has edges");
            let length = nodes[from].distance(nodes[to]);
            for factors in [[-1.0 / length, 1.0 / length], [0.5 / chord; 2]] {
                let mut row = BTreeMap::<usize, DVec3>::new();
                for (node, factor) in [from, to].into_iter().zip(factors) {
                    self.of_nodes[node].iter().for_each(|&(n, step)| *row.entry(n).or_default() += step * factor);
                }
                let row = Vec::from_iter(row);
                for ((m, a), (n, b)) in row.iter().flat_map(|a| row.iter().map(move |b| (a, b))) {
                    matrix[[*m, *n]] += size * a.dot(*b);
                }
            }
            area += size;
        }
        matrix /= area;
        // Two variables may move the walls alike.
        matrix.diag_mut().map_inplace(|own: &mut f64| *own = if *own > 0.0 { *own * (1.0 + 1e-4) } else { 1.0 });
        matrix
    }

    /// Nothing for a point outside the box.
    fn displacements(&self, point: DVec3) -> Option<Displacements> {
        let mut all = Vec::new();
        for (&kind, first) in self.kinds.iter().zip(&self.firsts) {
            let own = match self.free_form.as_ref().filter(|_| kind == Variables::Box) {
                Some(free_form) => {
                    free_form.weights(point)?.into_iter().map(|(n, rise)| (n, DVec3::Z * rise)).collect()
                }
                None => self.wing.displacements(kind, point),
            };
            all.extend(own.into_iter().map(|(variable, step)| (first + variable, step)));
        }
        Some(all)
    }
}

fn sum(displacements: &Displacements, variables: &[f64]) -> DVec3 {
    displacements.iter().map(|&(variable, step)| step * variables[variable]).sum()
}

/// Those that the case asks for, or that suit the body.
fn kinds(table: &DesignTable, body: &Body) -> Result<Vec<Variables>, &'static str> {
    use Variables::{Box, Sections, Twist};
    let usual = match (table.box_file.is_none() && body.is_wing(), body.has_span()) {
        (false, _) => vec![Box],
        (true, false) => vec![Sections],
        (true, true) => vec![Sections, Twist],
    };
    let mut kinds = table.variables.clone().unwrap_or(usual);
    kinds.sort_unstable();
    kinds.dedup();
    if table.box_file.is_some() && !kinds.contains(&Box) {
        Err("`box_file` needs \"box\" among the variables")
    } else if !body.has_span() && kinds.iter().any(|kind| ![Sections, Box].contains(kind)) {
        Err("a 2-D body has only \"sections\" and \"box\"")
    } else if kinds.contains(&Sections) && !body.is_wing() {
        Err("not every section of this body is one closed outline, so it has no camber or thickness: use \"box\"")
    } else {
        Ok(kinds)
    }
}

/// A block of a box's file, in the body's axes.
fn lattice(block: &Block, grid: &Grid, body: &Body) -> Result<ndarray::Array3<DVec3>, String> {
    let is_flat = block.dimensions() == 2;
    if is_flat && body.has_span() {
        return Err("a 3-D body needs a 3-D box".into());
    }
    let turned = |point| body.turned(if is_flat { point } else { grid.frame.to_solver(point) }.into());
    Ok(block.read_all().map_err(|error| error.to_string())?.mapv(turned))
}
