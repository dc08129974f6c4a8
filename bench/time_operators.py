"""Times each image operator beside its peers, and prints the table with the worst ratio first.

On the CPU the peer is OpenCV, on as many threads. On a GPU the goal is a fixed time where one is
set. Otherwise it is the longer of half the best time of NPP, PyTorch and CuPy, and 1.25 times the
floor: an empty launch, plus the bytes moved at the speed of a copy. A ratio of 1 meets the goal.
"""

import argparse
import importlib
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

SIZES = {"320x240": (320, 240), "1283x719": (1283, 719), "1080p": (1920, 1080), "4K": (3840, 2160)}
# Milliseconds on an H200, for a call and a synchronize.
GPU_GOALS = {
    ("mean shift", "1080p"): 1.8,
    ("harris", "1080p"): 0.025,
    ("template ccorr t16", "1080p"): 0.05,
    ("template ccorr t64", "1080p"): 0.14,
    ("bgr to gray", "4K"): 0.021,
    ("bgr to hsv", "4K"): 0.03,
    ("threshold", "4K"): 0.017,
    ("gaussian 7 bgra", "4K"): 0.05,
    ("gaussian 7 real", "4K"): 0.032,
    ("remap", "4K"): 0.045,
    ("sum", "4K"): 0.016,
    ("min max", "4K"): 0.018,
}
# The shapes of their results.
REDUCTIONS = {
    **dict.fromkeys(["sum", "sum of squares f32", "count non-zero"], (1, 1)),
    **dict.fromkeys(["min max", "min max masked real"], (1, 6)),
    "sum bgr": (1, 1, 3),
}

Timer = Callable[[int], float]


class Row(NamedTuple):
    """Milliseconds for one call."""

    cpp: float
    python: float
    peer: float
    goal: float
    peer_name: str


def in_python(
    call: Callable[[], Any],
    wait: Callable[[], None] | None = None,
    clock: Callable[[], float] = time.perf_counter,
) -> Timer:
    def run(count: int) -> float:
        start = clock()
        for _ in range(count):
            call()
            if wait:
                wait()
        return clock() - start

    return run


def in_cpp(call: Callable[[], Any]) -> Timer:
    native = importlib.import_module("lockon._operands").native
    return lambda count: float(native.time_in_cpp(call, count))


def least(timers: list[Timer], seconds: float) -> list[float]:
    """The least milliseconds for a call of each, from short runs that take turns."""
    counts = [max(1, int(2e-4 / max(min(timer(1), timer(1)), 1e-7))) for timer in timers]
    best, rounds, end = [float("inf")] * len(timers), 0, time.perf_counter() + seconds
    while rounds < 3 or time.perf_counter() < end:
        best = [min(b, 1e3 * t(n) / n) for b, t, n in zip(best, timers, counts, strict=True)]
        rounds += 1
    return best


class Watched:
    """Notes the bytes of the inputs that a case reads."""

    def __init__(self, inputs: Any) -> None:
        self.inputs = inputs
        self.bytes: dict[str, int] = {}

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.inputs, name)
        self.bytes[name] = getattr(value, "nbytes", 0)
        return value


def cpu_row(case: Any, inputs: Any, seconds: float, threads: int) -> Row | None:
    if case.opencv is None or inputs.size[0] * inputs.size[1] > case.most_cpu_pixels:
        return None
    out = None if case.name in REDUCTIONS else case.ours(inputs, None)

    def ours() -> Any:
        return case.ours(inputs, out)

    # One thread's own time leaves out the turns of other processes.
    clock = time.thread_time if threads == 1 else time.perf_counter
    calls = ours, lambda: case.opencv(inputs, out)
    timers = [in_cpp(ours), *(in_python(call, clock=clock) for call in calls)]
    cpp, python, peer = least(timers, seconds)
    return Row(cpp, python, peer, peer / case.goal, "OpenCV")


class Gpu:
    def __init__(self) -> None:
        self.torch = torch = importlib.import_module("torch")
        lockon = importlib.import_module("lockon")
        self.wait = torch.cuda.current_stream().synchronize
        large, one = (
            torch.zeros((2, 1 << 28), dtype=torch.uint8, device="cuda"),
            self.numbers((1, 1)),
        )
        timers = [
            in_cpp(lambda: lockon.fill(one, 0)),
            in_python(lambda: large[0].copy_(large[1]), self.wait),
        ]
        self.launch, copy = least(timers, 0.1)
        self.bytes_a_ms = large.nbytes / (copy - self.launch)
        speed = f"{self.bytes_a_ms / 1e9:.2f} TB/s"
        print(
            f"{torch.cuda.get_device_name()}: an empty launch {self.launch:.4f} ms, a copy {speed}"
        )

    def put(self, array: Any) -> Any:
        return self.torch.from_numpy(array).cuda()

    def numbers(self, shape: tuple[int, ...]) -> Any:
        return self.torch.zeros(shape, dtype=self.torch.float64, device="cuda")

    def row(self, case: Any, inputs: Any, size: str, seconds: float) -> Row:
        watched = Watched(inputs)
        out = case.ours(
            watched, self.numbers(REDUCTIONS[case.name]) if case.name in REDUCTIONS else None
        )
        moved = sum(watched.bytes.values())
        moved += sum(part.nbytes for part in (out if isinstance(out, tuple) else [out]))

        def ours() -> Any:
            return case.ours(inputs, out)

        peers = importlib.import_module("gpu_peers").peers(case.name, inputs, out)
        timers = [in_cpp(ours), *(in_python(call, self.wait) for call in (ours, *peers.values()))]
        cpp, python, *others = least(timers, seconds)
        peer, library = min(zip(others, peers, strict=True), default=(0, ""))
        goal = max(1.25 * (self.launch + moved / self.bytes_a_ms), peer / 2)
        return Row(cpp, python, peer, GPU_GOALS.get((case.name, size), goal), library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, help="a build folder, if lockon is not installed")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", default="", help="a regular expression for the operators' names")
    parser.add_argument("--more", action="store_true", help="other types and parameters too")
    parser.add_argument("--sweep", action="store_true", help="every type instead, on a CPU")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each row")
    options = parser.parse_args()
    if options.build:
        sys.path.insert(0, str(options.build / "python"))
    cases = importlib.import_module("operator_cases")
    cases.lockon.set_threads(options.threads)
    cases.cv2.setNumThreads(options.threads)
    gpu = Gpu() if options.device == "cuda" else None

    listed = cases.CASES + (cases.MORE_CASES if options.more else [])
    if options.sweep:
        listed = importlib.import_module("operator_sweep").SWEEP
    rows = []
    for size in options.sizes:
        inputs = cases.Inputs(*SIZES[size], gpu.put if gpu else lambda array: array)
        for case in filter(lambda case: re.search(options.only, case.name), listed):
            if gpu:
                rows.append((case.name, size, gpu.row(case, inputs, size, options.seconds)))
            elif times := cpu_row(case, inputs, options.seconds, options.threads):
                rows.append((case.name, size, times))

    def ratio(row: Row) -> float:
        # A GPU's goals are for the launch itself. OpenCV is timed from Python, so its like is too.
        return row.goal / (row.cpp if gpu else row.python)

    titles = "".join(f"{title:>9}" for title in ["C++ ms", "Python", "peer", "goal"])
    print(f"{'operator':34}{'size':9}{'ratio':>6}{titles}")
    for name, size, row in sorted(rows, key=lambda each: ratio(each[2])):
        cells = "".join(f" {value:8.4f}" if value else f"{'-':>9}" for value in row[:4])
        print(f"{name:34}{size:9}{ratio(row):6.2f}{cells}  {row.peer_name}")
    print(f"{sum(ratio(row) >= 1 for *_, row in rows)} of {len(rows)} meet their goal")


if __name__ == "__main__":
    main()
