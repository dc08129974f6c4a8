"""SURF: against box filters in NumPy, and on pictures whose transform is known."""

import cv2
import lockon
import numpy as np
import pytest
from harness import assert_same
from real_data import SHARED, needs_data
from scipy.ndimage import maximum_filter, uniform_filter
from scipy.signal import fftconvolve

pytestmark = pytest.mark.skipif(not lockon.built_with_surf(), reason="needs a build with SURF")


def texture(on, size=(150, 200)):
    layers = [
        cv2.GaussianBlur(on.random.normal(0, sigma, size), (0, 0), sigma) for sigma in (2, 4, 8)
    ]
    return np.uint8(np.clip(128 + 100 * sum(layers), 0, 255))


def plain_responses(image, size):
    """The paper's filters, and the mean of their responses over 3 x 3."""
    lobe, half = size // 3, size // 2
    offsets = np.arange(-half, half + 1)
    straight = np.outer(abs(offsets) < lobe, np.repeat([1, -2, 1], lobe))
    diagonal = np.outer(*[np.sign(offsets) * (abs(offsets) <= lobe)] * 2)
    xx, yy, xy = [fftconvolve(image, each, "same") for each in (straight, straight.T, diagonal)]
    return uniform_filter(xx * yy - (0.9 * xy) ** 2, 3) / (lobe * (2 * lobe - 1)) ** 2


def test_keypoints_are_the_peaks_of_the_hessian(on):
    image = texture(on, (140, 300))
    keypoints = on(lockon.surf, image, 200, octaves=2)[0]
    expected = []
    for step in (1, 2):
        small = image.reshape(140 // step, step, -1, step).mean((1, 3))
        layers = np.stack([plain_responses(small, 9 + 6 * layer) for layer in range(5)])
        for layer, y, x in np.argwhere((layers == maximum_filter(layers, 3)) & (layers > 200)):
            border = 9 + 3 * layer
            if not (
                0 < layer < 4
                and border <= y < len(small) - border
                and border <= x < small.shape[1] - border
            ):
                continue
            cube = layers[layer - 1 : layer + 2, y - 1 : y + 2, x - 1 : x + 2]
            slopes = np.gradient(cube)
            hessian = np.array([[part[1, 1, 1] for part in np.gradient(slope)] for slope in slopes])
            # NumPy's one-sided differences at the ends halve a second derivative.
            ds, dy, dx = -np.linalg.solve(
                hessian * (1 + np.eye(3)), [slope[1, 1, 1] for slope in slopes]
            )
            if max(abs(ds), abs(dy), abs(dx)) <= 1:
                place = (np.array([x + dx, y + dy]) + 0.5) * step - 0.5
                expected.append([*place, (9 + 6 * (layer + ds)) * step, cube[1, 1, 1]])
    assert len(expected) > 50
    np.testing.assert_allclose(
        keypoints[:, [0, 1, 2, 4]], sorted(expected, key=lambda row: -row[3]), 1e-5, 1e-2
    )


@pytest.mark.parametrize("extended", [False, True])
def test_matches_survive_a_turn_and_a_zoom(on, extended):
    image = texture(on, (200, 200))
    transform = cv2.getRotationMatrix2D((100, 100), 40, 1.25)
    first, second = [
        on(lockon.surf, each, extended=extended)
        for each in (image, cv2.warpAffine(image, transform, (200, 200)))
    ]
    assert first[1].shape == (len(first[0]), 128 if extended else 64)
    np.testing.assert_allclose(np.linalg.norm(first[1], axis=1), 1, atol=1e-5)
    indices = lockon.match(first[1], second[1], ratio=0.7)[0][:, 0]
    before, after = first[0][indices >= 0], second[0][indices[indices >= 0]]
    errors = np.hypot(*(before[:, :2] @ transform[:, :2].T + transform[:, 2] - after[:, :2]).T)
    assert len(errors) > 30
    assert (errors < 3).mean() > 0.85
    assert abs(np.median((before[:, 3] - after[:, 3]) % 360) - 40) < 3
    assert abs(np.median(after[:, 2] / before[:, 2]) - 1.25) < 0.1


def test_the_descriptor_of_a_ramp(on):
    """It brightens to the right, which is up for the angle 0."""
    image = np.tile(np.arange(200, dtype=np.uint8), (200, 1))
    given = np.float32(
        [[100, 100, 20, -1, 7], [100, 100, 20, 270, 0], [np.nan, 5, 9, 0, 0], [1e9, 0, 1e9, 0, 0]]
    )
    keypoints, descriptors = on(lockon.surf_describe, image, given)
    given[0, 3] = 0
    assert_same(keypoints, given)
    weights = np.exp(-0.5 * (np.arange(4) - 1.5) ** 2 / 1.5**2)
    for descriptor, cell in zip(descriptors, [(0, 0, -1, 1), (1, 1, 0, 0)], strict=False):
        expected = np.outer(np.outer(weights, weights), cell).ravel()
        np.testing.assert_allclose(descriptor, expected / np.linalg.norm(expected), atol=1e-3)
    assert np.isnan(descriptors[2]).all()
    assert not descriptors[3].any()


def test_limit_mask_and_given_keypoints(on):
    image = np.tile(texture(on, (64, 64)), (3, 4))  # Copies have equal responses.
    keypoints, descriptors = on(lockon.surf, image)
    assert_same(on.get(lockon.surf_detect(on.place(image))), keypoints)
    strongest = on(lockon.surf, image, limit=21)
    assert_same(strongest[0], keypoints[:21])
    assert_same(strongest[1], descriptors[:21])
    mask = on.mask(image)
    x, y = np.int32(keypoints[:, :2].T + 0.5)
    assert_same(on(lockon.surf, image, mask=mask)[0], keypoints[mask[y, x] > 0])
    assert_same(on(lockon.surf_describe, image, keypoints)[1], descriptors)
    assert (on(lockon.surf, image, upright=True)[0][:, 3] == 270).all()


def test_every_target_agrees(on):
    images = np.stack(
        [texture(on, (131, 277)), np.zeros((131, 277), np.uint8), texture(on, (131, 277))]
    )
    options = {"threshold": 10, "octaves": 6, "layers": on.pick([1, 4, 8]), "extended": True}
    keypoints, descriptors = on(lockon.surf, images[..., None], **options)
    native = lockon._core.operators
    native.use_instruction_set(native.instruction_sets()[-1])
    for i, image in enumerate(images):
        expected = lockon.surf(image, **options)
        count = len(expected[0])
        np.testing.assert_allclose(keypoints[i, :count, :, 0], expected[0], atol=1e-4)
        np.testing.assert_allclose(descriptors[i, :count, :, 0], expected[1], atol=1e-5)
        assert np.isnan(keypoints[i, count:]).all()


@needs_data
@pytest.mark.parametrize("name", ["graf", "boat"])
def test_quality_on_the_oxford_set(name):
    folder = SHARED / "features" / name
    first, second = [
        lockon.surf(cv2.imread(str(next(folder.glob(f"img{i}.*")))), 400) for i in (1, 2)
    ]
    indices = lockon.match(first[1], second[1], ratio=0.7)[0][:, 0]
    places = cv2.perspectiveTransform(
        first[0][None, indices >= 0, :2], np.loadtxt(folder / "H1to2.txt")
    )[0]
    errors = np.hypot(*(places - second[0][indices[indices >= 0], :2]).T)
    assert len(errors) >= 300
    assert (errors < 3).mean() >= 0.8
