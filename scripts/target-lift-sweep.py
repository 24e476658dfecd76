#!/usr/bin/env python3
"""Holds `flow.target_cl` against runs at fixed angles, on seeded random sections and conditions.

    scripts/target-lift-sweep.py target/release/fulmar OUT.csv --count 200 --seed 1 --jobs 16

Runs at fixed angles climb each lift curve to its first peak. One at up to 97% of that peak then gives a lift, whose angle
a run with that target must find from a first guess of 0. A last run asks for 110% of the peak.
"""

import argparse
import csv
import json
import random
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

Row = dict[str, Any]
HIGHEST_SHARE = 0.97
COLUMNS = "section mach reynolds share peak_alpha peak_cl alpha cl status error cost beyond found_alpha found_cl"


def draw(rng: random.Random, files: list[Path]) -> Row:
    """A quarter of the cases are transonic, and a fifth ask for the highest share of the peak."""
    is_transonic, camber = rng.random() < 0.25, rng.randint(0, 5)
    section = f"naca{camber}{rng.randint(3, 5) if camber else 0}{rng.randint(6, 24):02}"
    if is_transonic:
        section = f"naca{camber // 2}{4 if camber > 1 else 0}{rng.randint(6, 14):02}"
    elif files and rng.random() < 0.5:
        section = str(rng.choice(files).resolve())
    return {
        "section": section,
        "mach": round(rng.uniform(0.65, 0.8) if is_transonic else rng.uniform(0.08, 0.55), 3),
        "reynolds": float(f"{10 ** rng.uniform(6, 7.3):.3g}"),
        "share": min(rng.uniform(0.05, 1.2), HIGHEST_SHARE),
    }


def solve(case: Row, options: argparse.Namespace, *keys: str) -> Row:
    with tempfile.TemporaryDirectory() as name:
        path, out = Path(name, "case.toml"), Path(name, "out")
        flow = f"model = '{options.model}', mach = {case['mach']}, reynolds = {case['reynolds']}"
        path.write_text(f"grid.airfoil = {json.dumps(case['section'])}\nflow = {{ {flow} }}\noutput.volume = false\n")
        command = [options.fulmar, "run", path, "--out", out, "--device=cpu", "--threads=1"]
        command += [f"--set={key}" for key in [*options.set, *keys]]
        done = subprocess.run(command, capture_output=True, check=False)
        if not (out / "summary.json").exists():
            return {"status": f"exit {done.returncode}"}
        summary: Row = json.loads((out / "summary.json").read_text())
        return summary


def rising_curve(case: Row, options: argparse.Namespace) -> list[tuple[float, float]]:
    """Angles and lifts, for as long as the runs converge and the lift rises."""
    curve: list[tuple[float, float]] = []
    for alpha in count(0, 0.5 if case["mach"] > 0.6 else 1.0):
        run = solve(case, options, f"flow.alpha={alpha}", "solver.residual_drop=5", "solver.max_iterations=300")
        if run["status"] != "converged" or (curve and run["cl"] <= curve[-1][1]):
            break
        curve.append((alpha, run["cl"]))
    return curve


def judge(case: Row, options: argparse.Namespace) -> Row:
    curve = rising_curve(case, options)
    if len(curve) < 2 or curve[-1][1] <= 0:
        return {**case, "status": "no curve"}
    (peak_alpha, peak_cl), wanted = curve[-1], case["share"] * curve[-1][1]
    above = max(next(n for n, (_, cl) in enumerate(curve) if cl >= wanted), 1)
    (low, low_cl), (high, high_cl) = curve[above - 1 : above + 1]
    alpha = low + (high - low) * (wanted - low_cl) / (high_cl - low_cl)
    row = {**case, "peak_alpha": peak_alpha, "peak_cl": peak_cl, "alpha": alpha}
    fixed = solve(case, options, f"flow.alpha={alpha}")
    if fixed["status"] != "converged":
        return {**row, "status": "no reference"}
    found = solve(case, options, f"flow.target_cl={fixed['cl']}")
    row |= {"cl": fixed["cl"], "status": found["status"], "error": abs(found["alpha"] - alpha)}
    row["cost"] = found["linear_iterations"] / fixed["linear_iterations"]
    if options.beyond:
        beyond = solve(case, options, f"flow.target_cl={1.1 * peak_cl}")
        row |= {"beyond": beyond["status"], "found_alpha": beyond["alpha"], "found_cl": beyond["cl"]}
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fulmar")
    parser.add_argument("out", help="a table to create")
    parser.add_argument("--airfoils", type=Path, help="a folder of .dat files, for half of the subsonic cases")
    parser.add_argument("--model", default="sa-neg")
    parser.add_argument("--beyond", action=argparse.BooleanOptionalAction, default=True, help="take the last run")
    parser.add_argument("--set", action="append", default=[], help="passed on to each run")
    for key, default in [("count", 200), ("seed", 1), ("jobs", 2)]:
        parser.add_argument(f"--{key}", type=int, default=default)
    options = parser.parse_args()

    rng, files = random.Random(options.seed), sorted(options.airfoils.glob("*.dat")) if options.airfoils else []
    cases, rows = [draw(rng, files) for _ in range(options.count)], []
    with ThreadPoolExecutor(options.jobs) as pool, open(options.out, "x", buffering=1) as file:
        writer = csv.DictWriter(file, COLUMNS.split())
        writer.writeheader()
        for row in pool.map(lambda case: judge(case, options), cases):
            writer.writerow({**row, "section": Path(row["section"]).name})
            rows += [row] if "error" in row else []
    met = [row for row in rows if row["status"] == "converged" and row["error"] <= 1e-3]
    costs = sorted(row["cost"] for row in rows)
    print(f"{len(met)} of {len(rows)} angles are within 1e-3 degrees; {len(cases) - len(rows)} cases have no reference")
    print(f"The worst of those is off by {max(row['error'] for row in met):.1e} degrees")
    print(f"Linear iterations over a fixed angle's: median {statistics.median(costs):.2f}, most {costs[-1]:.1f}")


if __name__ == "__main__":
    main()
