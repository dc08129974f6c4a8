import platform

import cv2
import lockon
import numpy as np
import pytest
from harness import assert_near, assert_same

ORDERS = ["bgr", "rgb", "bgra", "rgba"]
NAMES = {"ycrcb": "YCrCb", "hsv_full": "HSV", "hls_full": "HLS"}


def reference(image, source, target):
    if {source, target} <= set(ORDERS):
        channels = dict(zip(source, cv2.split(image), strict=True))
        white = 1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max
        return np.dstack([channels.get(c, np.full_like(image[..., 0], white)) for c in target])
    full = "_FULL" if "full" in source + target else ""
    for a, b in [(source, target), (source.removesuffix("a"), target.removesuffix("a"))]:
        name = f"COLOR_{NAMES.get(a, a.upper())}2{NAMES.get(b, b.upper())}{full}"
        if hasattr(cv2, name):
            return cv2.cvtColor(image, getattr(cv2, name), dstCn=4 if target[-1] == "a" else 0)
    raise AssertionError(name)


def hsv_in_fixed_point(image):
    """With reciprocals that are rounded to 12 bits."""

    def scaled(value, numerator, divisor):
        return (value * np.rint(numerator * 4096 / divisor.clip(1)).astype(int) + 2048) >> 12

    b, g, r = np.moveaxis(image.astype(int), 2, 0)
    top, chroma = image.max(2).astype(int), np.ptp(image, 2).astype(int)
    turn = np.select([top == r, top == g], [g - b, b - r + 2 * chroma], r - g + 4 * chroma)
    hue = scaled(turn, 30, chroma)
    return np.dstack([hue + 180 * (hue < 0), scaled(chroma, 255, top), top]).astype(np.uint8)


@pytest.mark.parametrize("space", ["order", "gray", "ycrcb", "xyz"])
def test_linear_spaces_are_exact_for_integers(on, space):
    for _ in on.rounds(30):
        dtype, order = on.pick(["uint8", "uint16", "float32"]), on.pick(ORDERS)
        other = on.pick(ORDERS) if space == "order" else space
        image = on.image(dtype, len(order))
        for source, target in [(order, other), (other, order)]:
            expected = reference(image, source, target)
            result = on(lockon.convert_color, image, source, target)
            if dtype == "float32" and space == "xyz":  # IPP clips some channels.
                result, expected = result.clip(0, 1), expected.clip(0, 1)
            assert_same(result, expected, 1e-6 * (dtype == "float32"), (source, target))
            image = on.like(expected)


@pytest.mark.usefixtures("without_ipp")
@pytest.mark.parametrize("space", ["hsv", "hls", "hsv_full", "hls_full"])
def test_hue_spaces(on, space):
    for _ in on.rounds(16):
        dtype, order = on.pick(["uint8", "float32"]), on.pick(ORDERS)
        image = on.image(dtype, len(order))
        image[::3, ::2, :3] = image[::3, ::2, :1]
        expected = reference(image, order, space)
        result = on(lockon.convert_color, image, order, space)
        turn = 360 if dtype == "float32" else 256 if "full" in space else 180
        hue = np.abs(result[..., 0].astype(float) - expected[..., 0])
        assert np.minimum(hue, turn - hue).max() <= (0.05 if dtype == "float32" else 1)
        assert_near(result[..., 1:], expected[..., 1:], floats=1e-4)
        back = on(lockon.convert_color, expected, space, order)
        assert_near(back, reference(expected, space, order))


def test_hsv_is_exact_over_the_color_cube(on):
    values = np.r_[0:256:3, 1, 254].astype(np.uint8)
    cube = np.stack(np.meshgrid(values, values, values), -1).reshape(len(values), -1, 3)
    result = on(lockon.convert_color, cube, "bgr", "hsv")
    assert_same(result, hsv_in_fixed_point(cube))
    if platform.machine() == "x86_64":  # OpenCV's own code for Arm rounds some halves down.
        assert_same(result, reference(cube, "bgr", "hsv"))


@pytest.mark.parametrize("space", ["bgr565", "bgr555"])
def test_16_bit_pixels(on, space):
    swapped = str.maketrans("br", "rb")
    for order in [*ORDERS, "gray"]:
        image, words = on.image("uint8", 1 if order == "gray" else len(order)), on.image("uint8", 2)
        for given, source, target in [(image, order, space), (words, space, order)]:
            expected = reference(given, source, target)
            assert_same(on(lockon.convert_color, given, source, target), expected, 0, order)
            if order != "gray":
                names = source.translate(swapped), target.translate(swapped)
                assert_same(on(lockon.convert_color, given, *names), expected, 0, order)


@pytest.mark.parametrize("space", ["nv12", "i420"])
def test_subsampled(on, space):
    for _ in on.rounds(16):
        order, (rows, columns) = on.pick(ORDERS), on.size()
        yuv = on.image("uint8", 1, (3 * rows, 2 * columns))
        code = getattr(cv2, f"COLOR_YUV2{order.upper()}_{space.upper()}")
        assert_same(on(lockon.convert_color, yuv, space, order), cv2.cvtColor(yuv, code))
        assert_same(on(lockon.convert_color, yuv, space, "gray"), yuv[: 2 * rows])

        image = on.image("uint8", len(order), (2 * rows, 2 * columns))
        expected = cv2.cvtColor(image, getattr(cv2, f"COLOR_{order.upper()}2YUV_I420"))
        if space == "nv12":
            expected[2 * rows :] = expected[2 * rows :].reshape(2, -1).T.reshape(rows, -1)
        assert_same(on(lockon.convert_color, image, order, space), expected)
