import cv2
import lockon
import numpy as np
from harness import DEPTHS, assert_same


def some_image(on, dtype, channels=None):
    return on.image(dtype, channels, on.pick([None, None, (300, 517), (2, 40000)]))


def test_sums(on):
    for dtype in DEPTHS:
        for _ in on.rounds(8):
            image = some_image(on, dtype)
            image[::3] = 0
            values = np.atleast_3d(image).astype(float)
            placed = on.place(image)
            for of, terms in {
                "values": values,
                "absolute": abs(values),
                "squares": values**2,
            }.items():
                within = 1e-12 * (image.itemsize > 2)
                assert_same(np.array(lockon.sum(placed, of)), terms.sum((0, 1)), within, of)
            assert lockon.count_non_zero(placed) == np.count_nonzero(image)


def test_sums_of_extreme_values_do_not_overflow(on):
    for dtype, value in [("uint8", 255), ("int8", -128), ("uint16", 65535), ("int16", -32768)]:
        image = on.put(np.full((700, 1000), value, dtype))
        for of, term in {"values": value, "absolute": abs(value), "squares": value**2}.items():
            assert lockon.sum(image, of) == (term * 700000,)


def test_min_max_finds_the_first(on):
    for dtype in DEPTHS:
        for _ in on.rounds(10):
            image = some_image(on, dtype, 1)
            mask = on.pick([None, on.mask(image)])
            values = np.where(True if mask is None else mask, image.astype(float), np.nan)
            if "float" in dtype:
                image[0, 0] = values[0, 0] = np.nan
            found = lockon.min_max(on.place(image), on.place(mask))
            if np.isnan(values).all():
                assert np.isnan(found[:2]).all()
                assert found[2:] == ((-1, -1), (-1, -1))
                continue
            places = [divmod(f(values), image.shape[1])[::-1] for f in (np.nanargmin, np.nanargmax)]
            assert found == (np.nanmin(values), np.nanmax(values), *places)


def test_min_max_of_one_unmasked_white_pixel(on):
    image, mask = np.full((400, 300), 255, np.uint8), np.zeros((400, 300), np.uint8)
    mask[390, 7] = 1
    assert lockon.min_max(on.put(image), on.put(mask)) == (255, 255, (7, 390), (7, 390))


def test_integrals_and_column_sums(on):
    for _ in on.rounds(40):
        image = on.image(
            on.pick(["uint8", *DEPTHS]), None, on.pick([None, None, (300, 270), (3, 5000)])
        )
        values, within = image.astype(float), 1e-12 * (image.itemsize > 2)
        margins = [(1, 0), (1, 0), (0, 0)][: image.ndim]
        sums, squares = [np.pad(v.cumsum(0).cumsum(1), margins) for v in (values, values**2)]
        assert_same(on(lockon.integral, image, "float64"), sums, within)
        assert_same(on(lockon.squared_integral, image), squares, within)
        assert_same(on(lockon.column_sums, image), values.sum(0, keepdims=True), within)
        if image.dtype == "uint8":
            assert_same(on(lockon.integral, image), cv2.integral(image))
            assert_same(on(lockon.column_sums, image, "int32"), image.sum(0, "int32")[None])
