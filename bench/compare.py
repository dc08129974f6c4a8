"""Times the presets beside OpenCV's trackers, on one core and on the same frames."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from clips import Clip, overlap, prepare, read_clips

DATA = prepare(__doc__)
import lockon  # noqa: E402

# Starts a tracker on a frame and a box, and returns its update, which gives a box or None.
Start = Callable[[Any, Any], Callable[[Any], Any]]
PRESETS = ["robust", "classic", "fast"]


def start_lockon(preset: Any, frame: Any, box: Any) -> Callable[[Any], Any]:
    tracker = lockon.Tracker(preset, device="cpu", threads=1)
    tracker.add(frame, box)
    return lambda frame: tracker.update(frame).boxes[0]


def start_opencv(name: str, frame: Any, box: Any) -> Callable[[Any], Any]:
    tracker = getattr(cv2, f"Tracker{name}").create()
    tracker.init(frame, [round(value) for value in box])

    def update(frame: Any) -> Any:
        found, box = tracker.update(frame)
        return box if found else None

    return update


def follow(start: Start, clip: Clip) -> tuple[Any, Any]:
    """The IoU in each frame, and the seconds of each update. A failure keeps the last box."""
    box = clip.truth[0]
    update = start(clip.frames[0], box)
    overlaps, seconds = [1.0], []
    for frame, truth in zip(clip.frames[1:], clip.truth[1:], strict=True):
        began = time.thread_time()
        found = update(frame)
        seconds.append(time.thread_time() - began if found is not None else np.nan)
        box = box if found is None else found
        overlaps.append(overlap(box, truth))
    return np.array(overlaps), np.array(seconds)


def one_target() -> None:
    starts: dict[str, Start] = {f"lockon `{p}`": partial(start_lockon, p) for p in PRESETS}
    starts |= {f"OpenCV {name}": partial(start_opencv, name) for name in ["CSRT", "KCF"]}
    aucs: dict[str, list[float]] = defaultdict(list)
    times: dict[str, list[float]] = defaultdict(list)
    slowest: dict[str, list[float]] = defaultdict(list)
    for clip in read_clips(DATA):
        visible = clip.truth[:, 2] > 0
        for name, start in starts.items():
            overlaps, seconds = follow(start, clip)
            aucs[name].append(np.mean(overlaps[visible, None] > np.linspace(0, 1, 21)))
            if name.startswith("OpenCV"):
                # They cost less once they have lost the target.
                seconds = seconds[(overlaps[1:] > 0.2) & np.isfinite(seconds)]
            else:
                # The quicker of two runs leaves out what the rest of the machine did to a frame.
                least = np.minimum(seconds, follow(start, clip)[1])
                slowest[name].append(least.max() / np.median(least))
            times[name] += list(seconds)

    print("| tracker | AUC | ms an update | speed against CSRT | worst frame / median |")
    print("|---|---|---|---|---|")
    for name in starts:
        auc, mean = np.mean(aucs[name]), np.mean(times[name])
        speed = np.mean(times["OpenCV CSRT"]) / mean
        worst = f"{max(slowest[name]):.1f}" if slowest[name] else ""
        print(f"| {name} | {auc:.3f} | {mean * 1e3:.3f} | {speed:.1f}x | {worst} |")


def many_targets(count: int = 300) -> None:
    """Boxes of 30 to 160 pixels a side, on a 1080p texture that circles."""
    random = np.random.default_rng(0)
    texture = cv2.resize(random.integers(0, 256, (140, 245, 3), np.uint8), (1940, 1100))
    shifts = [(0, 0), (3, 1), (5, 4), (2, 3)]
    frames = [texture[y : y + 1080, x : x + 1920].copy() for x, y in shifts]
    sizes = random.integers(30, 161, (count, 2))
    boxes = np.hstack([10 + random.integers(0, [1900, 1060] - sizes), sizes])

    def microseconds(update: Callable[[Any], object], steps: range) -> float:
        began = time.thread_time()
        for step in steps:
            update(frames[step % 4])
        return (time.thread_time() - began) / len(steps) / count * 1e6

    updates = [start_opencv("KCF", frames[0], box) for box in boxes]
    for update in updates:
        update(frames[1])  # The first update only learns.
    peer = microseconds(lambda frame: [update(frame) for update in updates], range(2, 5))
    print(f"\n| {count} targets in 1080p | microseconds a target | speed against KCF |")
    print(f"|---|---|---|\n| OpenCV KCF | {peer:.0f} | 1x |")
    for preset in PRESETS:
        tracker = lockon.Tracker(preset, device="cpu", threads=1)  # type: ignore[arg-type]
        tracker.add_all(frames[0], boxes)
        own = microseconds(tracker.update, range(1, 13))
        print(f"| lockon `{preset}` | {own:.0f} | {peer / own:.0f}x |")


if __name__ == "__main__":
    print(f"OpenCV {cv2.__version__}, {DATA}\n")
    one_target()
    many_targets()
