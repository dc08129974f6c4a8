"""Disparity from a rectified pair of uint8 images, and the tools for it.

Disparity is float32, in pixels, and NaN where unknown. Every device gives the same bits.
"""

from collections.abc import Sequence

from lockon._arrays import Array
from lockon._operands import AnyStream, native

_JUMP, _MAX_JUMP, _MAX_COST = 12.0, 70.0, 30.0


def stereo_bm(
    left: Array,
    right: Array,
    disparities: int = 64,
    block: int = 21,
    *,
    min_disparity: int = 0,
    prefilter_cap: int = 31,
    texture: int = 10,
    uniqueness: int = 15,
    left_right: int | None = None,
    subpixel: bool = True,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Block matching, with the defaults and results of OpenCV's StereoBM. `left_right` drops pixels
    that a better match to the same place in `right` contradicts by more than that many pixels."""
    checks = texture, uniqueness, left_right, subpixel
    return native.stereo_bm(
        stream, left, right, out, disparities, block, min_disparity, prefilter_cap, *checks
    )


def stereo_bp(
    left: Array,
    right: Array,
    disparities: int = 64,
    *,
    iterations: int | None = None,
    levels: int | None = None,
    jump: float = _JUMP,
    max_jump: float = _MAX_JUMP,
    max_cost: float = _MAX_COST,
    message_bits: int = 16,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Hierarchical belief propagation. Neighbors cost min(`jump` x their difference, `max_jump`),
    and a pixel costs its difference from its match, up to `max_cost`. None is `stereo_settings`."""
    options = disparities, iterations, levels, jump, max_jump, max_cost, message_bits
    return native.stereo_bp(stream, left, right, out, *options)


def stereo_bp_costs(
    costs: Array,
    *,
    iterations: int | None = None,
    levels: int | None = None,
    jump: float = _JUMP,
    max_jump: float = _MAX_JUMP,
    message_bits: int = 16,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """`stereo_bp` for your own float32 data costs: height x width x disparities."""
    options = 1, iterations, levels, jump, max_jump, 1, message_bits
    return native.stereo_bp_costs(stream, costs, out, *options)


def stereo_csbp(
    left: Array,
    right: Array,
    disparities: int = 64,
    *,
    iterations: int | None = None,
    levels: int | None = None,
    planes: int | None = None,
    local_minima: bool = True,
    jump: float = _JUMP,
    max_jump: float = _MAX_JUMP,
    max_cost: float = _MAX_COST,
    message_bits: int = 16,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Constant-space belief propagation: each pixel keeps only `planes` disparities. They start
    from the local minima of the data cost, or else from its lowest values."""
    options = disparities, iterations, levels, jump, max_jump, max_cost, message_bits
    return native.stereo_csbp(stream, left, right, out, *options, planes, local_minima)


def stereo_settings(size: tuple[int, int], *, constant_space: bool = False) -> dict[str, int]:
    """What belief propagation uses by default for images of `size`, which is (width, height)."""
    return dict(native.stereo_settings(*size, constant_space))


def refine_disparity(
    disparity: Array,
    image: Array,
    disparities: int = 64,
    *,
    radius: int = 3,
    iterations: int = 1,
    edge: float = 0.1,
    max_jump: float = 0.2,
    sigma_color: float = 10,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """Moves the edges of `disparity` to those of `image`, with a bilateral filter. `edge`, the
    least step that is an edge, and `max_jump` are shares of `disparities`."""
    options = disparities, radius, iterations, edge, max_jump, sigma_color
    return native.refine_disparity(stream, disparity, image, out, *options)


def color_disparity(
    disparity: Array,
    disparities: int = 64,
    *,
    min_disparity: int = 0,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """A BGR picture, from blue for far to red for near. Unknown pixels are black."""
    return native.color_disparity(stream, disparity, out, disparities, min_disparity)


def reproject_to_3d(
    disparity: Array,
    q: Sequence[Sequence[float]] | Array,
    *,
    out: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The X, Y and Z of each pixel, from the 4 x 4 matrix that cv2.stereoRectify gives."""
    return native.reproject_to_3d(stream, disparity, out, q)
