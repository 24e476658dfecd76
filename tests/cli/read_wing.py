"""Check a solved wing's ParaView files against VTK's own filters, and print the force on its walls.

Usage: read_wing.py FILE
"""

import json
import math
import sys

from read_back import children
from vtkmodules.vtkCommonDataModel import vtkDataSet, vtkPlane
from vtkmodules.vtkFiltersCore import vtkCellDataToPointData, vtkCutter
from vtkmodules.vtkFiltersParallel import vtkIntegrateAttributes
from vtkmodules.vtkIOXML import vtkXMLMultiBlockDataReader


def check_nodes(blocks: list[vtkDataSet]) -> None:
    """Check that nodes at one place have one value, and that inner nodes have VTK's mean of their cells."""
    seen: dict[tuple[float, ...], tuple[float, ...]] = {}
    for block in blocks:
        means = vtkCellDataToPointData()
        means.SetInputData(block)
        means.Update()
        own, theirs = (data.GetPointData().GetArray("velocity") for data in (block, means.GetOutput()))
        counts = [last + 1 for last in block.GetExtent()[1::2]]  # type: ignore[attr-defined]
        for node in range(block.GetNumberOfPoints()):
            place = tuple(round(coordinate, 9) for coordinate in block.GetPoint(node))
            assert seen.setdefault(place, own.GetTuple(node)) == own.GetTuple(node), place
            i, j = node % counts[0], node // counts[0] % counts[1]
            if 0 < i < counts[0] - 1 and 0 < j < counts[1] - 1:
                assert math.dist(own.GetTuple(node), theirs.GetTuple(node)) < 1e-6, place
    assert len(seen) < sum(block.GetNumberOfPoints() for block in blocks) - 100


def integrals(data: vtkDataSet) -> list[float]:
    """Return a surface's area, and the integral of the Mach number over it."""
    summing = vtkIntegrateAttributes()
    summing.SetInputData(data)
    summing.Update()
    sums = summing.GetOutput().GetCellData()
    return [sums.GetArray(name).GetTuple1(0) if sums.HasArray(name) else 0.0 for name in ("Area", "mach")]


def check_slice(name: str, found: vtkDataSet, blocks: list[vtkDataSet]) -> None:
    """Compare a slice with VTK's own cut, which cannot lie on the grid's very edge."""
    axis, at = "xyz".index(name[0]), float(name.split("=")[1])
    plane, expected = vtkPlane(), [0.0, 0.0]
    plane.SetNormal([float(n == axis) for n in range(3)])
    plane.SetOrigin([at + 1e-7] * 3)
    for block in blocks:
        cutter = vtkCutter()
        cutter.SetCutFunction(plane)
        cutter.SetInputData(block)
        cutter.Update()
        expected = [a + b for a, b in zip(expected, integrals(cutter.GetOutput()), strict=True)]
    assert all(math.isclose(a, b, rel_tol=1e-5) for a, b in zip(integrals(found), expected, strict=True)), name


def force(wall: vtkDataSet) -> list[float]:
    """Return the force over the dynamic pressure."""
    cp, cf, area = (wall.GetCellData().GetArray(name) for name in ("cp", "cf", "area"))
    faces = [(cp.GetTuple1(n), cf.GetTuple(n), area.GetTuple(n)) for n in range(wall.GetNumberOfCells())]
    return [sum(shear[n] * math.hypot(*normal) - load * normal[n] for load, shear, normal in faces) for n in range(3)]


if __name__ == "__main__":
    reader = vtkXMLMultiBlockDataReader()
    reader.SetFileName(sys.argv[1])
    reader.Update()
    volume, walls, slices = (children(group) for group in children(reader.GetOutput()).values())
    check_nodes(list(volume.values()))
    assert list(slices) == ["y = 0", "y = 0.7", "x = 0.9"]
    for title, polygons in slices.items():
        check_slice(title, polygons, list(volume.values()))
    (skin,) = walls.values()
    json.dump(force(skin), sys.stdout)
