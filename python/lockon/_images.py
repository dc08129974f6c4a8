"""Color, filters, geometry, corners and mean shift.

An image is H x W, H x W x C or N x H x W x C, with 1 to 4 channels. Sizes are (width, height).
"""

from collections.abc import Sequence
from typing import Literal

from lockon._arrays import Array
from lockon._operands import AnyStream, Border, DType, Scalar, native, two_outputs


def convert_color(
    image: Array, source: str, target: str, *, out: Array = None, stream: AnyStream = None
) -> Array:
    """Converts between bgr, rgb, bgra or rgba, and one of those or gray, bgr565, rgb565, bgr555,
    rgb555, ycrcb, xyz, hsv, hls, hsv_full, hls_full, nv12 and i420. Ranges are OpenCV's."""
    return native.convert_color(stream, image, out, source, target)


def separable_filter(
    image: Array,
    weights_x: Sequence[float] | Array,
    weights_y: Sequence[float] | Array,
    *,
    dtype: DType = None,
    scale: float = 1,
    delta: float = 0,
    border: Border = "reflect101",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Correlates rows with `weights_x` and columns with `weights_y`, centered on weight n // 2."""
    return native.separable_filter(
        stream, image, out, weights_x, weights_y, dtype, scale, delta, border
    )


def box_filter(
    image: Array,
    size: int | tuple[int, int] = 3,
    *,
    normalize: bool = True,
    dtype: DType = None,
    border: Border = "reflect101",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The mean, or without `normalize` the sum, over a rectangle around each pixel."""
    return native.box_filter(stream, image, out, size, normalize, dtype, border)


def gaussian_blur(
    image: Array,
    size: int | tuple[int, int] = 0,
    sigma: float | tuple[float, float] = 0,
    *,
    border: Border = "reflect101",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Give an odd `size`, a `sigma` or both: each follows from the other, as in OpenCV."""
    return native.gaussian_blur(stream, image, out, size, sigma, border)


def sobel(
    image: Array,
    dx: int,
    dy: int,
    size: int = 3,
    *,
    dtype: DType = None,
    scale: float = 1,
    delta: float = 0,
    border: Border = "reflect101",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """A derivative. By default it is int16 for uint8 up to size 5, and otherwise float32."""
    return native.sobel(stream, image, out, dx, dy, size, dtype, scale, delta, border)


def scharr(
    image: Array,
    dx: int,
    dy: int,
    *,
    dtype: DType = None,
    scale: float = 1,
    delta: float = 0,
    border: Border = "reflect101",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """A first derivative with 3, 10, 3 smoothing. By default int16 for uint8, else float32."""
    return native.scharr(stream, image, out, dx, dy, dtype, scale, delta, border)


def resize(
    image: Array,
    size: tuple[int, int],
    interpolation: Literal["nearest", "linear", "area"] = "linear",
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The image at `size`, which is (width, height)."""
    return native.resize(stream, image, out, size, interpolation)


def remap(
    image: Array,
    map_x: Array,
    map_y: Array,
    interpolation: Literal["nearest", "linear"] = "linear",
    *,
    border: Border = "constant",
    value: Scalar = 0,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """out[y, x] = image[map_y[y, x], map_x[y, x]]. The maps are float32."""
    return native.remap(stream, image, map_x, map_y, out, interpolation, border, value)


def warp_affine(
    image: Array,
    matrix: Sequence[Sequence[float]] | Array,
    size: tuple[int, int],
    interpolation: Literal["nearest", "linear"] = "linear",
    *,
    inverse: bool = False,
    border: Border = "constant",
    value: Scalar = 0,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The 2 x 3 `matrix` takes places in `image` to the result's, or with `inverse` back."""
    return native.warp_affine(
        stream, image, out, matrix, size, inverse, interpolation, border, value
    )


def pad(
    image: Array,
    top: int,
    bottom: int,
    left: int,
    right: int,
    border: Border = "constant",
    value: Scalar = 0,
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The image with a border around it."""
    return native.pad(stream, image, out, top, bottom, left, right, border, value)


def canny(
    image: Array,
    low: float,
    high: float,
    *,
    aperture: int = 3,
    l2: bool = False,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Edges of a uint8 image, as 255 on 0. `l2` measures gradients by their true length."""
    return native.canny(stream, image, out, low, high, aperture, l2)


def corner_harris(
    image: Array,
    block: int = 3,
    aperture: int = 3,
    k: float = 0.04,
    *,
    border: Border = "reflect101",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Harris's response for one channel of uint8 or float32. An aperture of -1 is Scharr's."""
    return native.corner_harris(stream, image, out, block, aperture, border, k)


def corner_min_eigenvalue(
    image: Array,
    block: int = 3,
    aperture: int = 3,
    *,
    border: Border = "reflect101",
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The smaller eigenvalue of each pixel's structure tensor."""
    return native.corner_min_eigenvalue(stream, image, out, block, aperture, border)


def mean_shift_filter(
    image: Array,
    spatial_radius: int = 10,
    color_radius: float = 20,
    *,
    iterations: int = 5,
    epsilon: float = 1,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Gives each pixel of a uint8 image the color at which its mean shift stops."""
    return native.mean_shift_filter(
        stream, image, out, spatial_radius, color_radius, iterations, epsilon
    )


def mean_shift_modes(
    image: Array,
    spatial_radius: int = 10,
    color_radius: float = 20,
    *,
    iterations: int = 5,
    epsilon: float = 1,
    out: tuple[Array, Array] | None = None,
    stream: AnyStream = None,
) -> tuple[Array, Array]:
    """(colors, positions) at which each pixel's mean shift stops. Positions are int32 x, y."""
    colors, positions = native.mean_shift_modes(
        stream, image, *two_outputs(out), spatial_radius, color_radius, iterations, epsilon
    )
    return colors, positions


def mean_shift_segment(
    image: Array,
    spatial_radius: int = 10,
    color_radius: float = 20,
    min_size: int = 20,
    *,
    iterations: int = 5,
    epsilon: float = 1,
    out: tuple[Array, Array] | None = None,
    stream: AnyStream = None,
) -> tuple[Array, Array]:
    """(colors, labels) of regions of at least `min_size` pixels: each region's mean color, and
    the int32 index of its first pixel."""
    colors, labels = native.mean_shift_segment(
        stream,
        image,
        *two_outputs(out),
        spatial_radius,
        color_radius,
        iterations,
        epsilon,
        min_size,
    )
    return colors, labels
