import cv2
import lockon
import numpy as np
import pytest
from harness import BORDERS, assert_same

pytestmark = pytest.mark.usefixtures("without_ipp")


def test_canny_is_exact(on):
    for _ in on.rounds(60):
        channels = on.pick([1, 1, 3])
        image = on.pick([on.scene(channels), on.image("uint8", channels)])
        aperture, l2 = on.pick([3, 3, 5, 7]), bool(on.between(0, 1))
        low, high = [on.random.uniform(0, 500) * 10 ** (aperture // 2 - 1) for _ in "lh"]
        low /= on.pick([1, 20])
        expected = cv2.Canny(image, low, high, apertureSize=aperture, L2gradient=l2)
        result = on(lockon.canny, image, low, high, aperture=aperture, l2=l2)
        assert_same(result, expected, 0, (image.shape, aperture, l2))


def test_canny_follows_a_long_weak_edge(on):
    image = np.zeros((200, 700), np.uint8)
    for turn, y in enumerate(range(10, 180, 16)):
        image[y : y + 8, 10:690] = 20
        image[y : y + 16, slice(10, 18) if turn % 2 else slice(682, 690)] = 20
    assert not on(lockon.canny, image, 30, 200).any()
    image[170:178, 300:304] = 200
    expected = cv2.Canny(image, 30, 200)
    assert expected[:20].any()
    assert_same(on(lockon.canny, image, 30, 200), expected)


def test_corners(on):
    for _ in on.rounds(60):
        image = on.image(on.pick(["uint8", "float32"]), 1)
        block, aperture = (
            on.pick([1, 2, 3, 3, 4, 5, 9, 12, 13, 14, 21]),
            on.pick([3, 3, 3, -1, 1, 5, 7]),
        )
        border = on.pick(BORDERS)
        note = (image.shape, block, aperture, border)
        # Both are differences of large terms, so their errors go by those terms.
        size = np.sqrt(cv2.cornerHarris(image, block, aperture, -1, None, BORDERS[border]).max())
        expected = cv2.cornerHarris(image, block, aperture, 0.05, None, BORDERS[border])
        result = on(lockon.corner_harris, image, block, aperture, 0.05, border=border)
        assert np.abs(result - expected).max() <= 1e-5 * size**2 + 1e-12, note
        expected = cv2.cornerMinEigenVal(image, block, None, aperture, BORDERS[border])
        result = on(lockon.corner_min_eigenvalue, image, block, aperture, border=border)
        assert np.abs(result - expected).max() <= 1e-5 * size + 1e-12, note
