import cv2
import lockon
import numpy as np
from harness import assert_same


def test_filter_is_exact(on):
    for _ in on.rounds(12):
        image = on.scene(3, (on.between(1, 40), on.between(1, 70)))
        radius, color = on.pick([1, 3, 10, 17]), on.pick([3, 20.5, 500])
        iterations, epsilon = on.pick([(5, 1), (1, 1), (8, 0), (5, 9)])
        stop = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, iterations, epsilon)
        expected = cv2.pyrMeanShiftFiltering(image, radius, color, maxLevel=0, termcrit=stop)
        options = {"iterations": iterations, "epsilon": epsilon}
        assert_same(on(lockon.mean_shift_filter, image, radius, color, **options), expected)


def test_gray_and_alpha(on):
    gray = on.scene(1, (30, 41))
    color = np.dstack([gray, gray * 0, gray * 0])
    expected = cv2.pyrMeanShiftFiltering(color, 5, 20, maxLevel=0)
    assert_same(on(lockon.mean_shift_filter, gray, 5, 20), expected[..., 0])
    result = on(lockon.mean_shift_filter, np.dstack([color, ~gray]), 5, 20)
    assert_same(result, np.dstack([expected, ~gray]))


def test_widest_window_of_white(on):
    for size in [(2, 300), (300, 2)]:
        assert (on(lockon.mean_shift_filter, np.full((*size, 3), 255, np.uint8), 128) == 255).all()


def test_positions_converge_on_the_center_of_a_blob(on):
    image = np.zeros((40, 50, 3), np.uint8)
    image[10:15, 30:37] = 200
    colors, positions = on(lockon.mean_shift_modes, image, 8, 20)
    assert_same(colors, image)
    assert (positions[10:15, 30:37] == (33, 12)).all()
    assert tuple(positions[28, 12]) == (12, 28)


def components(size, links):
    """The least index that each pixel is linked to, by any path."""
    labels = np.arange(size)
    a, b = links
    while (labels[a] != labels[b]).any():
        np.minimum.at(labels, a, labels[b])
        np.minimum.at(labels, b, labels[a])
        labels = labels[labels]
    return labels


def test_segments(on):
    for _ in on.rounds(5):
        image = on.scene(on.pick([1, 3]), (on.between(1, 50), on.between(2, 90)))
        colors, positions = on(lockon.mean_shift_modes, image, 4, 9)
        index = np.arange(positions[..., 0].size).reshape(image.shape[:2])
        a = np.r_[index[1:].ravel(), index[:, 1:].ravel()]
        b = np.r_[index[:-1].ravel(), index[:, :-1].ravel()]
        colors, positions = [v.reshape(index.size, -1).astype(int) for v in (colors, positions)]
        near = [((v[a] - v[b]) ** 2).sum(1) <= r * r for v, r in [(colors, 9), (positions, 4)]]
        modes = components(index.size, (a[near[0] & near[1]], b[near[0] & near[1]]))
        assert (on(lockon.mean_shift_segment, image, 4, 9, 0)[1].ravel() == modes).all()

        means, labels = on(lockon.mean_shift_segment, image, 4, 9, 25)
        labels, means = labels.ravel(), means.reshape(index.size, -1)
        inside = labels[a] == labels[b]
        assert (components(index.size, (a[inside], b[inside])) == labels).all()
        assert (labels == labels[modes]).all()
        for label in np.unique(labels):
            region = labels == label
            assert region.sum() >= min(25, index.size)
            assert np.abs(means[region] - colors[region].mean(0)).max() <= 0.5
            assert (np.bincount(modes[region]) >= 25).sum() <= 1


def test_a_speck_joins_the_more_similar_side(on):
    image = np.zeros((20, 20), np.uint8)
    image[:, 10:], image[8:10, 9:11] = 200, 150
    labels = on(lockon.mean_shift_segment, image, 3, 10, 5)[1]
    assert labels[8, 9] == labels[0, 19] != labels[0, 0]
