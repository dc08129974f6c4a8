"""Reductions.

For one image and no `out`, the first three wait for the device and return numbers. For a batch, or
with `out`, they give a small float64 image for each image, and do not wait.
"""

from typing import Any, Literal

from lockon._arrays import Array
from lockon._operands import AnyStream, DType, native


def sum(
    image: Array,
    of: Literal["values", "absolute", "squares"] = "values",
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Any:
    """A tuple with a sum for each channel. As an image, it is one pixel."""
    return native.sum(stream, image, of, out)


def count_non_zero(image: Array, *, out: Array = None, stream: AnyStream = None) -> Any:
    """The count over all channels. As an image, it is one pixel, with a count for each channel."""
    return native.count_non_zero(stream, image, out)


def min_max(
    image: Array, mask: Array = None, *, out: Array = None, stream: AnyStream = None
) -> Any:
    """(min, max, (x, y) of the first min, (x, y) of the first max) of one channel, leaving out
    NaN. As an image, it is a row of those six. With no values, they are NaN and -1."""
    return native.min_max(stream, image, mask, out)


def column_sums(
    image: Array, dtype: DType = None, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """One row of sums: float64, or int32 if `dtype` asks so of uint8."""
    return native.column_sums(stream, image, out, dtype)


def integral(
    image: Array, dtype: DType = None, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """At [y, x], the sum of image[:y, :x]. By default it is int32 for uint8 up to the size of
    4K, and otherwise float64."""
    return native.integral(stream, image, out, dtype)


def squared_integral(image: Array, *, out: Array = None, stream: AnyStream = None) -> Array:
    """The integral of the squares, in float64."""
    return native.squared_integral(stream, image, out)
