"""Scores three ways to fill the frames between keyframes: annotation.py LOCKON SEQUENCES_FOLDER

Each sequence has video.mp4 and groundtruth.txt. Every 50th true box is a keyframe, and the frames
between the first keyframe and the last are scored.
"""

import io
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

SPACING = 50


def read_truth(file: Path) -> Any:
    rows = np.loadtxt(file.read_text().replace(",", " ").splitlines())
    if rows.shape[1] == 4:
        return rows
    corners = rows.reshape(-1, 4, 2)
    return np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)])


def auc(boxes: Any, truth: Any) -> float:
    low = np.maximum(boxes[:, :2], truth[:, :2])
    high = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
    common = (high - low).clip(0).prod(axis=1)
    overlaps = common / (boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - common)
    return float((overlaps[:, None] > np.linspace(0, 1, 21)).mean())


def scores(lockon: str, folder: Path) -> list[float]:
    truth = read_truth(folder / "groundtruth.txt")
    visible = np.flatnonzero(truth[:, 2:].prod(axis=1) > 0)
    keys = visible[visible % SPACING == 0]
    scored = np.setdiff1d(visible[visible < keys[-1]], keys)
    keyframes = "".join(f"{key},0,{','.join(map(str, truth[key]))}\n" for key in keys)

    def tracked(*options: str) -> Any:
        command = [lockon, "track", str(folder / "video.mp4"), "--boxes", "-", "--format", "vot"]
        command += ["--end", str(keys[-1]), *options]
        rows = subprocess.check_output(command, input=keyframes, text=True)
        return np.loadtxt(io.StringIO(rows), delimiter=",")[scored]

    linear = np.column_stack([np.interp(scored, keys, column) for column in truth[keys].T])
    ways = (linear, tracked(), tracked("--between-keyframes"))
    return [auc(boxes, truth[scored]) for boxes in ways]


def show(name: str, row: Any) -> None:
    print(f"{name:20}" + "".join(f"{value:10.3f}" for value in row), flush=True)


if __name__ == "__main__":
    print(f"{'AUC':20}{'linear':>10}{'forward':>10}{'between':>10}")
    table = []
    for truth_file in sorted(Path(sys.argv[2]).glob("*/groundtruth.txt")):
        table.append(scores(sys.argv[1], truth_file.parent))
        show(truth_file.parent.name, table[-1])
    show("mean", np.mean(table, axis=0))
