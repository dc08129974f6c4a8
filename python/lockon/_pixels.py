"""Operators on each pixel by itself.

An integer result is rounded to even and clamped. `out` may be one of the inputs. Where a `mask` is
0, `out` keeps its values, which are 0 in a new array.
"""

from collections.abc import Sequence
from typing import Literal

from lockon._arrays import Array
from lockon._operands import AnyStream, DType, Scalar, native, two_outputs


def fill(image: Array, value: Scalar, *, mask: Array = None, stream: AnyStream = None) -> Array:
    """Sets the pixels of `image` to `value`, and returns it."""
    native.fill(stream, image, value, mask)
    return image


def copy_masked(image: Array, mask: Array, *, out: Array = None, stream: AnyStream = None) -> Array:
    """Copies the pixels where `mask` is not 0."""
    return native.copy_masked(stream, image, out, mask)


def convert(
    image: Array,
    dtype: DType = None,
    scale: float = 1,
    shift: float = 0,
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """image * scale + shift, in `dtype`."""
    return native.convert(stream, image, out, dtype, scale, shift)


def add(
    a: Array | Scalar, b: Array | Scalar, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """a + b."""
    return native.add(stream, a, b, out)


def subtract(
    a: Array | Scalar, b: Array | Scalar, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """a - b."""
    return native.subtract(stream, a, b, out)


def absdiff(
    a: Array | Scalar, b: Array | Scalar, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """|a - b|."""
    return native.absdiff(stream, a, b, out)


def minimum(
    a: Array | Scalar, b: Array | Scalar, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """The smaller of each pair of values."""
    return native.minimum(stream, a, b, out)


def maximum(
    a: Array | Scalar, b: Array | Scalar, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """The larger of each pair of values."""
    return native.maximum(stream, a, b, out)


def multiply(
    a: Array | Scalar,
    b: Array | Scalar,
    scale: float = 1,
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """a * b * scale."""
    return native.multiply(stream, a, b, out, scale)


def divide(
    a: Array | Scalar,
    b: Array | Scalar,
    scale: float = 1,
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """a * scale / b. For integers, division by 0 gives 0."""
    return native.divide(stream, a, b, out, scale)


def compare(
    a: Array | Scalar,
    b: Array | Scalar,
    comparison: Literal["==", "!=", "<", "<=", ">", ">="],
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """uint8: 255 where the comparison holds, and otherwise 0."""
    return native.compare(stream, a, b, out, comparison)


def bitwise_and(
    a: Array | Scalar,
    b: Array | Scalar,
    *,
    mask: Array = None,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """a & b, on the bits of any type."""
    return native.bitwise_and(stream, a, b, out, mask)


def bitwise_or(
    a: Array | Scalar,
    b: Array | Scalar,
    *,
    mask: Array = None,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """a | b, on the bits of any type."""
    return native.bitwise_or(stream, a, b, out, mask)


def bitwise_xor(
    a: Array | Scalar,
    b: Array | Scalar,
    *,
    mask: Array = None,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """a ^ b, on the bits of any type."""
    return native.bitwise_xor(stream, a, b, out, mask)


def bitwise_not(
    image: Array, *, mask: Array = None, out: Array = None, stream: AnyStream = None
) -> Array:
    """~image, on the bits of any type."""
    return native.bitwise_not(stream, image, out, mask)


def threshold(
    image: Array,
    level: float,
    max_value: float = 255,
    kind: Literal["binary", "binary_inv", "trunc", "to_zero", "to_zero_inv"] = "binary",
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Replaces values by whether they are above `level`. It returns the image alone."""
    return native.threshold(stream, image, out, level, max_value, kind)


def magnitude(x: Array, y: Array, *, out: Array = None, stream: AnyStream = None) -> Array:
    """The length of each float32 vector."""
    return native.magnitude(stream, x, y, out)


def phase(
    x: Array, y: Array, *, degrees: bool = False, out: Array = None, stream: AnyStream = None
) -> Array:
    """The direction of each float32 vector, from 0 up to a whole turn."""
    return native.phase(stream, x, y, out, degrees)


def cartesian_to_polar(
    x: Array,
    y: Array,
    *,
    degrees: bool = False,
    out: tuple[Array, Array] | None = None,
    stream: AnyStream = None,
) -> tuple[Array, Array]:
    """(magnitude, phase)."""
    first, second = native.cartesian_to_polar(stream, x, y, *two_outputs(out), degrees)
    return first, second


def polar_to_cartesian(
    magnitude: Array,
    angle: Array,
    *,
    degrees: bool = False,
    out: tuple[Array, Array] | None = None,
    stream: AnyStream = None,
) -> tuple[Array, Array]:
    """(x, y)."""
    x, y = native.polar_to_cartesian(stream, magnitude, angle, *two_outputs(out), degrees)
    return x, y


def split(
    image: Array, *, out: Sequence[Array] | None = None, stream: AnyStream = None
) -> tuple[Array, ...]:
    """One image for each channel."""
    parts = native.split(stream, image, *(() if out is None else out))
    return parts if isinstance(parts, tuple) else (parts,)


def merge(channels: Sequence[Array], *, out: Array = None, stream: AnyStream = None) -> Array:
    """One image from 1 to 4 images of one channel."""
    return native.merge(stream, *channels, out)
