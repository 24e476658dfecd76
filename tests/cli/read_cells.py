"""Print, as JSON, each cell of a .vtu file as VTK reads it: its indices, its kind and its nodes.

Usage: read_cells.py FILE
"""

import json
import sys

from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

if __name__ == "__main__":
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(sys.argv[1])
    reader.Update()
    data = reader.GetOutput()
    cells = []
    for number in range(data.GetNumberOfCells()):
        cell, arrays = data.GetCell(number), data.GetCellData()
        place = [arrays.GetArray(name).GetValue(number) for name in ("block", "i", "j", "k")]
        nodes = [cell.GetPoints().GetPoint(node) for node in range(cell.GetNumberOfPoints())]
        cells.append({"place": place, "kind": cell.GetClassName(), "nodes": nodes})
    json.dump(cells, sys.stdout)
