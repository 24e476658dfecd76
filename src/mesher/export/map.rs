//! NASA's neutral map file. That of a 2-D grid describes its twin, which has two nodes along k.

use std::io::{self, Write};

use crate::case::{Condition, Selector};
use crate::grid::{Beyond, CellMap, Face, Patch};
use crate::mesher::Mesh;

/// `patches` are those of the assembled grid, which tell its interfaces.
pub fn write(mesh: &Mesh, patches: &[Patch], out: &mut dyn Write) -> io::Result<()> {
    let sizes: Vec<_> = mesh.blocks.iter().map(|block| block.cells().map(|cells| cells + 1)).collect();
    writeln!(out, "# blocks; then each block's number and nodes along i, j and k\n{}", sizes.len())?;
    for ([ni, nj, nk], number) in sizes.iter().zip(1..) {
        writeln!(out, "{number} {ni} {nj} {nk}")?;
    }
    writeln!(out, "# type block face s1 e1 s2 e2 [block face s1 e1 s2 e2 swap]")?;
    for entry in &mesh.boundaries {
        writeln!(out, "# {}", entry.name.as_deref().unwrap_or_default())?;
        for selector in &entry.on {
            if let Selector::Region { block, face, nodes } = *selector {
                let nodes = [0, 1, 2].map(|axis| nodes[axis].unwrap_or([1, sizes[block - 1][axis]]));
                writeln!(out, "'{}' {}", word(entry.condition), Side { block, face, nodes })?;
            }
        }
    }
    for patch in patches {
        let Beyond::Interface(map) = patch.beyond else { continue };
        let nodes = patch.cells.clone().map(|cells| [cells.start + 1, cells.end + 1]);
        let near = Side { block: patch.block + 1, face: patch.face, nodes };
        let far = near.across(&map);
        if map.motion == 0 && near.order() < far.order() {
            writeln!(out, "'one-to-one' {near} {far} {}", map.axis[near.face.tangents()[0]] != far.face.tangents()[0])?;
        }
    }
    Ok(())
}

pub fn word(condition: Condition) -> &'static str {
    match condition {
        Condition::Wall { .. } | Condition::MovingWall { .. } => "viscous_solid",
        Condition::SlipWall => "tangency",
        Condition::Symmetry => "symmetry",
        Condition::Farfield => "farfield_riem",
        Condition::Inflow { .. } => "subsonic_inflow_pt",
        Condition::Outflow { .. } | Condition::MassOutflow { .. } => "back_pressure",
        Condition::SupersonicInflow => "supersonic_inflow",
        Condition::SupersonicOutflow => "supersonic_outflow",
        Condition::Extrapolate => "farfield_extr",
        Condition::Periodic { .. } => "periodic",
    }
}

/// Part of a block's face. The block, and the first and last node along each axis, count from 1.
struct Side {
    block: usize,
    face: Face,
    nodes: [[usize; 2]; 3],
}

impl Side {
    /// The same nodes in the neighbouring block.
    fn across(&self, map: &CellMap) -> Self {
        let mut nodes = [[0; 2]; 3];
        for axis in self.face.tangents() {
            let (sign, offset) = (map.sign[axis], map.offset[axis]);
            // Cell c, counted from 0, has its centre at node c + 1.5.
            let image = |node: usize| sign * node.cast_signed() + offset + if sign < 0 { 3 } else { 0 };
            nodes[map.axis[axis]] = self.nodes[axis].map(|node| image(node).cast_unsigned());
        }
        Self { block: map.block + 1, face: map.meets(self.face), nodes }
    }

    /// Tells the two sides of an interface apart, so that one of them alone writes the row.
    fn order(&self) -> (usize, Face, [usize; 2]) {
        (self.block, self.face, self.face.tangents().map(|axis| self.nodes[axis].iter().sum()))
    }
}

impl std::fmt::Display for Side {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let face = [3, 5, 1][self.face.axis] + usize::from(self.face.high);
        let [[s1, e1], [s2, e2]] = self.face.tangents().map(|axis| self.nodes[axis]);
        write!(formatter, "{} {face} {s1} {e1} {s2} {e2}", self.block)
    }
}
