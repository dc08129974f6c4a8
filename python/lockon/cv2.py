"""OpenCV's trackers, run by lockon.

Write `lockon.cv2.TrackerCSRT_create()` for `cv2.TrackerCSRT_create()`, or change `import cv2` to
`from lockon import cv2`: every other name here is OpenCV's own, which is imported on first use.
"""

import importlib
import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lockon import _tracker
from lockon._arrays import Array
from lockon._options import Preset

_Rect = tuple[int, int, int, int]
_Rect2d = tuple[float, float, float, float]


class _OneTarget:
    _preset: ClassVar[Preset] = "robust"

    def __init__(self, parameters: object = None, **options: Any) -> None:
        if parameters is not None:
            message = "lockon ignores OpenCV's tracker parameters: give it its own as keywords"
            warnings.warn(message, stacklevel=3)
        self._tracker = _tracker.Tracker(**{"preset": self._preset, **options})
        self._score = 0.0

    @classmethod
    def create(cls, parameters: object = None, **options: Any) -> Self:
        """A new tracker. `options` are those of `lockon.Tracker`."""
        return cls(parameters, **options)

    def getTrackingScore(self) -> float:
        """The confidence of the last result, from 0 to 1."""
        return self._score

    def _start(self, image: Array, box: ArrayLike) -> None:
        if self._tracker.tracks:
            self._tracker.correct(0, image, box)
        else:
            self._tracker.add(image, box, id=0)
        self._score = 1.0

    def _find(self, image: Array) -> _Rect2d | None:
        tracks = self._tracker.update(image)
        if not tracks:
            return None
        track = tracks[0]
        self._score = track.score
        return None if track.lost else track.box

    def __repr__(self) -> str:
        return f"<lockon.cv2.{type(self).__qualname__}>"


class Tracker(_OneTarget):
    """Follows one target, with the methods of `cv2.Tracker`."""

    def init(self, image: Array, boundingBox: ArrayLike) -> None:
        """Starts, or starts again, from x, y, w, h."""
        self._start(image, boundingBox)

    def update(self, image: Array) -> tuple[bool, _Rect]:
        """Whether the target was found, and its box in whole pixels, or else zeros."""
        box = self._find(image)
        if box is None:
            return False, (0, 0, 0, 0)
        x, y, w, h = box
        return True, (round(x), round(y), max(round(w), 1), max(round(h), 1))


class TrackerKCF(Tracker):
    """Stands in for `cv2.TrackerKCF`, with the `robust` preset."""


class TrackerCSRT(Tracker):
    """Stands in for `cv2.TrackerCSRT`, with the `robust` preset."""


TrackerKCF_create = TrackerKCF.create
TrackerCSRT_create = TrackerCSRT.create


class _LegacyTracker(_OneTarget):
    def init(self, image: Array, boundingBox: ArrayLike) -> bool:
        """Starts, or starts again, from x, y, w, h."""
        self._start(image, boundingBox)
        return True

    def update(self, image: Array) -> tuple[bool, _Rect2d]:
        """Whether the target was found, and its box, or else zeros."""
        box = self._find(image)
        return box is not None, box or (0.0, 0.0, 0.0, 0.0)


class _Legacy(type):
    def __getattr__(cls, name: str) -> Any:
        return getattr(__getattr__("legacy" if name[:1] != "_" else name), name)


class legacy(metaclass=_Legacy):
    """Stands in for `cv2.legacy`, whose boxes are in fractions of a pixel."""

    class TrackerKCF(_LegacyTracker):
        """With the `robust` preset."""

    class TrackerCSRT(_LegacyTracker):
        """With the `robust` preset."""

    class TrackerMOSSE(_LegacyTracker):
        """With the `fast` preset."""

        _preset = "fast"

    class MultiTracker:
        """Updates the trackers that it is given in one batch."""

        def __init__(self) -> None:
            self._trackers: list[_tracker.Tracker] = []

        @classmethod
        def create(cls) -> Self:
            return cls()

        def add(self, newTracker: _OneTarget, image: Array, boundingBox: ArrayLike) -> bool:
            if not isinstance(newTracker, _OneTarget):
                raise TypeError("this MultiTracker takes lockon's KCF, CSRT and MOSSE trackers")
            newTracker._start(image, boundingBox)
            self._trackers.append(newTracker._tracker)
            return True

        def update(self, image: Array) -> tuple[bool, NDArray[np.float64]]:
            """Whether every target was found, and N x 4 boxes."""
            results = _tracker.update_all(self._trackers, [image] * len(self._trackers))
            return not any(tracks.lost[0] for tracks in results), self.getObjects()

        def getObjects(self) -> NDArray[np.float64]:
            boxes = [tracker.tracks.boxes for tracker in self._trackers]
            return np.array(boxes, np.float64).reshape(-1, 4)

    TrackerKCF_create = TrackerKCF.create
    TrackerCSRT_create = TrackerCSRT.create
    TrackerMOSSE_create = TrackerMOSSE.create
    MultiTracker_create = MultiTracker.create


def __getattr__(name: str) -> Any:
    # Tools probe every loaded module for private names, which must not load OpenCV.
    if not name.startswith("_") or name == "__version__":
        try:
            return getattr(importlib.import_module("cv2"), name)
        except ImportError as error:
            raise AttributeError(f"cv2.{name} is OpenCV's, which did not load: {error}") from error
    raise AttributeError(f"module 'lockon.cv2' has no attribute {name!r}")
