"""A picture together with its pixel format."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, final, get_args

from lockon._arrays import Array
from lockon._core import Error, frame_to_array

Order: TypeAlias = Literal["bgr", "rgb"]
Format: TypeAlias = Literal["bgr", "rgb", "gray", "yuv", "nv12", "i420"]
Matrix: TypeAlias = Literal["bt601", "bt709", "bt2020"]
Range: TypeAlias = Literal["limited", "full"]

_CHOICES = {"format": get_args(Format), "matrix": get_args(Matrix), "range": get_args(Range)}


@final
@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Frame:
    """A picture in its own pixel format, on the CPU or a GPU. Its planes are never copied.

    Make one with `nv12`, `i420` or `yuv`. A BGR, RGB or gray array needs no `Frame`.
    """

    planes: tuple[Array, ...]
    format: Format = "bgr"
    matrix: Matrix = "bt601"
    range: Range = "limited"
    bits: int = 0
    """For YUV in uint16: the bits in use, counted from the lowest. 0 means all 16."""
    time: float | None = None
    """Seconds."""

    def __post_init__(self) -> None:
        if not isinstance(self.planes, tuple):
            object.__setattr__(self, "planes", (self.planes,))
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise Error(f"{name} is {getattr(self, name)!r}: expected one of {choices}")

    @staticmethod
    def nv12(
        y: Array,
        uv: Array | None = None,
        *,
        matrix: Matrix = "bt601",
        range: Range = "limited",
        time: float | None = None,
    ) -> "Frame":
        """NV12 in uint8, or P010 and P016 in uint16, as hardware decoders give them.

        `y` is the whole surface of height * 3 / 2 rows, unless `uv` is given. That is
        height / 2 x width, or height / 2 x width / 2 x 2. Rows may be padded.
        """
        return Frame((y,) if uv is None else (y, uv), "nv12", matrix, range, 0, time)

    @staticmethod
    def i420(
        array: Array,
        *,
        matrix: Matrix = "bt601",
        range: Range = "limited",
        time: float | None = None,
    ) -> "Frame":
        """Y, U and V one after another in height * 3 / 2 rows, as OpenCV and PyAV give them."""
        return Frame((array,), "i420", matrix, range, 0, time)

    @staticmethod
    def yuv(
        y: Array,
        u: Array,
        v: Array,
        *,
        matrix: Matrix = "bt601",
        range: Range = "limited",
        bits: int = 0,
        time: float | None = None,
    ) -> "Frame":
        """Three planes. U and V have the size of Y, or a half or quarter of it on either axis."""
        return Frame((y, u, v), "yuv", matrix, range, bits, time)

    def to_array(self, order: Order = "bgr") -> Array:
        """A new array of height x width x 3, on the frame's device. YUV gives uint8."""
        return frame_to_array(self, order)

    @property
    def width(self) -> int:
        return int(self.planes[0].shape[1])

    @property
    def height(self) -> int:
        rows = int(self.planes[0].shape[0])
        stacked = self.format in ("nv12", "i420") and len(self.planes) == 1
        return rows * 2 // 3 if stacked else rows

    def __repr__(self) -> str:
        time = "" if self.time is None else f", time={self.time:g}"
        return f"<lockon.Frame {self.width} x {self.height} {self.format}{time}>"
