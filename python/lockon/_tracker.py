"""The tracker, frame by frame."""

from collections.abc import Iterable
from typing import Any, Self

from numpy.typing import ArrayLike

from lockon import _core
from lockon._arrays import Array
from lockon._boxes import many_regions, one_region, whole_numbers
from lockon._detections import Detections, detection_rows
from lockon._frame import Frame, Order
from lockon._options import Preset, device_name, make_options, values_of
from lockon._tracks import Tracks


class Tracker:
    """Follows any number of targets through one video.

    A frame is a NumPy or DLPack array of height x width (x channels) on the CPU or a GPU, a PIL
    image, or a `Frame`. It is read during the call that is given it, and never afterwards. Calls
    release the GIL, and threads that share a tracker take turns. A call that raises changes
    nothing.

    Args:
        preset: "robust", "classic" or "fast".
        device: "cpu", "cuda" or "cuda:N". "auto" tracks where the first frame is.
        threads: The most CPU threads to use; by default, one for each core.
        order: The channel order of arrays. PIL images and `Frame`s know their own.
        **parameters: Any of `lockon.parameters()`, such as `window_padding=2.5`.
    """

    def __init__(
        self,
        preset: Preset = "robust",
        *,
        device: object = "auto",
        threads: int | None = None,
        order: Order = "bgr",
        **parameters: float | None,
    ) -> None:
        self._native = _core.Tracker(make_options(preset, device, threads, parameters), order)
        self._order = order
        self._threads = threads

    def add(
        self,
        frame: Array | Frame,
        box: ArrayLike,
        *,
        id: int | None = None,
        time: float | None = None,
    ) -> int:
        """Starts a target and returns its id: `id` if given, else one above the highest so far.

        `box` is x, y, w, h in pixels, or the four corners of a turned box.
        """
        return self._native.add(frame, one_region(box), id, time)

    def add_all(
        self,
        frame: Array | Frame,
        boxes: ArrayLike,
        *,
        ids: ArrayLike | None = None,
        time: float | None = None,
    ) -> list[int]:
        """Starts a target for each x, y, w, h in `boxes`, in one batch, and returns their ids."""
        regions = many_regions(boxes)
        if regions.shape[1] != 4:
            raise _core.Error("add_all takes x, y, w, h: start turned boxes with add")
        chosen = [] if ids is None else whole_numbers(ids, "ids").ravel().tolist()
        if ids is not None and len(chosen) != len(regions):
            raise _core.Error(f"there are {len(regions)} boxes and {len(chosen)} ids")
        return self._native.add_all(frame, regions, chosen, time)

    def update(
        self,
        frame: Array | Frame,
        *,
        time: float | None = None,
        detections: Detections | Any | None = None,
    ) -> Tracks:
        """Finds every target in the next frame.

        Args:
            time: The frame's time in seconds, for when frames are dropped or uneven.
            detections: lockon's or supervision's. They start, correct and end targets. None means
                that the detector did not run; empty ones, that it found nothing.
        """
        return Tracks(self._native.update(frame, time, detection_rows(detections)))

    def correct(
        self, id: int, frame: Array | Frame, box: ArrayLike, *, time: float | None = None
    ) -> None:
        """Starts target `id` again from `box`, keeping nothing of what it had learned."""
        self._native.correct(id, frame, one_region(box), time)

    def remove(self, id: int) -> None:
        """Ends target `id`."""
        self._native.remove(id)

    @property
    def tracks(self) -> Tracks:
        """The targets as last seen."""
        return Tracks(self._native.tracks())

    @property
    def device(self) -> str | None:
        """Where the tracker runs; None until an option or the first target has decided it."""
        return self._native.device()

    @property
    def parameters(self) -> dict[str, float | None]:
        """A copy of every parameter's value."""
        return values_of(self._native.options())

    def save(self) -> bytes:
        """The whole state, in a versioned form that loads on any device, and in C++."""
        return self._native.save()

    @classmethod
    def load(
        cls,
        saved: bytes | bytearray | memoryview,
        *,
        device: object = "auto",
        threads: int | None = None,
        order: Order = "bgr",
    ) -> Self:
        """Restores what `save` returned. Unlike unpickling, it runs no code from its input."""
        tracker = cls.__new__(cls)
        tracker._restore(bytes(memoryview(saved)), device_name(device), threads, order)
        return tracker

    def _restore(self, saved: bytes, device: str, threads: int | None, order: Order) -> None:
        self._native = _core.Tracker(saved, device, threads or 0, order)
        self._order = order
        self._threads = threads

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": (self.save(), self.device)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        saved, device = state["_native"]
        if device is None or _core.why_unavailable(device):
            device = "auto"
        self._restore(saved, device, self._threads, self._order)

    def __repr__(self) -> str:
        count = len(self.tracks)
        where = f" on {self.device}" if self.device else ""
        return f"<lockon.Tracker with {count} target{'' if count == 1 else 's'}{where}>"


def update_all(
    trackers: Iterable[Tracker],
    frames: Iterable[Array | Frame],
    *,
    times: Iterable[float | None] | None = None,
    detections: Iterable[Detections | Any | None] | None = None,
) -> list[Tracks]:
    """Updates each tracker with its frame, all targets in one batch.

    Each result is what `Tracker.update` would have given. The frames may differ in size and
    format, or be one array of N x height x width (x channels).
    """
    natives = [_native_of(tracker) for tracker in trackers]
    frames = list(frames)
    times = [None] * len(natives) if times is None else list(times)
    found = [None] * len(natives) if detections is None else detections
    rows = [detection_rows(each) for each in found]
    for name, values in (("frames", frames), ("times", times), ("detections", rows)):
        if len(values) != len(natives):
            raise _core.Error(
                f"update_all got {len(natives)} trackers and {len(values)} {name}: "
                "expected one for each tracker"
            )
    return [Tracks(rows) for rows in _core.update_all(natives, frames, times, rows)]


def _native_of(tracker: Tracker) -> _core.Tracker:
    if not isinstance(tracker, Tracker):
        raise TypeError(f"trackers holds a {type(tracker).__name__}: expected a lockon.Tracker")
    return tracker._native
