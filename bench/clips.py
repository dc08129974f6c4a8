"""Videos with ground truth, decoded into memory, for the benchmarks of the tracker."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray


@dataclass
class Clip:
    name: str
    frames: list[Any]
    truth: NDArray[np.float64]  # x, y, w, h for each frame


def prepare(description: str | None) -> Path:
    """Reads the command line, makes the build's package importable, and returns the data folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="holds folders of video.mp4 and groundtruth.txt")
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.build / "python"))
    cv2.setNumThreads(1)
    return Path(arguments.data)


def read_clips(folder: Path) -> Iterator[Clip]:
    videos = sorted(folder.rglob("video.mp4"))
    if not videos:
        sys.exit(f"there is no video.mp4 in {folder}")
    for video in videos:
        capture = cv2.VideoCapture(str(video))
        frames = []
        while (frame := capture.read()[1]) is not None:
            frames.append(frame)
        truth = np.loadtxt(video.with_name("groundtruth.txt"), delimiter=",")
        if truth.shape[1] == 8:
            corners = truth.reshape(-1, 4, 2)
            truth = np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)])
        yield Clip(video.parent.name, frames, truth)


def overlap(a: Any, b: Any) -> float:
    """The IoU of two boxes, or 0 if one is not a box."""
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    if not (width > 0 and height > 0 and a[2] > 0 and b[2] > 0):
        return 0.0
    return float(width * height / (a[2] * a[3] + b[2] * b[3] - width * height))
