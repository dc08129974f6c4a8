import operator

import cv2
import lockon
import numpy as np
import pytest
from harness import DEPTHS, assert_near, assert_same, saturate

EXACT = {
    "add": np.add,
    "subtract": np.subtract,
    "absdiff": lambda a, b: np.abs(a - b),
    "minimum": np.minimum,
    "maximum": np.maximum,
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def channels_of(image):
    return np.atleast_3d(image).shape[2]


def operands(on, image):
    """An image with another, or with a scalar on either side; and the same in double precision."""
    if on.between(0, 1):
        other = on.like(image)
        other[::2, ::3] = image[::2, ::3]
        given = [image, other]
    else:
        values = [float(image.flat[0]), 0, -3, 7.25, 100, 300, -70000]
        scalar = tuple(on.pick(values) for _ in range(on.pick([1, channels_of(image)])))
        given = on.pick([[image, scalar], [scalar, image]])
    return given, [np.array(value, float) for value in given]


@pytest.mark.parametrize("name", EXACT)
def test_exact_arithmetic(on, name):
    for dtype in DEPTHS:
        for _ in on.rounds(8):
            given, plain = operands(on, on.image(dtype))
            expected = saturate(EXACT[name](*plain), dtype)
            assert_same(on(getattr(lockon, name), *given), expected, 0, dtype)


def test_multiply_and_divide(on):
    for dtype in DEPTHS:
        for _ in on.rounds(8):
            given, (a, b) = operands(on, on.image(dtype))
            scale = on.pick([1, 1 / 255, -2.5])
            assert_near(on(lockon.multiply, *given, scale), saturate(a * b * scale, dtype))
            with np.errstate(all="ignore"):
                quotient = a * scale / b
            expected = quotient if "float" in dtype else np.where(b == 0, 0, quotient)
            assert_near(on(lockon.divide, *given, scale), saturate(expected, dtype))


def test_products_of_short_integers_are_exact_at_every_magnitude(on):
    for dtype in ["int8", "uint16", "int16"]:
        a, b = [
            on.image(dtype, 1, (99, 200)) >> on.random.integers(0, 16, (99, 200)).astype(dtype)
            for _ in range(2)
        ]
        assert_same(on(lockon.multiply, a, b), saturate(a.astype(float) * b, dtype), 0, dtype)


def test_bytes_match_opencv(on):
    a, b = np.mgrid[:256, :256].astype(np.uint8)
    for name in ["add", "subtract", "multiply", "divide", "absdiff"]:
        assert_same(on(getattr(lockon, name), a, b), getattr(cv2, name)(a, b), 0, name)


def test_compare(on):
    for dtype in DEPTHS:
        for name, holds in COMPARISONS.items():
            image = on.image(dtype)
            if "float" in dtype:
                image[-1, -1] = np.nan
            given, plain = operands(on, image)
            assert_same(on(lockon.compare, *given, name), holds(*plain) * np.uint8(255), 0, name)
    assert not on(lockon.compare, np.full((1, 1), 100, np.uint8), 100.0000001, "==").any()


def test_bitwise_and_masked(on):
    for _ in on.rounds(120):
        image = on.image(on.pick(DEPTHS))
        other = on.pick([on.like(image), (1, 2, 3, 100)[: channels_of(image)]])
        mask = on.pick([None, on.mask(image)])
        bits = f"u{image.itemsize}"
        a, b = image.view(bits), np.array(other, image.dtype).view(bits)
        name, arguments, changed = on.pick(
            [
                ("bitwise_and", [image, other], a & b),
                ("bitwise_or", [other, image], a | b),
                ("bitwise_xor", [image, other], a ^ b),
                ("bitwise_not", [image], ~a),
                ("copy_masked", [image], a),
            ]
        )
        before = on.pick([None, on.like(image)])
        expected = np.zeros_like(a) if before is None else before.view(bits).copy()
        where = slice(None) if mask is None else mask != 0
        expected[where] = changed[where]
        result = on(getattr(lockon, name), *arguments, mask=mask, out=before)
        assert_same(np.ascontiguousarray(result).view(bits), expected, 0, name)


def test_fill(on):
    for _ in on.rounds(60):
        image = on.image(on.pick(DEPTHS))
        value, mask = (1.5, -2, 300, 4)[: channels_of(image)], on.pick([None, on.mask(image)])
        expected = image.copy()
        expected[slice(None) if mask is None else mask != 0] = saturate(value, image.dtype)
        assert_same(on(lockon.fill, image, value, mask=mask), expected)


def test_convert(on):
    for source in DEPTHS:
        image = on.image(source)
        if "float" in source:
            image = (image - 0.5) * on.pick([4, 600, 1e5, 1e10])
        for target in DEPTHS:
            assert_same(on(lockon.convert, image, target), saturate(image.astype(float), target))
            result = on(lockon.convert, image, np.dtype(target), 0.3, -5)
            assert_near(result, saturate(image.astype(float) * 0.3 - 5, target))


def test_threshold(on):
    kinds = ["binary", "binary_inv", "trunc", "to_zero", "to_zero_inv"]
    for dtype in DEPTHS:
        for code, kind in enumerate(kinds):
            for level in [0.5, 100, -1.5, 1e5]:
                image = on.image(dtype)
                whole = level if "float" in dtype else np.floor(level)
                expected = cv2.threshold(image.astype(float), whole, 200, code)[1]
                result = on(lockon.threshold, image, level, 200, kind)
                assert_same(result, saturate(expected, dtype), 0, (kind, level))


def test_polar(on):
    for _ in on.rounds(20):
        x = on.image("float32") - 0.5
        y, degrees = on.like(x) - 0.5, on.between(0, 1)
        x[0, 0] = y[0, 0] = 0
        turn = 360 if degrees else 2 * np.pi
        length, angle = on(lockon.cartesian_to_polar, x, y, degrees=degrees)
        assert_near(length, np.hypot(x, y))
        error = (angle / turn - np.arctan2(y, x) / (2 * np.pi) + 0.5) % 1 - 0.5
        assert np.abs(error).max() * 360 < 0.0015
        assert 0 <= angle.min() <= angle.max() <= turn
        assert_near(on(lockon.magnitude, x, y), length)
        assert_near(on(lockon.phase, x, y, degrees=degrees), angle)

        angle = (x * 4 * turn).astype("float32")
        back = on(lockon.polar_to_cartesian, y, angle, degrees=degrees)
        for result, part in zip(back, [np.cos, np.sin], strict=True):
            assert np.abs(result - y * part(angle.astype(float) * 2 * np.pi / turn)).max() < 1e-6


def test_split_and_merge(on):
    for _ in on.rounds(50):
        image = on.image(on.pick(DEPTHS))
        parts = on(lockon.split, image)
        assert_same(np.dstack(parts), np.atleast_3d(image))
        assert_same(on(lambda *parts, **out: lockon.merge(parts, **out), *parts), image)


def test_mirrored_and_transposed_views_are_copied(on):
    for dtype in ["uint8", "uint16", "float32", "float64"]:
        for channels in range(1, 5):
            for size in [(1, 1), (2, 3), (16, 32), (on.between(17, 150), on.between(33, 150))]:
                image = on.image(dtype, channels, size)
                views = [lambda a: a.swapaxes(0, 1)]
                if on.xp is np:  # CuPy cannot export a negative stride.
                    views += [np.fliplr, np.rot90, lambda a: np.rot90(a, -1)]
                for view in views:
                    assert_same(on.get(lockon.copy_masked(view(on.put(image)), None)), view(image))
