//! NASA's neutral map file. That of a 2-D grid describes its twin, which has two nodes along k.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::Path;

use flate2::CrcWriter;

use crate::grid::{self, Block, CellMap, Face, Patch, PatchKind};
use crate::mesher::Mesh;
use crate::model::{Condition, Selector};
use crate::ownership;

/// Begins a comment that identifies a grid which was written with the map. Plot3D itself has no room for a signature.
const CHECKSUM: &str = "# CRC-32 of ";

/// `patches` are those of the assembled grid, which tell its interfaces.
pub fn write(mesh: &Mesh, patches: &[Patch], out: &mut dyn Write) -> io::Result<()> {
    let sizes = sizes(&mesh.blocks);
    out.write_all(header(&sizes).as_bytes())?;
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
        let PatchKind::Interface(map) = patch.beyond else { continue };
        let nodes = patch.cells.clone().map(|cells| [cells.start + 1, cells.end + 1]);
        let near = Side { block: patch.block + 1, face: patch.face, nodes };
        let far = near.across(&map);
        if map.motion == 0 && near.order() < far.order() {
            writeln!(out, "'one-to-one' {near} {far} {}", map.axis[near.face.tangents()[0]] != far.face.tangents()[0])?;
        }
    }
    Ok(())
}

fn sizes(blocks: &[Block]) -> Vec<[usize; 3]> {
    blocks.iter().map(|block| block.cells().map(|cells| cells + 1)).collect()
}

fn header(sizes: &[[usize; 3]]) -> String {
    let rows: String =
        sizes.iter().zip(1..).map(|([ni, nj, nk], number)| format!("{number} {ni} {nj} {nk}\n")).collect();
    format!("# blocks; then each block's number and nodes along i, j and k\n{}\n{rows}", sizes.len())
}

/// That of `grid`, whose content is still in `draft`; and from the old `map`, those of grids in other formats.
pub fn write_checksums(map: &Path, grid: &Path, draft: &Path, out: &mut dyn Write) -> io::Result<()> {
    let (old, label) = (fs::read_to_string(map).unwrap_or_default(), label(grid));
    let mut others = old.lines().filter(|line| line.starts_with(CHECKSUM) && !line.starts_with(&label));
    others.try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "{label}{}", checksum(draft)?)
}

/// Whether `map` shows that Fulmar wrote `grid`. One from version 0.1.0 has only the sizes of the blocks to go by.
pub fn vouches_for(map: &Path, grid: &Path) -> bool {
    let Some(text) = ownership::is_own(map).then(|| fs::read_to_string(map).unwrap_or_default()) else { return false };
    if text.contains(CHECKSUM) {
        checksum(grid).is_ok_and(|sum| text.lines().any(|line| line.starts_with(CHECKSUM) && line.ends_with(&sum)))
    } else {
        grid::read_blocks(grid).is_ok_and(|blocks| text.starts_with(&header(&sizes(&blocks))))
    }
}

fn label(grid: &Path) -> String {
    format!("{CHECKSUM}{:?}: ", grid.file_name().unwrap_or_default())
}

fn checksum(path: &Path) -> io::Result<String> {
    let mut sum = CrcWriter::new(io::sink());
    io::copy(&mut BufReader::with_capacity(1 << 20, File::open(path)?), &mut sum)?;
    Ok(format!("{:08x}", sum.crc().sum()))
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
