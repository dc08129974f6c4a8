"""Times HOG, SURF, matching and stereo: beside OpenCV on the CPU, and against fixed goals on a GPU.

A ratio of 1 or more meets the goal. DATA is a folder with Middlebury's pair in stereo/aloe.
"""

# One case to a line reads best.
# ruff: noqa: E501

import argparse
import importlib
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from time_operators import Timer, in_cpp, in_python, least

Call = Callable[[], Any]


class Work:
    """The calls to time, on the device that `put` moves arrays to."""

    def __init__(self, data: Path, put: Callable[[Any], Any]) -> None:
        self.lockon, self.put = importlib.import_module("lockon"), put
        self.pair: list[Any] = [
            cv2.imread(str(data / f"stereo/aloe/aloe{side}.jpg")) for side in "LR"
        ]

    def picture(self, size: tuple[int, int], gray: bool = True, side: int = 0) -> Any:
        image = cv2.resize(self.pair[side], size, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if gray else image

    def reusing(self, operator: str, *arguments: Any, **options: Any) -> Call:
        arguments = tuple(
            self.put(each) if isinstance(each, np.ndarray) else each for each in arguments
        )
        call = partial(getattr(self.lockon, operator), *arguments, **options)
        return partial(call, out=call())

    def stereo(
        self, method: str, size: tuple[int, int], count: int, **options: int
    ) -> tuple[Call, Call]:
        left, right = self.picture(size), self.picture(size, side=1)
        peer = (
            cv2.StereoBM.create(count, options["block"])
            if method == "bm"
            else cv2.StereoSGBM.create(0, count, 5, 200, 800)
        )
        return self.reusing(
            f"stereo_{method}", left, right, count, **options
        ), lambda: peer.compute(left, right)

    def refine(self, size: tuple[int, int]) -> tuple[Call, None]:
        left, right = self.picture(size), self.picture(size, side=1)
        return self.reusing(
            "refine_disparity", self.lockon.stereo_csbp(left, right, 256), left, 256
        ), None

    def match(self, norm: str, k: int, count: int) -> tuple[Call, Call]:
        random = np.random.default_rng(0)
        sets = (
            random.integers(0, 256, (2, count, 32), np.uint8)
            if norm == "hamming"
            else random.random((2, count, 128), np.float32)
        )
        peer = partial(
            cv2.batchDistance,
            sets[0],
            sets[1],
            -1,
            normType=getattr(cv2, f"NORM_{norm.upper()}"),
            K=k,
        )
        return self.reusing("match", *sets, k, norm), peer

    def surf(self, size: tuple[int, int], count: int) -> tuple[Call, Call]:
        image, peer = self.picture(size), cv2.SIFT.create(count)
        threshold = float(self.lockon.surf_detect(image, 0)[count, 4])
        return partial(self.lockon.surf, self.put(image), threshold), lambda: peer.detectAndCompute(
            image, None
        )

    def hog(self, size: tuple[int, int], gray: bool, detect: bool = True) -> tuple[Call, Call]:
        image, peer = self.picture(size, gray), cv2.HOGDescriptor()
        if not detect:
            return self.reusing("hog", image), lambda: peer.compute(image, (8, 8))
        peer.setSVMDetector(weights := np.asarray(peer.getDefaultPeopleDetector()))
        return partial(
            self.lockon.hog_detect, self.put(image), weights
        ), lambda: peer.detectMultiScale(image)


def cases(
    work: Work, gpu: bool
) -> Iterator[tuple[str, float, float, Callable[[], tuple[Call, Call | None]]]]:
    """A name, the speed-up over OpenCV that is the CPU's goal, and the GPU's goal in ms on an H200."""
    vga, aloe, pal, hd, rows = (
        (640, 480),
        (1282, 1110),
        (768, 576),
        (1920, 1080),
        10000 if gpu else 3000,
    )
    yield "bm 640x480x64", 2, 0.06, partial(work.stereo, "bm", vga, 64, block=19)
    yield "bm 1282x1110x256", 2, 0.5, partial(work.stereo, "bm", aloe, 256, block=19)
    for bits in (16, 32):
        yield (
            f"bp{bits} 640x480x64",
            0.1,
            1.2,
            partial(work.stereo, "bp", vga, 64, iterations=5, levels=5, message_bits=bits),
        )
        yield (
            f"csbp{bits} 640x480x64",
            1 / 3,
            0,
            partial(work.stereo, "csbp", vga, 64, message_bits=bits),
        )
        yield (
            f"csbp{bits} 1282x1110x256",
            0,
            1.5,
            partial(
                work.stereo, "csbp", aloe, 256, iterations=8, levels=4, planes=4, message_bits=bits
            ),
        )
    yield "refine 1282x1110", 0, 0.05, partial(work.refine, aloe)
    for norm, k, speed_up, goal in [
        ("l2", 1, 4, 0.3),
        ("l2", 2, 4, 0.35),
        ("l1", 1, 2, 1.5),
        ("hamming", 1, 2, np.nan),
    ]:
        yield f"match {norm} k={k} {rows}", speed_up, goal, partial(work.match, norm, k, rows)
    yield "surf 1080p", 3, 0.45, partial(work.surf, hd, 3700)
    for gray in (True, False):
        yield f"hog 768x576 {'gray' if gray else 'bgr'}", 3, 0.4, partial(work.hog, pal, gray)
        yield f"hog 1080p {'gray' if gray else 'bgr'}", 3, 1.2, partial(work.hog, hd, gray)
    yield "hog descriptors 320x240", 3, 0, partial(work.hog, (320, 240), True, detect=False)


def in_cpu_time(call: Call) -> Timer:
    """Other programs' turns on the core do not count."""

    def run(count: int) -> float:
        start = time.process_time()
        for _ in range(count):
            call()
        return time.process_time() - start

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--build", type=Path, help="a build folder, if lockon is not installed")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each row")
    options = parser.parse_args()
    if options.build:
        sys.path.insert(0, str(options.build / "python"))
    torch = importlib.import_module("torch") if options.device == "cuda" else None
    work = Work(
        options.data, (lambda array: torch.from_numpy(array).cuda()) if torch else np.asarray
    )
    work.lockon.set_threads(options.threads)
    cv2.setNumThreads(options.threads)

    print(torch.cuda.get_device_name() if torch else f"threads: {options.threads}")
    print(f"{'':26}{'ms':>9}{'Python' if torch else 'OpenCV':>9}{'goal':>9}{'ratio':>7}")
    for name, speed_up, goal, prepare in cases(work, torch is not None):
        if not re.search(options.only, name) or (goal if torch else speed_up) == 0:
            continue
        ours, peer = prepare()
        if torch:
            ms, other = least(
                [in_cpp(ours), in_python(ours, torch.cuda.current_stream().synchronize)],
                options.seconds,
            )
        else:
            assert peer
            timer = in_cpu_time if options.threads == 1 else in_python
            ms, other = least([timer(ours), timer(peer)], options.seconds)
        wanted = goal if torch else other / speed_up
        print(f"{name:26}{ms:9.3f}{other:9.3f}{wanted:9.3f}{wanted / ms:7.2f}", flush=True)


if __name__ == "__main__":
    main()
