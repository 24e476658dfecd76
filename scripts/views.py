#!/usr/bin/env pvpython
"""Render the standard views of a run as PNG files, with ParaView.

With no display, start it through `xvfb-run`.
"""

import argparse
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from paraview import simple  # type: ignore[import-not-found]

Vector = Sequence[float]
# ParaView makes the classes of its sources and views as it runs.
Proxy = Any

SIZE = (1400, 800)
AXES = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0])
# A text chunk marks the pictures that this script may replace. It stands before the chunk that ends a PNG file.
TEXT = b"tEXtSoftware\0Fulmar views"
MARK = (len(TEXT) - 4).to_bytes(4, "big") + TEXT + zlib.crc32(TEXT).to_bytes(4, "big")
END_BYTES = 12
IN_PLANE, ON_WALLS = ("mach", "eddy_viscosity"), ("cp", "cf", "yplus")


class Run:
    """The last flow in a results folder."""

    def __init__(self, folder: Path) -> None:
        """Open its files."""
        self.case = json.loads((folder / "summary.json").read_text())["case"]
        file = next((path for path in (folder / "flow.vtm", folder / "flow.pvd") if path.exists()), None)
        if file is None:
            message = f"{folder} has neither flow.vtm nor flow.pvd"
            raise SystemExit(message)
        self.reader = simple.OpenDataFile(str(file))
        times = self.reader.TimestepValues
        self.time = times if isinstance(times, float) else max(times, default=0.0)

    def group(self, name: str) -> Proxy | None:
        """Return the volume, the walls or the slices, if the run has them."""
        part = simple.ExtractBlock(Input=self.reader, Selectors=[f"/Root/{name}"])
        part.UpdatePipeline(self.time)
        return part if part.GetDataInformation().GetNumberOfCells() else None

    def render(self, source: Proxy, array: str, camera: tuple[Vector, Vector, Vector, float], path: Path) -> None:
        """Save a picture of an array. The camera has a target, a direction to it, an up and half a height."""
        source.UpdatePipeline(self.time)
        place = "POINTS" if array in list(source.PointData.keys()) else "CELLS"
        if array not in [*source.PointData.keys(), *source.CellData.keys()]:
            return
        view = simple.CreateRenderView(ViewSize=SIZE, ViewTime=self.time, OrientationAxesVisibility=0)
        view.UseColorPaletteForBackground, view.Background = 0, [1.0, 1.0, 1.0]
        display = simple.Show(source, view)
        display.Ambient, display.Diffuse = 0.6, 0.4
        simple.ColorBy(display, (place, array))
        colours = simple.GetColorTransferFunction(array)
        colours.ApplyPreset("Turbo")
        display.RescaleTransferFunctionToDataRange(0, 1)
        display.SetScalarBarVisibility(view, 1)
        bar = simple.GetScalarBar(colours, view)
        bar.TitleColor = bar.LabelColor = [0.0, 0.0, 0.0]
        bar.DrawBackground, bar.BackgroundColor = 1, [1.0, 1.0, 1.0, 0.8]
        bar.RangeLabelFormat = "%.3g"
        simple.Render(view)
        target, direction, view.CameraViewUp, view.CameraParallelScale = camera
        view.CameraParallelProjection, view.CameraFocalPoint = 1, target
        view.CameraPosition = [at - 10 * camera[3] * step for at, step in zip(target, direction, strict=True)]
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            simple.SaveScreenshot(str(draft), view, ImageResolution=SIZE)
            picture = draft.read_bytes()
            draft.write_bytes(picture[:-END_BYTES] + MARK + picture[-END_BYTES:])
            draft.replace(path)
        simple.Delete(view)
        print(path)


def box(source: Proxy, time: float) -> tuple[list[float], list[float]]:
    """Return the middle and the size of what a source holds."""
    source.UpdatePipeline(time)
    bounds = source.GetDataInformation().GetBounds()
    ends = list(zip(bounds[::2], bounds[1::2], strict=True))
    return [(low + high) / 2 for low, high in ends], [high - low for low, high in ends]


def check_pictures(out: Path) -> None:
    """Refuse a folder in which a picture would replace a file that this script did not write."""
    for name in [*IN_PLANE, *(f"wall-{array}" for array in ON_WALLS)]:
        path = out / f"{name}.png"
        is_own = path.is_file() and path.read_bytes()[:-END_BYTES].endswith(MARK)
        if path.is_symlink() or (path.exists() and not is_own):
            message = f"{path} was not written by this script: move it, or pass another --out"
            raise SystemExit(message)


def render_all(run: Run, out: Path) -> None:
    """Save the Mach number and the eddy viscosity in a plane along the stream; and in 3-D, the walls from above."""
    volume, walls = run.group("volume"), run.group("walls")
    middle, size = box(walls or run.reader, run.time)
    whole = box(run.reader, run.time)[1]
    is_flat = 0 in whole
    has_z_up = whole[1] == 0 or (not is_flat and (run.case["grid"].get("up") == "z" or is_generated_with_z_up(run)))
    up, span = (2, 1) if has_z_up else (1, 2)
    right = AXES[1] if has_z_up else [0.0, 0.0, -1.0]

    def cut(source: Proxy) -> Proxy:
        plane = simple.Slice(Input=source)
        plane.SliceType.Origin, plane.SliceType.Normal = middle, AXES[span]
        return plane

    if volume is not None:
        centre, extent = box(cut(walls), run.time) if walls and not is_flat else (middle, size)
        height = (1.0 if walls else 0.55) * max(extent[0] * SIZE[1] / SIZE[0], extent[up])
        plane = volume if is_flat else cut(volume)
        for array in IN_PLANE:
            run.render(plane, array, (centre, right, AXES[up], height), out / f"{array}.png")
    if walls is not None and not is_flat:
        down, forward = [-step for step in AXES[up]], [-1.0, 0.0, 0.0]
        height = 0.65 * max(size[0], size[span] * SIZE[1] / SIZE[0])
        for array in ("cp",) if run.case["flow"]["model"] == "euler" else ON_WALLS:
            run.render(walls, array, (middle, down, forward, height), out / f"wall-{array}.png")


def is_generated_with_z_up(run: Run) -> bool:
    """Tell whether the grid is a generated wing or 3-D bump."""
    recipe = run.case["grid"].get("recipe_keys", {})
    return "wing" in recipe or len(recipe.get("bump", {}).get("cells", ())) == len(AXES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder of a run")
    parser.add_argument("--out", type=Path, help="the folder for the pictures; by default, RESULTS/views")
    arguments = parser.parse_args()
    opened, pictures = Run(arguments.results), arguments.out or arguments.results / "views"
    check_pictures(pictures)
    pictures.mkdir(parents=True, exist_ok=True)
    render_all(opened, pictures)
