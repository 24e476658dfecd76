"""Read results with VTK's own readers, and compare them with the made-up flow of samples.rs.

Usage: read_back.py WALL_NAME FOLDER...

Every value is a known function of its cell's centre, so one that lands in the wrong cell, or
along the wrong axis, shows.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vtkmodules.vtkCommonDataModel import (
    vtkCompositeDataSet,
    vtkDataSet,
    vtkMultiBlockDataSet,
    vtkPolygon,
)
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
from vtkmodules.vtkIOXML import vtkXMLMultiBlockDataReader

Values = dict[str, Sequence[float]]

GAMMA = 1.4
MACH = 0.2
VELOCITY = ("velocity_x", "velocity_y", "velocity_z")

# By folder: the axes that the flow has, and the node counts of each block in the file.
CHANNELS = {
    "Plane": ((0, 1), [(6, 4, 1)]),
    "Thin": ((0, 2), [(1, 6, 4)]),
    "Solid": ((0, 1, 2), [(6, 3, 4), (6, 3, 4)]),
}


def pattern(seed: float, center: Sequence[float]) -> float:
    """Return the made-up value at a position."""
    return seed + 0.01 * center[0] + 0.1 * center[1] + 0.3 * center[2]


def centers(data: vtkDataSet) -> Iterator[tuple[int, list[float]]]:
    """Yield each cell's number and centre."""
    for cell in range(data.GetNumberOfCells()):
        bounds = data.GetCell(cell).GetBounds()
        yield cell, [(bounds[2 * axis] + bounds[2 * axis + 1]) / 2 for axis in range(3)]


def compare(data: vtkDataSet, cell: int, expected: Values) -> None:
    """Check that a cell has these arrays and no others, with these values."""
    arrays = data.GetCellData()
    names = {arrays.GetArrayName(index) for index in range(arrays.GetNumberOfArrays())}
    assert names == set(expected), names
    for name, values in expected.items():
        found = arrays.GetArray(name).GetTuple(cell)
        assert math.dist(found, values) < 1e-12, (name, cell, found, values)


def unknowns(center: Sequence[float], axes: Sequence[int]) -> Values:
    """Return what a checkpoint holds for a cell."""
    seeds = {"pressure": 1, "temperature": 5, "nu_tilde": 6}
    seeds |= {VELOCITY[axis]: 2 + axis for axis in axes}
    return {name: [pattern(seed, center)] for name, seed in seeds.items()}


def flow(center: Sequence[float], axes: Sequence[int]) -> Values:
    """Return what flow.vtm holds for a cell."""
    values = unknowns(center, axes)
    velocity = [values.pop(name, [0.0])[0] for name in VELOCITY]
    # The solver's axes mirror those of the thin file, and so its vorticity has the other sign.
    vorticity = {
        (0, 1): [0, 0, pattern(17, center)],
        (0, 2): [0, -pattern(17, center), 0],
        (0, 1, 2): [pattern(seed, center) for seed in (18, 19, 20)],
    }[tuple(axes)]
    pressure, temperature = values["pressure"][0], values["temperature"][0]
    return values | {
        "velocity": velocity,
        "density": [GAMMA * pressure / temperature],
        "mach": [math.hypot(*velocity) / math.sqrt(temperature)],
        "cp": [(pressure - 1 / GAMMA) / (MACH**2 / 2)],
        "eddy_viscosity": [pattern(7, center)],
        "wall_distance": [pattern(8, center)],
        "vorticity": vorticity,
        "q_criterion": [pattern(21 if len(axes) == 3 else 18, center)],
    }


def children(group: vtkMultiBlockDataSet) -> dict[str, Any]:
    """Return a group's members, which are data sets or further groups, by name."""
    return {
        group.GetMetaData(index).Get(vtkCompositeDataSet.NAME()): group.GetBlock(index)
        for index in range(group.GetNumberOfBlocks())
    }


def check_wall(wall: vtkDataSet, axes: Sequence[int]) -> None:
    """Check the loads, that faces share their nodes, and that they face the fluid."""
    solid = len(axes) == 3
    assert (wall.GetNumberOfCells(), wall.GetNumberOfPoints()) == ((20, 33) if solid else (5, 6))
    up = [float(axis == axes[-1]) for axis in range(3)]
    for cell, center in centers(wall):
        expected: Values = {
            "cp": [pattern(9, center)],
            "cf": [0.003, 0.001 * up[1], 0.001 * up[2]],
            "yplus": [0.7],
            "heat_flux": [0.2],
            "area": [(0.5 if solid else 1.0) * component for component in up],
        }
        compare(wall, cell, expected)
        assert center[axes[-1]] == 0
        if solid:
            normal = [0.0] * 3
            vtkPolygon.ComputeNormal(wall.GetCell(cell).GetPoints(), normal)
            assert normal == up, normal


def check_nodes(block: vtkDataSet, axes: Sequence[int]) -> None:
    """Check that each node has the mean of its cells, in whichever block they are."""
    cell = (1.0, 0.5 if len(axes) == 3 else 0.25, 0.25)
    whole = (10.0, 1.0, 0.75) if len(axes) == 3 else (5.0, 0.75, 0.75)
    for node in range(block.GetNumberOfPoints()):
        center = list(block.GetPoint(node))
        for axis in axes:
            center[axis] = min(max(center[axis], cell[axis] / 2), whole[axis] - cell[axis] / 2)
        for name in ("velocity", "temperature", "eddy_viscosity", "vorticity", "q_criterion"):
            found = block.GetPointData().GetArray(name).GetTuple(node)
            assert math.dist(found, flow(center, axes)[name]) < 1e-5, (name, node)


def check(folder: Path, wall_name: str) -> None:
    """Check flow.vtm and checkpoint.xdmf in one folder."""
    axes, sizes = CHANNELS[folder.name]
    outputs = []
    for reader, name in (
        (vtkXMLMultiBlockDataReader(), "flow.vtm"),
        (vtkXdmfReader(), "checkpoint.xdmf"),
    ):
        reader.SetFileName(str(folder / name))
        reader.Update()
        outputs.append(children(reader.GetOutputDataObject(0)))
    groups, saved = outputs

    volume = children(groups["volume"]).values()
    for size, block, saved_block in zip(sizes, volume, saved.values(), strict=True):
        assert tuple(last + 1 for last in block.GetExtent()[1::2]) == size
        assert list(centers(block)) == list(centers(saved_block))
        for cell, center in centers(block):
            compare(block, cell, flow(center, axes))
            compare(saved_block, cell, unknowns(center, axes))
        check_nodes(block, axes)

    walls = children(groups["walls"])
    assert list(walls) == [wall_name], list(walls)
    check_wall(walls[wall_name], axes)


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        check(Path(argument), sys.argv[1])
