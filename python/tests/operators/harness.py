"""Seeded images, and calls that put them in random layouts on the device under test."""

import os

import numpy as np
import pytest

INTEGERS = ["uint8", "int8", "uint16", "int16", "int32"]
DEPTHS = [*INTEGERS, "float32", "float64"]
FILTER_DEPTHS = ["uint8", "uint16", "int16", "float32"]
BORDERS = {"constant": 0, "replicate": 1, "reflect101": 4}  # With OpenCV's numbers.
# LOCKON_ROUNDS=20 searches twenty times as long.
ROUNDS = float(os.environ.get("LOCKON_ROUNDS", "1"))


def saturate(values, dtype):
    if np.dtype(dtype).kind == "f":
        return np.asarray(values).astype(dtype)
    limits = np.iinfo(dtype)
    return np.clip(np.rint(values), limits.min, limits.max).astype(dtype)


def assert_same(result, expected, within=0, note=None):
    """Integers may differ by `within`, and floats by that share of the largest value."""
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype), note
    if within and expected.dtype.kind == "f":
        within *= max(float(np.abs(expected[np.isfinite(expected)]).max(initial=0)), 1e-30)
    if not np.array_equal(result, expected):
        np.testing.assert_allclose(
            result.astype(float), expected.astype(float), rtol=0, atol=within, err_msg=str(note)
        )


def assert_near(result, expected, note=None, floats=1e-5):
    """Integers may be rounded the other way."""
    assert_same(result, expected, floats if expected.dtype.kind == "f" else 1, note)


class Harness:
    def __init__(self, gpu, seed):
        self.xp = pytest.importorskip("cupy") if gpu else np
        self.random = np.random.default_rng(seed)

    def rounds(self, count):
        return range(max(1, int(count * ROUNDS)))

    def pick(self, options):
        options = list(options)
        return options[self.random.integers(len(options))]

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def size(self):
        """(height, width): tiny, odd, aligned, or wider than a tile."""
        width = self.pick([1, 2, 3, 64, 128, *self.random.integers(4, 150, 5), 333, 720])
        return self.pick([1, 2, 32, *self.random.integers(3, 90, 5)]), int(width)

    def image(self, dtype="uint8", channels=None, size=None):
        """Noise over the whole range of an integer type, or from 0 to 1."""
        channels = channels or self.between(1, 4)
        shape = (*(size or self.size()), *([channels] if channels > 1 else []))
        if np.dtype(dtype).kind == "f":
            return self.random.random(shape).astype(dtype)
        limits = np.iinfo(dtype)
        return self.random.integers(limits.min, limits.max, shape, dtype, endpoint=True)

    def like(self, image):
        return self.image(image.dtype, image.shape[2] if image.ndim == 3 else 1, image.shape[:2])

    def mask(self, image):
        return self.image("uint8", 1, image.shape[:2]) & np.uint8(0x80)

    def scene(self, channels=1, size=None):
        """Overlapping patches with a little noise: it has edges, corners and flat areas."""
        height, width = size or self.size()
        image = np.full((height, width, channels), 100.0)
        for _ in range(12):
            y, x = self.between(0, height), self.between(0, width)
            rows, columns = np.ogrid[-y : height - y, -x : width - x]
            inside = np.hypot(rows, columns) if self.between(0, 1) else abs(rows) + abs(columns)
            image[inside < self.between(3, 40)] = self.random.integers(20, 236, channels)
        image = saturate(image + self.random.normal(0, 4, image.shape), "uint8")
        return image if channels > 1 else image[..., 0]

    def put(self, array):
        return self.xp.array(array)

    def get(self, array):
        return array if self.xp is np else array.get()

    def _layout(self, array):
        """Returns a larger array full of 77, and the function that views `array`'s part of it."""
        rows = 1 if array.ndim == 4 else 0
        shape, index, order = list(array.shape), [slice(None)] * array.ndim, range(array.ndim)
        kind = self.pick(["packed"] * 3 + ["region"] * 2 + ["flipped", "spaced", "planar"])
        if kind in ("region", "flipped"):
            for axis in (rows, rows + 1):
                before = self.between(0, 5)
                index[axis] = slice(before, before + shape[axis])
                shape[axis] += before + self.between(0, 5)
        elif kind == "spaced":
            index[rows + 1] = slice(None, None, 2)
            shape[rows + 1] *= 2
        elif kind == "planar":
            order = order[::-1]
        whole = self.xp.full([shape[axis] for axis in order], 77, array.dtype)

        def view(base):
            part = base.transpose(*order)[tuple(index)]
            # CuPy cannot export a negative stride.
            return np.flip(part, rows) if kind == "flipped" and self.xp is np else part

        view(whole)[...] = self.put(array)
        return whole, view

    def place(self, value):
        if not isinstance(value, np.ndarray) or value.ndim < 2:
            return value
        whole, view = self._layout(value)
        return view(whole)

    def __call__(self, operator, *arguments, **options):
        """The operator's result. Half of the time, it is checked to be the same through `out`."""
        arguments = [self.place(value) for value in arguments]
        options = {name: self.place(value) for name, value in options.items()}
        result = operator(*arguments, **options)
        if isinstance(result, tuple):
            return tuple(self.get(part) for part in result)
        result = self.get(result)
        if "out" not in options and "mask" not in options and self.between(0, 1):
            whole, view = self._layout(np.ones_like(result))
            operator(*arguments, **options, out=view(whole))
            assert_same(self.get(view(whole)), result, 1e-6 * (result.dtype.kind == "f"))
            view(whole)[...] = 77
            assert (self.get(whole) == 77).all(), "it wrote outside `out`"
        return result


def scenes(on, count, size=(36, 58)):
    return np.stack([on.scene(1, size) for _ in range(count)])[..., None]
