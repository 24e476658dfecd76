"""Print, as JSON, each frame of a flow.pvd file as VTK reads it: its time and its cell arrays.

Usage: read_frames.py FILE

The reader of the list itself is part of ParaView and not of VTK, so that is read as plain XML.
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkCommonDataModel import vtkDataSet
from vtkmodules.vtkIOXML import vtkXMLMultiBlockDataReader


def arrays(data: vtkDataSet) -> dict[str, list[tuple[float, ...]]]:
    """Return each cell's components, by the name of the array."""
    cells, count = data.GetCellData(), data.GetNumberOfCells()
    found = (cells.GetArray(index) for index in range(cells.GetNumberOfArrays()))
    return {array.GetName(): [array.GetTuple(cell) for cell in range(count)] for array in found}


if __name__ == "__main__":
    path = Path(sys.argv[1])
    root = ElementTree.parse(path).getroot()
    assert root.attrib["type"] == "Collection"
    frames = []
    for entry in root.iterfind("Collection/DataSet"):
        reader = vtkXMLMultiBlockDataReader()
        reader.SetFileName(str(path.parent / entry.attrib["file"]))
        reader.Update()
        volume, wall = (arrays(reader.GetOutput().GetBlock(group).GetBlock(0)) for group in (0, 1))
        frames.append({"time": float(entry.attrib["timestep"]), "volume": volume, "wall": wall})
    json.dump(frames, sys.stdout)
