"""Boxes in the forms that people write them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lockon._arrays import to_host
from lockon._core import Error

_EXPECTED = "x, y, w, h, or four corners of x, y"


def numbers(value: Any, name: str, expected: str) -> NDArray[np.float32]:
    try:
        array = to_host(value)
    except ValueError:  # Rows of different lengths.
        array = np.asarray(None)
    if array.dtype.kind not in "uif":
        raise TypeError(f"{name} is {value!r:.80}: expected {expected}")
    return array.astype(np.float32, order="C")


def whole_numbers(value: Any, name: str) -> NDArray[np.int32]:
    """Takes floats with no fraction too, which is how many detectors give their classes."""
    array = to_host(value)
    if array.dtype.kind in "buif":
        with np.errstate(invalid="ignore"):
            whole = array.astype(np.int32)
        if (whole == array).all():
            return whole
    raise TypeError(f"{name} is {value!r:.80}: expected whole numbers below 2**31")


def one_region(box: Any) -> NDArray[np.float32]:
    """1 x 4 for an upright box, or 1 x 8 for corners."""
    array = numbers(box, "the box", _EXPECTED)
    if array.shape not in ((4,), (8,), (4, 2)):
        raise Error(f"the box has shape {array.shape}: expected {_EXPECTED}")
    return array.reshape(1, -1)


def many_regions(boxes: Any) -> NDArray[np.float32]:
    """N x 4 for upright boxes, or N x 8 for corners."""
    expected = f"a list of boxes, all of one kind: {_EXPECTED}"
    array = numbers(boxes, "boxes", expected)
    if array.shape == (0,):
        return array.reshape(0, 4)
    if array.shape == (4,):
        return array.reshape(1, 4)
    if array.shape[1:] not in ((4,), (8,), (4, 2)):
        raise Error(f"boxes has shape {array.shape}: expected {expected}")
    return array.reshape(len(array), 4 if array.shape[1:] == (4,) else 8)
