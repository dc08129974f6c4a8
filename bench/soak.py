"""Watches memory while detected targets come and go: soak.py BUILD_FOLDER [FRAMES]"""

import os
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(sys.argv[1], "python").absolute()))
import lockon

FRAMES = int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000
LIFE = 10  # Frames for which each object is detected.

random = np.random.default_rng(0)
frame = random.integers(0, 256, (240, 320), np.uint8)
tracker = lockon.Tracker("fast", threads=1, coast=0, give_up_after=0)
for index in range(FRAMES):
    if index % LIFE == 0:
        box = (*random.uniform(0, 200, 2), 24, 24)
        found = lockon.Detections(xywh=[box], classes=[index // LIFE % 2])
    tracks = tracker.update(frame, detections=found)
    if (index + 1) % (FRAMES // 10) == 0:
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        resident = pages * os.sysconf("SC_PAGE_SIZE") // 1024
        print(f"frame {index + 1}: target {tracks.ids[-1]}, {resident} KiB resident", flush=True)
