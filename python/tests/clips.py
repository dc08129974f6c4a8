"""Helpers for tracking the clip of the command's tests."""

import subprocess
import sys

import lockon
import numpy as np
from support import iou, pictures, truth

BOX = (30, 40, 40, 32)
COUNT = 8  # Frames: enough for the target to move most of its width.


def follow(frames, **options):
    """The boxes of the target in each frame."""
    tracker, frames = lockon.Tracker(**options), iter(frames)
    tracker.add(next(frames), BOX)
    return np.array([BOX, *(tracker.update(frame).boxes[0] for frame in frames)])


def assert_on_target(boxes):
    boxes = np.array(boxes, float)
    assert len(boxes) > 1
    assert iou(boxes, truth(len(boxes))).min() > 0.6


def started(preset="fast", **options):
    tracker = lockon.Tracker(preset, **options)
    tracker.add(pictures()[0], BOX)
    return tracker


def python(code, *arguments, **options):
    """The output of `code` in a new interpreter."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
