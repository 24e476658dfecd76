//! What the kernels need to know of a grid.

use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use crate::comm::transport::Neighbour;
use crate::equations::Equations;
use crate::launch::{MOST_GHOSTS, Part};
use crate::physics::Marching;
use crate::physics::boundary::BoundaryKind;

/// The geometry and ghost-cell tables of a device's parts. *Places* index a field with ghost layers.
pub struct MeshTables {
    pub parts: Vec<Part>,
    /// The length of a field with ghost layers.
    pub places: usize,
    /// For each axis, a [`FaceGeometry`] at the place of the cell after the face; indexed `[axis * size + entry,
    /// place]`.
    pub faces: Array2<f64>,
    /// The centres of the cells and of the first ghosts, indexed `[axis, place]`. An inviscid flow needs none.
    pub centres: Array2<f64>,
    /// A [`CellGeometry`] for each cell, indexed `[entry, cell]`.
    pub cells: Array2<f64>,
    pub boundaries: Vec<BoundaryGroup>,
    /// The ghosts at interfaces: the first layer, and all layers.
    pub near: Interfaces,
    pub deep: Interfaces,
    /// Whether some boundary's inner layers are themselves ghosts, on any rank.
    pub thin: bool,
    /// For each part, axis and end: whether some ghost there comes from another rank.
    pub exposed: Vec<[[bool; 2]; 3]>,
    /// The matrix links that lead from a cell back to itself, across a period one cell thick.
    pub self_links: Vec<Rotated>,
    /// The others that lead through a rotation.
    pub rotated_links: Vec<Rotated>,
    pub walls: Vec<WallGroup>,
    /// Faces of the boundaries that the flow can cross, in the same form.
    pub ports: Vec<WallGroup>,
}

/// The derivatives of one number by the entries of [`MeshTables`].
pub struct MeshDerivatives {
    /// Each laid out as its table.
    pub faces: Array2<f64>,
    pub centres: Array2<f64>,
    pub cells: Array2<f64>,
    /// For each group of boundary faces, indexed `[entry, face]`: by the normal and then the area; and by the given state.
    pub boundaries: Vec<[Array2<f64>; 2]>,
    /// For each group of wall faces, by their arms, indexed `[axis, face]`.
    pub arms: Vec<Array2<f64>>,
}

/// Where ghosts at interfaces get their values: from cells, or from the first ghosts of a boundary behind a part one
/// cell thick.
#[derive(Default)]
pub struct Interfaces {
    /// Each ghost's place, and the place on this rank that it copies.
    pub local: Vec<[u32; 2]>,
    pub remote: Vec<Neighbour>,
    pub rotated: Vec<Rotated>,
}

/// Ghosts, or links, whose vectors are those of their cells times a rotation matrix.
pub struct Rotated {
    /// By rows.
    pub rotation: [[f64; 3]; 3],
    pub places: Vec<u32>,
}

/// A face between two cells. Vectors have a zero third component in 2-D.
#[derive(Clone, Copy, Debug)]
pub struct FaceGeometry {
    /// The unit normal, towards the higher index.
    pub normal: [f64; 3],
    pub area: f64,
    /// One over the distance between the cells' centres along the normal; zero if the face has no area.
    pub inverse_gap: f64,
    /// The boundary that it lies in, if any.
    pub boundary: Option<BoundaryKind>,
}

impl FaceGeometry {
    pub(crate) const AREA: usize = 0;
    pub(crate) const NORMAL: usize = 1;

    /// An inviscid flow has only the area, negated on a slip wall or a plane of symmetry, and the normal. The inverse gap
    /// follows those, negated on a no-slip wall.
    pub const fn size(dimensions: usize, viscous: bool) -> usize {
        Self::NORMAL + dimensions + viscous as usize
    }

    /// The derivatives of a number by the area, the normal and the inverse gap, from those by the [stored](Self::store) entries.
    pub fn derivatives(boundary: Option<BoundaryKind>, dimensions: usize, entries: ArrayView1<f64>) -> Self {
        let [area_sign, gap_sign] = Self::signs(boundary);
        let normal = std::array::from_fn(|a| if a < dimensions { entries[Self::NORMAL + a] } else { 0.0 });
        let inverse_gap = entries.get(Self::size(dimensions, false)).map_or(0.0, |entry| gap_sign * entry);
        Self { normal, area: area_sign * entries[Self::AREA], inverse_gap, boundary }
    }

    /// Of the stored area and inverse gap.
    #[inline]
    fn signs(boundary: Option<BoundaryKind>) -> [f64; 2] {
        let negated = [boundary == Some(BoundaryKind::Mirror), boundary.is_some_and(BoundaryKind::is_no_slip)];
        negated.map(|is_negated| if is_negated { -1.0 } else { 1.0 })
    }

    /// As many entries as there is room for.
    #[inline]
    pub fn store(&self, dimensions: usize, mut entries: ArrayViewMut1<f64>) {
        let [area_sign, gap_sign] = Self::signs(self.boundary);
        entries[Self::AREA] = area_sign * self.area;
        (0..dimensions).for_each(|a| entries[Self::NORMAL + a] = self.normal[a]);
        if let Some(entry) = entries.get_mut(Self::size(dimensions, false)) {
            *entry = gap_sign * self.inverse_gap;
        }
    }
}

/// The entries of a cell in [`MeshTables::cells`].
pub struct CellGeometry;

impl CellGeometry {
    pub const VOLUME: usize = 0;
    /// One over the area of all its faces.
    pub const INVERSE_SURFACE: usize = 1;
    /// One over the square of the distance to the nearest wall.
    pub const INV_WALL_DIST_SQ: usize = 2;
    /// The factor on the production of turbulence, from 0 ahead of a trip to 1 behind it.
    pub const INTERMITTENCY: usize = 3;
    /// Its longest side.
    pub const SPACING: usize = 4;
    /// The unit normal of the nearest wall.
    pub const WALL_NORMAL: usize = 5;
    /// One over the step in time, and the velocity's gradient at that step's start. The solver fills these in.
    pub const PER_STEP: usize = 8;
    pub const LAST_GRADIENT: usize = 9;

    /// How many of the entries the equations read.
    pub fn size(equations: Equations) -> usize {
        match (equations.keeps_velocity_gradient(), equations.model().resolves_eddies) {
            (true, _) => Self::LAST_GRADIENT + equations.dimensions.pow(2),
            (_, true) => Self::SPACING + 1,
            _ if equations.model().predicts_transition => Self::WALL_NORMAL + equations.dimensions,
            _ if equations.scheme.marching == Marching::Explicit => Self::VOLUME + 1,
            _ => Self::INTERMITTENCY + usize::from(equations.tripped),
        }
    }
}

/// Boundary faces that share a condition.
pub struct BoundaryGroup {
    pub kind: BoundaryKind,
    /// The state that the condition reads: one unknown after another, each for every face.
    pub given: Vec<f64>,
    /// For an outflow that finds its own pressure: the mass flow, and the given pressure. Every rank has such a group.
    pub mass_flow: Option<[f64; 2]>,
    pub faces: Vec<BoundaryFace>,
}

#[derive(Clone, Copy, Debug)]
pub struct BoundaryFace {
    /// Places, from the face outwards and from the face inwards.
    pub ghosts: [u32; MOST_GHOSTS],
    pub inside: [u32; MOST_GHOSTS],
    /// The matrix link that crosses the face.
    pub link: u32,
    /// The outward unit normal.
    pub normal: [f64; 3],
    pub area: f64,
}

/// Wall faces, across one axis, whose loads are summed together.
pub struct WallGroup {
    pub axis: usize,
    pub faces: Vec<LoadFace>,
}

#[derive(Clone, Copy, Debug)]
pub struct LoadFace {
    /// The place of the cell after the face, and the stride across it.
    pub at: u32,
    pub stride: u32,
    /// Whether the wall, rather than the fluid, is after the face.
    pub high: bool,
    /// From the moment centre to the face's.
    pub arm: [f64; 3],
}
