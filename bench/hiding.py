"""Paints over each clip's target for 20 frames, and counts how the default tracker copes."""

from collections import Counter

import numpy as np
from clips import Clip, overlap, prepare, read_clips

DATA = prepare(__doc__)
import lockon  # noqa: E402

SEEN, HIDDEN, AFTER = 20, 20, 30  # frames


def hide(clip: Clip, first: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    tracker = lockon.Tracker(device="cpu", threads=1)
    tracker.add(clip.frames[first], clip.truth[first])
    for index in range(first + 1, min(first + SEEN + HIDDEN + AFTER, len(clip.frames))):
        frame, truth, age = clip.frames[index], clip.truth[index], index - first - SEEN
        if 0 <= age < HIDDEN and truth[2] > 0:
            left, top, right, bottom = (
                np.r_[truth[:2], truth[:2] + truth[2:] + 1].clip(0).astype(int)
            )
            frame = frame.copy()
            frame[top:bottom, left:right] = 128
        tracks = tracker.update(frame)
        lost, share = bool(tracks.lost[0]), overlap(tracks.boxes[0], truth)
        if age == -1 and share < 0.3:
            return counts  # It had lost the target already.
        if 5 <= age < HIDDEN:
            counts.update(hidden=1, lost=lost)
        if age >= HIDDEN and share > 0.5 and not lost:
            counts["found"] = 1
    return counts + Counter(trials=1)


if __name__ == "__main__":
    total: Counter[str] = Counter()
    for clip in read_clips(DATA):
        last = max(len(clip.frames) - SEEN - HIDDEN - AFTER, 0)
        for first in sorted({last * part // 3 for part in range(4)}):
            if clip.truth[first, 2] > 0:
                total += hide(clip, first)
    print(
        f"lost in {total['lost'] / total['hidden']:.1%} of the hidden frames after the first five"
    )
    print(f"found again in {total['found'] / total['trials']:.1%} of {total['trials']} trials")
