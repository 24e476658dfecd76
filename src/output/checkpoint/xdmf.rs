//! The XDMF file that lets ParaView open a checkpoint.

use super::{NODES, group_name};
use crate::grid::Grid;
use crate::output::folder::CHECKPOINT;
use crate::output::layout::{Layout, file_name};

/// Describes a checkpoint of these unknowns on this grid.
pub(super) fn describe(grid: &Grid, unknowns: &[&'static str]) -> String {
    let mut text = String::from(
        "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n\
         <Grid Name=\"volume\" GridType=\"Collection\" CollectionType=\"Spatial\">\n",
    );
    for block in 0..grid.blocks.len() {
        let (layout, group) = (Layout::new(grid, block), group_name(block));
        let (nodes, cells) = (spaced(&layout.node_shape()), spaced(&layout.cell_shape()));
        let item = |shape: &str, dataset: &str| {
            format!(
                "<DataItem Dimensions=\"{shape}\" NumberType=\"Float\" Precision=\"8\" Format=\"HDF\">\
                 {CHECKPOINT}:/{group}/{dataset}</DataItem>"
            )
        };
        text += &format!("<Grid Name=\"{group}\" GridType=\"Uniform\">\n");
        text += &format!("  <Topology TopologyType=\"{}DSMesh\" Dimensions=\"{nodes}\"/>\n", grid.dimensions);
        text += &format!("  <Geometry GeometryType=\"XYZ\">{}</Geometry>\n", item(&format!("{nodes} 3"), NODES));
        for name in unknowns.iter().map(|unknown| file_name(grid, unknown)) {
            let values = item(&cells, name);
            text += &format!(
                "  <Attribute Name=\"{name}\" AttributeType=\"Scalar\" Center=\"Cell\">{values}</Attribute>\n"
            );
        }
        text += "</Grid>\n";
    }
    text + "</Grid>\n</Domain>\n</Xdmf>\n"
}

fn spaced(shape: &[usize]) -> String {
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
}
