"""lockon for the `got10k` toolkit, which runs GOT-10k, OTB, UAV123, LaSOT and others."""

from typing import Any

import numpy as np
from got10k import trackers
from numpy.typing import ArrayLike, NDArray

from lockon import _tracker
from lockon._arrays import Array
from lockon._options import Preset


class Tracker(trackers.Tracker):  # type: ignore[misc]
    """Give it to an experiment's `run`. `options` are those of `lockon.Tracker`."""

    def __init__(self, preset: Preset = "robust", name: str | None = None, **options: Any) -> None:
        # The toolkit reuses the results that it finds under a name, so other options need another.
        settings = "".join(f"-{key}={value}" for key, value in sorted(options.items()))
        super().__init__(name or f"lockon-{preset}{settings}", is_deterministic=True)
        self._options = {"preset": preset, "order": "rgb", **options}
        self._tracker = _tracker.Tracker(**self._options)

    def init(self, image: Array, box: ArrayLike) -> None:
        self._tracker = _tracker.Tracker(**self._options)
        self._tracker.add(image, box)
        self._box = self._tracker.tracks.boxes[0]

    def update(self, image: Array) -> NDArray[np.float64]:
        """The box, or the best guess while the target is lost."""
        if tracks := self._tracker.update(image):
            self._box = tracks.boxes[0]
        return np.array(self._box, np.float64)
