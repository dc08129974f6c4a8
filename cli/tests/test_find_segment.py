import cv2
import numpy as np
import pytest
from support import parse, refusal, run

PLACES = [(100, 20), (15, 60)]


@pytest.fixture
def pictures(tmp_path):
    random = np.random.default_rng(1)
    image = cv2.GaussianBlur(random.integers(0, 256, (100, 140, 3), np.uint8), (5, 5), 0)
    (x, y), (other_x, other_y) = PLACES
    pattern = image[y : y + 20, x : x + 30].copy()
    image[other_y : other_y + 20, other_x : other_x + 30] = pattern + random.integers(
        0, 9, (20, 30, 3)
    )
    paths = tmp_path / "image.png", tmp_path / "template.png"
    cv2.imwrite(str(paths[0]), image)
    cv2.imwrite(str(paths[1]), pattern)
    return paths


def places(*words):
    return [(int(row["x"]), int(row["y"])) for row in parse(run("find", *words).stdout)]


def test_find_lists_the_best_places(pictures):
    assert places(*pictures) == PLACES[:1]
    assert places(*pictures, "--threshold", 0.8) == PLACES
    assert places(*pictures, "--count", 2, "--method", "sqdiff_normed") == PLACES


def test_find_writes_pictures(pictures, tmp_path):
    run("find", *pictures, "-o", tmp_path / "found.png", "--scores", tmp_path / "scores.png")
    image, pattern = [cv2.imread(str(path)) for path in pictures]
    changed = (cv2.imread(str(tmp_path / "found.png")) != image).any(2)
    assert changed[39:41, 100:130].any(0).all()
    assert not changed[50:].any()
    expected = cv2.matchTemplate(image, pattern, cv2.TM_CCOEFF_NORMED).clip(0) * 255
    assert np.abs(cv2.imread(str(tmp_path / "scores.png"), 0) - expected).max() < 0.6


def test_find_takes_a_gray_16_bit_template(pictures):
    cv2.imwrite(str(pictures[1]), cv2.imread(str(pictures[1]), 0).astype(np.uint16) * 257)
    assert places(*pictures, "--method", "sqdiff_normed") == PLACES[:1]


def test_segment(tmp_path):
    image = np.random.default_rng(2).integers(40, 50, (40, 60, 3), np.uint8)
    image[:, 30:] += 100
    image[5:7, 5:7] = 255
    source, result = tmp_path / "image.png", tmp_path / "regions.png"
    cv2.imwrite(str(source), image)
    run("segment", source, "-o", result)
    assert len(np.unique(cv2.imread(str(result)).reshape(-1, 3), axis=0)) == 2
    run("segment", source, "-o", result, "--outline")
    assert np.nonzero(cv2.imread(str(result))[20, :, 0] == 255)[0].tolist() == [29]
    run("segment", source, "-o", result, "--filter-only", "--spatial-radius", 4)
    assert (cv2.imread(str(result)) == cv2.pyrMeanShiftFiltering(image, 4, 20, maxLevel=0)).all()


def test_refusals_leave_the_inputs(pictures):
    before = pictures[0].read_bytes()
    assert "would overwrite" in refusal("find", *pictures, "-o", pictures[0])
    assert "would overwrite" in refusal("segment", pictures[0], "-o", pictures[0])
    assert "`template` is 140 x 100" in refusal("find", *pictures[::-1])
    assert "--threshold is 80" in refusal("find", *pictures, "--threshold", 80)
    assert pictures[0].read_bytes() == before
