"""HOG, against OpenCV's."""

import cv2
import lockon
import numpy as np
import pytest
from harness import assert_same
from lockon import _core
from real_data import SHARED, needs_data

pytestmark = pytest.mark.skipif(not hasattr(cv2, "HOGDescriptor"), reason="needs a cv2 with HOG")
TOLERANCE = 2e-3


def random_layout(on):
    cell = on.pick([(8, 8), (4, 6), (3, 5), (16, 8)])
    block = tuple(side * on.between(1, 3) for side in cell)
    step = on.pick([cell, (4, 4), block])
    return {
        "window": tuple(b + s * on.between(0, 3) for b, s in zip(block, step, strict=True)),
        "block": block,
        "block_stride": step,
        "cell": cell,
        "bins": on.pick([4, 9, 9, 12, 18]),
        "sigma": on.pick([None, 3.0]),
        "gamma": on.pick([False, True]),
        "signed_gradient": on.pick([False, True]),
    }


def opencv(layout):
    *sizes, bins, sigma, gamma, signed = layout.values()
    return cv2.HOGDescriptor(*sizes, bins, 1, sigma or -1, 0, 0.2, gamma, 64, signed)


def assert_close(result, expected, note=None):
    """Where two channels are equally steep, OpenCV's choice depends on the column."""
    errors = abs(result - expected.reshape(result.shape))
    assert (errors > TOLERANCE).mean() < (0.01 if note == "color" else 1e-9), (errors.max(), note)


def test_the_default_descriptor(on):
    image = on.scene(1, (150, 230))
    result = on(lockon.hog, image)
    assert result.shape == (3 * 21, 3780)
    assert_close(result, cv2.HOGDescriptor().compute(image, (8, 8)))


def test_any_layout(on):
    for _ in on.rounds(10):
        layout = random_layout(on)
        image = on.scene(
            1, (layout["window"][1] + on.between(0, 60), layout["window"][0] + on.between(0, 150))
        )
        stride = on.pick([layout["block_stride"], (8, 16), (7, 7)])
        # OpenCV rounds padding wrongly unless blocks are a power of two apart.
        padding = (0, 0) if stride == layout["block_stride"] else (7, 9)
        result = on(lockon.hog, image, stride=stride, padding=padding, **layout)
        assert_close(
            result, opencv(layout).compute(image, stride, padding), str((layout, stride, padding))
        )


def test_the_steepest_color_counts(on):
    image = on.scene(4, (140, 150))
    expected = cv2.HOGDescriptor().compute(image[..., :3].copy(), (8, 8))
    assert_close(on(lockon.hog, image), expected, "color")
    assert_close(on(lockon.hog, image[..., :3]), expected, "color")


def test_a_block_that_is_the_whole_window(on):
    image = on.scene(1, (256, 256))
    peer = cv2.HOGDescriptor((256, 256), (256, 256), (8, 8), (64, 64), 9, 1, -1, 0, 0.2, True)
    assert_close(on(lockon.hog, image, window=256, block=256, cell=64), peer.compute(image))


def test_clip(on):
    """OpenCV keeps the first limit that a process uses, so it is no reference for another."""
    image = on.image("uint8", 1, (128, 64))
    expected = on(lockon.hog, image, gamma=False, clip=1).reshape(-1, 36).clip(0, 0.15)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert_close(on(lockon.hog, image, gamma=False, clip=0.15), expected)


def test_blocks_by_rows(on):
    image = on.scene(1, (130, 75))
    by_columns = on(lockon.hog, image).reshape(2, 7, 15, 36)
    assert_same(on(lockon.hog, image, order="rows"), by_columns.swapaxes(1, 2).reshape(2, -1))


def test_scores_are_products_with_descriptors(on):
    for _ in on.rounds(6):
        options = {
            **random_layout(on),
            "stride": on.pick([4, 8, (6, 3)]),
            "order": on.pick(["rows", "columns"]),
        }
        if on.between(0, 1):
            options["window"] = (
                options["block"][0] + 9 * options["block_stride"][0],
                options["block"][1],
            )
        image = on.scene(on.pick([1, 3]), (options["window"][1] + 30, options["window"][0] + 150))
        descriptors = on(lockon.hog, image, **options)
        weights = on.random.normal(0, 1, descriptors.shape[1] + 1)
        expected = descriptors @ weights[:-1] + weights[-1]
        boxes, scores = on(
            lockon.hog_detect,
            image,
            weights,
            threshold=-np.inf,
            scale=1,
            group_threshold=0,
            **options,
        )
        assert (np.diff(scores) <= 0).all()
        assert (boxes[:, 2:] == options["window"]).all()
        np.testing.assert_allclose(scores[np.lexsort(boxes.T[:2])], expected, atol=1e-3)


def rings(on, places):
    image = on.image("uint8", 3, (160, 220)) // 16 + 60
    for x, y, radius in places:
        cv2.circle(image, (x, y), radius, (200, 180, 220), radius // 4, cv2.LINE_AA)
    return image


def ring_weights(on):
    weights = lockon.hog(rings(on, [(16, 16, 11)])[:32, :32], window=32)[0]
    weights -= weights.mean()
    return np.append(weights, -0.55 * (weights @ weights))


@pytest.mark.parametrize(("group_threshold", "padding"), [(0, 0), (2, 0), (1, 8)])
def test_scales_and_groups_are_opencvs(on, group_threshold, padding):
    image, weights = rings(on, [(40, 50, 13), (150, 90, 30), (204, 20, 14)]), ring_weights(on)
    peer = cv2.HOGDescriptor((32, 32), (16, 16), (8, 8), (8, 8), 9, 1, -1, 0, 0.2, True)
    peer.setSVMDetector(weights)
    options = {"window": 32, "stride": 4, "padding": padding, "scale": 1.1}

    def both(threshold, groups):
        limits = {"threshold": threshold, "group_threshold": groups}
        return [
            on(lockon.hog_detect, image, weights, **limits, **options),
            peer.detectMultiScale(image, threshold, (4, 4), (padding, padding), 1.1, groups),
        ]

    def same_windows(threshold):
        ours, theirs = [sorted(boxes.tolist()) for boxes, _ in both(threshold, 0)]
        return ours == theirs

    # One window on the other side of the threshold would move the mean of its group.
    threshold = next(filter(same_windows, np.arange(0, 0.3, 0.02))) if group_threshold else 0
    (boxes, scores), (expected, best) = both(threshold, group_threshold)
    gaps = abs(boxes[:, None] - expected).max(2)
    assert len(expected) >= 3
    assert abs(len(boxes) - len(expected)) <= len(expected) // 10
    assert (np.max if group_threshold else np.median)(gaps.min(0)) == 0
    assert np.median(abs(scores[gaps.argmin(0)] - best)) < 0.03


@pytest.mark.parametrize("scale", [1.3, 2])
def test_each_scale_is_a_resized_image(on, scale):
    image, weights = on.scene(on.pick([1, 3, 4]), (100, 180)), ring_weights(on)
    options = {"window": 32, "threshold": -np.inf, "group_threshold": 0}
    _, scores = on(lockon.hog_detect, image, weights, scale=scale, **options)
    expected = []
    for factor in scale ** np.arange(5):
        level = on(lockon.resize, image, (round(180 / factor), round(100 / factor)))
        expected += on(lockon.hog_detect, level, weights, scale=1, **options)[1].tolist()
    assert scores.tolist() == sorted(expected, reverse=True)


def test_detection_in_a_batch(on):
    images, weights = np.stack([rings(on, []), rings(on, [(60, 60, 20)])]), ring_weights(on)
    options = {"window": 32, "scale": 1.03, "levels": 50}
    boxes, scores = on(lockon.hog_detect, images, weights, **options)
    alone = on(lockon.hog_detect, images[1], weights, **options)
    assert np.isnan(boxes[0]).all()
    assert len(alone[0]) == 1
    assert_same(boxes[1], alone[0])
    assert_same(scores[1], alone[1])


@needs_data
@pytest.mark.skipif(bool(_core.why_no_ffmpeg()), reason="needs a lockon built with FFmpeg")
def test_people():
    peer = cv2.HOGDescriptor()
    peer.setSVMDetector(weights := peer.getDefaultPeopleDetector())
    with lockon.VideoReader(SHARED / "crowds/TUD-Campus/video.mp4") as reader:
        image = np.asarray(next(iter(reader)).to_array())
    expected, _ = peer.detectMultiScale(image)
    boxes, _ = lockon.hog_detect(image, weights)
    assert len(boxes) == len(expected) > 0
    assert abs(boxes[:, None] - expected).max(2).min(0).max() < 8
