"""What Python adds to lockon's time and memory: python_overhead.py BUILD_FOLDER"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

BUILD = Path(sys.argv[1]).absolute()
sys.path.insert(0, str(BUILD / "python"))
import lockon  # noqa: E402

BOX = (100, 100, 64, 64)
UPDATES = 2000


def noise(width: int, height: int) -> Any:
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def started(preset: Any, frame: Any) -> lockon.Tracker:
    tracker = lockon.Tracker(preset, threads=1)
    tracker.add(frame, BOX)
    return tracker


def least_us(work: Callable[[], object], repeats: int = UPDATES) -> float:
    least = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        least = min(least, time.perf_counter() - began)
    return least * 1e6


def time_import() -> None:
    code = (
        "import numpy, time; t = time.perf_counter(); import lockon; print(time.perf_counter() - t)"
    )
    command = [sys.executable, "-c", code]
    times = [float(subprocess.check_output(command, cwd=BUILD / "python")) for _ in range(5)]
    print(f"import, after NumPy: {min(times) * 1e3:.0f} ms")


def time_updates() -> None:
    for width, height in ((320, 240), (1920, 1080), (7680, 4320)):
        with tempfile.NamedTemporaryFile(suffix=".ppm") as file:
            lockon.write_image(file.name, noise(width, height))
            frame = lockon.read_image(file.name)
            command = [str(BUILD / "lockon_update_loop"), file.name, "fast", str(UPDATES)]
            update = partial(started("fast", frame).update, frame)
            pairs = [(float(subprocess.check_output(command)), least_us(update)) for _ in range(5)]
        cxx, python = np.min(pairs, axis=0)
        print(f"fast update, {width} x {height}: C++ {cxx:.1f} us, Python {python:.1f} us")


def time_threads(preset: Any, updates: int) -> None:
    frame = noise(1920, 1080)

    def work(tracker: lockon.Tracker) -> None:
        for _ in range(updates):
            tracker.update(frame)

    trackers = [started(preset, frame) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        one = least_us(lambda: list(pool.map(work, trackers[:1])), 9)
        two = least_us(lambda: list(pool.map(work, trackers)), 9)
    print(f"two threads, {preset}: {2 * one / two:.2f} times the updates of one")


def measure_memory() -> None:
    frame, pages = noise(320, 240), []
    tracker = started("fast", frame)
    for updates in (1000, 100_000):
        for _ in range(updates):
            tracker.update(frame).boxes.sum()
        pages.append(int(Path("/proc/self/statm").read_text().split()[1]))
    growth = (pages[1] - pages[0]) * os.sysconf("SC_PAGE_SIZE") // 1024
    print(f"resident memory over 100,000 updates: {growth:+} KiB")


def time_gpu_frames() -> None:
    """With no target, an update is all overhead: borrowing the frame, and ordering streams."""
    import cupy
    import torch

    tensor = torch.from_numpy(noise(1920, 1080)).cuda()
    for name, frame in (("PyTorch", tensor), ("CuPy", cupy.from_dlpack(tensor))):
        empty = least_us(partial(lockon.Tracker().update, frame))
        whole = least_us(partial(started("robust", frame).update, frame))
        print(f"{name} frame on the GPU: no target {empty:.1f} us, one robust {whole:.1f} us")


if __name__ == "__main__":
    time_import()
    time_updates()
    time_threads("robust", 200)
    time_threads("fast", 2000)
    measure_memory()
    if find_spec("torch") and find_spec("cupy") and not lockon._core.why_unavailable("cuda"):
        time_gpu_frames()
