"""Descriptors: HOG and its detector, SURF, and the search for the nearest ones."""

import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np

from lockon._arrays import Array, to_host
from lockon._operands import AnyStream, native, two_outputs

Norm: TypeAlias = Literal["l1", "l2", "hamming"]
# (width, height), or one number for both.
Size: TypeAlias = int | tuple[int, int]


class HogOptions(TypedDict, total=False):
    window: Size
    block: Size
    block_stride: Size
    cell: Size
    stride: Size | None
    padding: Size
    bins: int
    signed_gradient: bool
    gamma: bool
    sigma: float | None
    clip: float
    order: Literal["columns", "rows"]


# In the order of the binding.
_HOG_DEFAULTS: HogOptions = {
    "window": (64, 128),
    "block": 16,
    "block_stride": 8,
    "cell": 8,
    "stride": None,
    "padding": 0,
    "bins": 9,
    "signed_gradient": False,
    "gamma": True,
    "sigma": None,
    "clip": 0.2,
    "order": "columns",
}


def _hog_values(options: HogOptions) -> list[Any]:
    for name in options.keys() - _HOG_DEFAULTS.keys():
        raise TypeError(f"HOG has no option {name!r}: expected one of {', '.join(_HOG_DEFAULTS)}")
    return list({**_HOG_DEFAULTS, **options}.values())


def _as_table(result: Array) -> Array:
    """Drops the axis of one channel that results have when the image has it."""
    return result[..., 0] if getattr(result, "ndim", 0) == 3 else result


def hog(
    image: Array, *, out: Array = None, stream: AnyStream = None, **options: Unpack[HogOptions]
) -> Array:
    """Histograms of oriented gradients, with a row for each window. The defaults and the layout are
    those of cv2.HOGDescriptor(): `window` (64, 128), `block` 16, `block_stride` 8, `cell` 8, 9
    `bins` and `gamma`. Windows are `stride` apart, which is `block_stride` by default."""
    result = native.hog(stream, image, out, *_hog_values(options))
    return _as_table(result) if out is None else result


def hog_detect(
    image: Array,
    weights: Sequence[float] | Array,
    *,
    threshold: float = 0,
    scale: float = 1.05,
    levels: int = 64,
    group_threshold: int = 2,
    stream: AnyStream = None,
    **options: Unpack[HogOptions],
) -> tuple[Array, Array]:
    """The boxes (N x 4: x, y, w, h) and scores of what a linear SVM on `hog` finds, the best first.
    `weights` may end with the bias. `scale=1` searches one size of window, and `group_threshold=0`
    returns every hit. In a batch, shorter lists end in NaN."""
    weights = np.ascontiguousarray(to_host(weights, np.float32))
    search = threshold, scale, levels, group_threshold
    boxes, scores = native.hog_detect(stream, image, weights, *_hog_values(options), *search)
    if not hasattr(scores, "ndim"):
        return boxes, scores  # Bare DLPack arrays cannot be indexed.
    return (boxes, scores[:, 0]) if scores.ndim == 2 else (boxes[..., 0], scores[..., 0, 0])


def surf(
    image: Array,
    threshold: float = 100,
    *,
    octaves: int = 4,
    layers: int = 3,
    extended: bool = False,
    upright: bool = False,
    limit: int | None = None,
    mask: Array = None,
    stream: AnyStream = None,
) -> tuple[Array, Array]:
    """Keypoints (N x 5: x, y, size, angle, response), the strongest first, and their descriptors of
    64 values, or 128 if `extended`. `limit` keeps the strongest. In a batch, shorter lists end in
    NaN."""
    options = threshold, octaves, layers, extended, upright, limit
    keypoints, descriptors = native.surf(stream, image, mask, *options)
    return _as_table(keypoints), _as_table(descriptors)


def surf_detect(
    image: Array,
    threshold: float = 100,
    *,
    octaves: int = 4,
    layers: int = 3,
    upright: bool = False,
    limit: int | None = None,
    mask: Array = None,
    stream: AnyStream = None,
) -> Array:
    """The keypoints of `surf` alone."""
    options = threshold, octaves, layers, False, upright, limit
    return _as_table(native.surf_detect(stream, image, mask, *options))


def surf_describe(
    image: Array,
    keypoints: Array,
    *,
    extended: bool = False,
    upright: bool = False,
    out: tuple[Array, Array] | None = None,
    stream: AnyStream = None,
) -> tuple[Array, Array]:
    """`surf` for your own float32 keypoints. Those with a negative angle are given one."""
    results = native.surf_describe(stream, image, keypoints, *two_outputs(out), extended, upright)
    return results if out else (_as_table(results[0]), _as_table(results[1]))


def built_with_surf() -> bool:
    """False if SURF was left out with LOCKON_SURF=OFF."""
    return bool(native.built_with_surf())


def match(
    query: Array,
    train: Array,
    k: int | None = 1,
    norm: Norm = "l2",
    *,
    max_distance: float = math.inf,
    ratio: float | None = None,
    mutual: bool = False,
    mask: Array = None,
    out: tuple[Array, Array] | None = None,
    stream: AnyStream = None,
) -> tuple[Array, Array]:
    """The indices and distances (each N x k) of the rows of `train` that are nearest to each row of
    `query`. What is missing is -1 and infinity. `k=None` finds all within `max_distance`. `ratio`
    keeps a match below that share of the second best, and `mutual` one that is best both ways."""
    options = norm, k, max_distance, ratio, mutual
    indices, distances = native.match(stream, query, train, mask, *two_outputs(out), *options)
    return indices, distances


def match_collection(
    query: Array,
    collection: Sequence[Array],
    k: int | None = 1,
    norm: Norm = "l2",
    *,
    max_distance: float = math.inf,
    ratio: float | None = None,
    mutual: bool = False,
    masks: Sequence[Array] = (),
    stream: AnyStream = None,
) -> tuple[Array, Array, Array]:
    """`match` among several sets at once: which set, the index in it, and the distance."""
    options = norm, k, max_distance, ratio, mutual
    sets, indices, distances = native.match_collection(stream, query, collection, masks, *options)
    return sets, indices, distances
