"""Stereo: against OpenCV, a plain belief propagation in NumPy, and known depths."""

import cv2
import lockon
import numpy as np
import pytest
from harness import assert_same
from real_data import SHARED, needs_data


def pair(on, size, near=11, far=4):
    """A textured square in front of a textured wall, and the true disparities."""
    right = cv2.GaussianBlur(on.image("uint8", 1, size), (3, 3), 0)
    truth = np.full(size, far)
    truth[size[0] // 4 : -size[0] // 4, size[1] // 3 : -size[1] // 4] = near
    left = np.take_along_axis(right, np.maximum(np.arange(size[1]) - truth, 0), 1)
    return cv2.add(left, on.image("uint8", 1, size) // 64), right, truth


def test_block_matching_is_opencvs(on):
    for _ in on.rounds(10):
        disparities, block = on.pick([16, 32, 48, 80]), on.pick([5, 9, 21, 41])
        left, right, _ = pair(on, (on.between(45, 70), on.between(140, 300)))
        left[:20, -60:] = 90
        options = {
            "prefilter_cap": on.pick([5, 31]),
            "texture": on.pick([0, 10, 500]),
            "uniqueness": on.pick([0, 15, 60]),
        }
        peer = cv2.StereoBM.create(disparities, block)
        peer.setPreFilterCap(options["prefilter_cap"])
        peer.setTextureThreshold(options["texture"])
        peer.setUniquenessRatio(options["uniqueness"])
        expected = peer.compute(left, right) / np.float32(16)
        expected[expected < 0] = np.nan
        result = on(lockon.stereo_bm, left, right, disparities, block, **options)
        assert_same(result, expected, 0, (disparities, block, options))


def test_block_matching_with_any_range(on):
    left, right, truth = pair(on, (60, 150))
    for disparities, lowest, shift in [(13, 0, 0), (9, 3, 0), (21, -12, -10), (1, 4, 0)]:
        moved = np.roll(right, -shift, 1)
        result = on(
            lockon.stereo_bm, left, moved, disparities, 7, min_disparity=lowest, subpixel=False
        )
        known = np.isfinite(result)
        assert known.mean() > 0.6
        assert (result == truth + shift)[known].mean() > (0.9 if disparities > 1 else 0.7)
    left, right, _ = pair(on, (13, 2200), 1900, 1900)
    assert np.abs(on(lockon.stereo_bm, left, right, 2048, 11)[5:8, 2060:2190] - 1900).max() < 0.5


def test_the_left_right_check_drops_errors(on):
    left, right, truth = pair(on, (80, 160), 20)
    plain = on(lockon.stereo_bm, left, right, 32, 3, uniqueness=0)
    checked = on(lockon.stereo_bm, left, right, 32, 3, uniqueness=0, left_right=1)
    kept = np.isfinite(checked)
    assert_same(checked[kept], plain[kept])
    assert (abs(checked - truth) > 1).sum() < 0.6 * (abs(plain - truth) > 1).sum()


def plain_propagation(costs, iterations, jump, max_jump):
    """One level, with every message as a minimum over all pairs of disparities."""
    height, width, count = costs.shape
    steps = np.minimum(jump * abs(np.arange(count) - np.arange(count)[:, None]), max_jump)
    heard = np.zeros((4, height + 2, width + 2, count))
    inner = heard[:, 1:-1, 1:-1]
    for step in range(iterations):
        y, x = np.nonzero(np.indices((height, width)).sum(0) % 2 == step % 2)
        belief = costs + inner.sum(0)
        for side, (dy, dx) in enumerate([(0, -1), (0, 1), (-1, 0), (1, 0)]):
            told = ((belief - inner[side])[y, x, :, None] + steps).min(1)
            heard[side ^ 1, y + 1 + dy, x + 1 + dx] = told - told.min(1, keepdims=True)
    return np.float32((costs + inner.sum(0)).argmin(2))


def test_belief_propagation_with_given_costs(on):
    for _ in on.rounds(8):
        shape = on.pick([1, 2, 9]), on.pick([1, 2, 21, 70]), on.pick([2, 5, 8, 35])
        costs = np.float32(on.random.integers(0, 60, shape))
        iterations, jump, max_jump = on.between(1, 6), on.pick([1, 4]), on.pick([12, 40])
        options = {"jump": jump, "max_jump": max_jump, "message_bits": on.pick([16, 32])}
        result = on(lockon.stereo_bp_costs, costs, iterations=iterations, levels=1, **options)
        assert_same(result, plain_propagation(costs, iterations, jump, max_jump), 0, shape)


def test_forbidden_costs(on):
    costs = np.float32(on.random.random((20, 30, 6)))
    costs[..., 0], costs[5, 5, 1:5], costs[..., 5] = np.nan, np.inf, 50
    result = on(lockon.stereo_bp_costs, costs, jump=1, max_jump=2)
    assert result[5, 5] == 5
    assert result.min() > 0


def test_constant_space_with_every_plane_is_the_full_kind(on):
    left, right, _ = pair(on, (21, 75))
    options = {"iterations": 5, "levels": 1}
    expected = on(lockon.stereo_bp, left, right, 12, **options)
    assert_same(on(lockon.stereo_csbp, left, right, 12, planes=12, **options), expected)


@pytest.mark.parametrize("method", [lockon.stereo_bp, lockon.stereo_csbp])
def test_belief_propagation_fills_in_flat_areas(on, method):
    left, right, truth = pair(on, (72, 120))
    left[2:14, 44:84], right[2:14, 40:80] = 128, 128
    result = on(method, left, right, 24)
    assert (result == truth)[:, 12:].mean() > 0.95
    assert (result[2:14, 44:84] == 4).all()


def test_every_target_gives_the_same_bits(on):
    cases = []
    for _ in on.rounds(6):
        left, right, _ = pair(on, (on.pick([1, 2, 19, 40]), on.pick([1, 3, 37, 130])))
        common = {
            "levels": on.between(1, 7),
            "iterations": on.between(1, 4),
            "message_bits": on.pick([16, 32]),
        }
        for method, options in [
            (lockon.stereo_bm, {"block": on.pick([3, 9]), "left_right": on.pick([None, 0])}),
            (lockon.stereo_bp, common),
            (
                lockon.stereo_csbp,
                {**common, "planes": on.pick([1, 4, 9]), "local_minima": on.pick([0, 1])},
            ),
        ]:
            arguments = left, right, on.pick([1, 7, 16, 70])
            cases.append((method, arguments, options, on(method, *arguments, **options)))
    native = lockon._core.operators
    native.use_instruction_set(native.instruction_sets()[-1])
    for method, arguments, options, result in cases:
        assert_same(result, method(*arguments, **options), 0, (method, result.shape, options))


def test_refinement_moves_edges_to_the_images(on):
    image = np.full((40, 70, 3), 50, np.uint8)
    image[:, 33:, 1] = 150
    truth = np.where(image[..., 1] > 50, 30, 10).astype("float32")
    rough = np.roll(truth, 2, 1)
    rough[:, :2] = 10
    truth[7, 10] = rough[7, 10] = np.nan
    assert_same(on(lockon.refine_disparity, rough, image, iterations=2), truth)
    assert_same(on(lockon.refine_disparity, rough, image, edge=0.5), rough)


def test_colors_and_points(on):
    colors = on(
        lockon.color_disparity, np.float32([[10, 20, 30, 99, np.nan]]), 20, min_disparity=10
    )
    assert colors[0].tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 255], [0, 0, 0]]
    disparity = on.image("float32", 1) * 60 + 1
    q = on.random.random((4, 4))
    result = on(lockon.reproject_to_3d, disparity, q.tolist())
    assert_same(result, cv2.reprojectImageTo3D(disparity, q), 1e-6)


@needs_data
@pytest.mark.parametrize(("name", "disparities", "unit"), [("tsukuba", 16, 16), ("teddy", 64, 4)])
def test_quality_on_middlebury(name, disparities, unit):
    left, right, truth = [
        cv2.imread(str(SHARED / "stereo" / name / f"{file}.png"), 0)
        for file in ("im2", "im6", "disp2")
    ]

    def bad(result):
        return (
            1
            - (abs(result - truth / unit) <= 1)[:, disparities:][truth[:, disparities:] > 0].mean()
        )

    blocks = bad(cv2.StereoBM.create(disparities, 11).compute(left, right) / 16)
    assert bad(lockon.stereo_bm(left, right, disparities, 11)) <= blocks
    assert bad(lockon.stereo_csbp(left, right, disparities)) < blocks
    semi_global = cv2.StereoSGBM.create(0, disparities, 5, 200, 800).compute(left, right) / 16
    assert bad(lockon.stereo_bp(left, right, disparities)) < bad(semi_global)
