import cv2
import lockon
import numpy as np
from harness import BORDERS, DEPTHS, FILTER_DEPTHS, assert_near, assert_same, saturate

MODES = {"constant": "constant", "replicate": "edge", "reflect101": "reflect"}


def test_resize_nearest(on):
    for _ in on.rounds(40):
        image, size = on.image(on.pick(DEPTHS)), on.size()[::-1]
        expected = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST)
        assert_same(on(lockon.resize, image, size, "nearest"), expected, 0, (image.shape, size))


def test_resize_linear(on):
    for _ in on.rounds(50):
        image, size = on.image(on.pick(FILTER_DEPTHS)), on.size()[::-1]
        expected = image.astype(float)
        for axis, new in [(1, size[0]), (0, size[1])]:
            old = image.shape[axis]
            places = (np.arange(new) + 0.5) * old / new - 0.5
            weights = [np.interp(places, np.arange(old), unit) for unit in np.eye(old)]
            expected = np.moveaxis(np.tensordot(expected, weights, (axis, 0)), -1, axis)
        result = on(lockon.resize, image, size)
        assert_near(result, saturate(expected, image.dtype), (image.shape, size))
        if image.dtype == "uint8":
            assert_near(result, cv2.resize(image, size))


def test_resize_linear_to_a_small_part(on):
    for _ in on.rounds(12):
        image = on.image("uint8", None, (on.between(20, 60), on.between(200, 5000)))
        size = image.shape[1] // on.between(4, 40), on.between(1, 30)
        assert_near(
            on(lockon.resize, image, size), saturate(cv2.resize(image * 1.0, size), "uint8")
        )


def test_resize_area(on):
    for _ in on.rounds(50):
        image = on.image(on.pick(["uint8", "float32", "int16"]))
        factor = on.pick([0.1, 0.25, 1 / 3, 0.5, 0.77, 1, 1.5, 3])
        size = [max(1, round(side * factor)) for side in image.shape[1::-1]]
        expected = cv2.resize(image.astype(float), size, interpolation=cv2.INTER_AREA)
        result = on(lockon.resize, image, size, "area")
        # OpenCV leaves out slivers of under a thousandth of a pixel.
        within = {"uint8": 1, "int16": 40, "float32": 1e-3}[image.dtype.name]
        assert_same(result, saturate(expected, image.dtype), within, (image.shape, size))


def test_halving_bytes_is_exact(on):
    for _ in on.rounds(20):
        height, width = on.size()
        image = on.image("uint8", None, (2 * height, 2 * width))
        expected = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR_EXACT)
        result = on(lockon.resize, image, (width, height), on.pick(["linear", "area"]))
        assert_same(result, expected)


def sample(image, x, y, linear, border, value):
    """A plain bilinear or nearest sampler, in double precision."""
    margin = int(max(np.abs(x).max(), np.abs(y).max())) + 2
    planes = np.atleast_3d(image).astype(float)
    rows, columns = [
        np.pad(np.arange(1, side + 1), margin, MODES[border]) - 1 for side in image.shape[:2]
    ]

    def at(x, y):
        row, column = rows[y.astype(int) + margin], columns[x.astype(int) + margin]
        return np.where(((row < 0) | (column < 0))[..., None], value, planes[row, column])

    if linear:
        left, top = np.floor(x), np.floor(y)
        across, down = (x - left)[..., None], (y - top)[..., None]
        upper, lower = [
            at(left, t) * (1 - across) + at(left + 1, t) * across for t in (top, top + 1)
        ]
        result = upper * (1 - down) + lower * down
    else:
        result = at(np.rint(x), np.rint(y))
    return saturate(result, image.dtype).reshape(x.shape + image.shape[2:])


def test_remap(on):
    for _ in on.rounds(80):
        kind, border = on.pick(["nearest", "linear"]), on.pick(BORDERS)
        image, size = on.image(on.pick(FILTER_DEPTHS if kind == "linear" else DEPTHS)), on.size()
        beyond = on.pick([-0.1, 0.02, 2])
        y, x = [
            (on.random.uniform(-beyond, 1 + beyond, size) * (side - 1)).astype("float32")
            for side in image.shape[:2]
        ]
        value = [5, 6, 7, 8][: np.atleast_3d(image).shape[2]]
        result = on(lockon.remap, image, x, y, kind, border=border, value=value)
        expected = sample(image, x.astype(float), y.astype(float), kind == "linear", border, value)
        (assert_near if kind == "linear" else assert_same)(result, expected, note=border)


def test_remap_of_places_that_are_not_numbers(on):
    image = on.image("uint8", 1, (9, 40))
    x = np.resize(np.float32([np.nan, np.inf, -np.inf, 1e30, -3e9]), (2, 40))
    for kind in ("nearest", "linear"):
        assert (on(lockon.remap, image, x, x, kind, value=9) == 9).all()
        assert np.isin(on(lockon.remap, image, x, x, kind, border="reflect101"), image).all()


def test_warp_affine(on):
    for _ in on.rounds(30):
        image = on.scene(on.pick([1, 3, 4]), (on.between(8, 90), on.between(8, 200)))
        matrix = cv2.getRotationMatrix2D((20, 10), on.random.uniform(-40, 40), on.pick([0.7, 1.3]))
        size, border, inverse = on.size()[::-1], on.pick(BORDERS), on.between(0, 1)
        flags = cv2.INTER_LINEAR | inverse * cv2.WARP_INVERSE_MAP
        expected = cv2.warpAffine(image, matrix, size, None, flags, BORDERS[border], (9,) * 4)
        options = {"inverse": inverse, "border": border, "value": 9}
        assert_near(on(lockon.warp_affine, image, matrix.tolist(), size, **options), expected)


def test_warp_affine_of_long_rows_at_exact_places(on):
    for _ in on.rounds(40):
        kind, border = on.pick(["nearest", "linear"]), on.pick(BORDERS)
        size = on.between(20, 70), on.between(300, 600)
        image = on.image(on.pick(FILTER_DEPTHS if kind == "linear" else DEPTHS), size=size)
        # Floats hold these products exactly. Rows enter and leave the image on every side.
        slopes = on.random.integers(-8, 9, (2, 2)) / 64 + np.eye(2)
        matrix = np.column_stack([slopes, on.random.integers(-80, 80, 2) / 4])
        y, x = np.indices(size)
        value = [5, 6, 7, 8][: np.atleast_3d(image).shape[2]]
        options = {"inverse": True, "border": border, "value": value}
        result = on(lockon.warp_affine, image, matrix.tolist(), size[::-1], kind, **options)
        places = np.tensordot(matrix, [x, y, np.ones(size)], 1)
        expected = sample(image, *places, kind == "linear", border, value)
        (assert_near if kind == "linear" else assert_same)(result, expected, note=border)


def test_pad(on):
    for _ in on.rounds(40):
        image, border = on.image(on.pick(DEPTHS)), on.pick(BORDERS)
        sides = [on.pick([0, 1, 7, 100]) for _ in range(4)]
        expected = cv2.copyMakeBorder(image, *sides, BORDERS[border], value=(1, 2, 3, 4))
        assert_same(on(lockon.pad, image, *sides, border, (1, 2, 3, 4)), expected)
