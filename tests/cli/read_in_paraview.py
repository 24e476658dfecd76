"""Print, as JSON, what ParaView reads from each file: at each time, each piece's cells and its arrays' ranges.

Usage: pvpython read_in_paraview.py FILE...
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

from paraview import simple  # type: ignore[import-not-found]


def pieces(data: Any) -> Iterator[dict[str, Any]]:
    """Describe each data set of a tree. ParaView makes its classes as it runs."""
    if data.IsA("vtkMultiBlockDataSet"):
        for index in range(data.GetNumberOfBlocks()):
            yield from pieces(data.GetBlock(index))
        return
    found: dict[str, Any] = {"cells": data.GetNumberOfCells()}
    for place, arrays in (("of_cells", data.GetCellData()), ("of_points", data.GetPointData())):
        listed = (arrays.GetArray(index) for index in range(arrays.GetNumberOfArrays()))
        found[place] = {array.GetName(): array.GetRange() for array in listed}
    yield found


def frames(path: str) -> Iterator[list[dict[str, Any]]]:
    """Describe the file at each of its times."""
    reader = simple.XDMFReader(FileNames=[path]) if path.endswith(".xdmf") else simple.OpenDataFile(path)
    for time in list(reader.TimestepValues) or [0.0]:
        reader.UpdatePipeline(time)
        yield list(pieces(reader.GetClientSideObject().GetOutputDataObject(0)))


if __name__ == "__main__":
    print(json.dumps([list(frames(path)) for path in sys.argv[1:]]))
