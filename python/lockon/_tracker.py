"""The tracker, frame by frame."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from lockon import _core
from lockon._arrays import Array
from lockon._boxes import one_region
from lockon._frame import Frame, Order
from lockon._options import Preset, make_options, values_of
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

    __slots__ = ("__weakref__", "_native", "_order", "_threads")

    def __init__(
        self,
        preset: Preset = "robust",
        *,
        device: object = "auto",
        threads: int | None = None,
        order: Order = "bgr",
        **parameters: float,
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

    def update(self, frame: Array | Frame, *, time: float | None = None) -> Tracks:
        """Finds every target in the next frame.

        Args:
            time: The frame's time in seconds, for when frames are dropped or uneven.
        """
        return Tracks(self._native.update(frame, time))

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
    def parameters(self) -> dict[str, float]:
        """A copy of every parameter's value."""
        return values_of(self._native.options())

    def __repr__(self) -> str:
        count = len(self.tracks)
        where = f" on {self.device}" if self.device else ""
        return f"<lockon.Tracker with {count} target{'' if count == 1 else 's'}{where}>"


def update_all(
    trackers: Iterable[Tracker],
    frames: Iterable[Array | Frame],
    *,
    times: Iterable[float | None] | None = None,
) -> list[Tracks]:
    """Updates each tracker with its frame, all targets in one batch.

    Each result is what `Tracker.update` would have given. The frames may differ in size and
    format, or be one array of N x height x width (x channels).
    """
    natives = [_native_of(tracker) for tracker in trackers]
    frames = list(frames)
    times = [None] * len(natives) if times is None else list(times)
    for name, values in (("frames", frames), ("times", times)):
        if len(values) != len(natives):
            raise _core.Error(
                f"update_all got {len(natives)} trackers and {len(values)} {name}: "
                "expected one for each tracker"
            )
    return [Tracks(rows) for rows in _core.update_all(natives, frames, times)]


def _native_of(tracker: Tracker) -> _core.Tracker:
    if not isinstance(tracker, Tracker):
        raise TypeError(f"trackers holds a {type(tracker).__name__}: expected a lockon.Tracker")
    return tracker._native
