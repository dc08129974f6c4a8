"""What features and stereo share: batches, threads, graphs, empty input, and refusals."""

from concurrent.futures import ThreadPoolExecutor

import lockon
import numpy as np
import pytest
from harness import assert_same, scenes
from libraries import needs_gpu

Q = np.eye(4).tolist()


def real(image):
    return lockon.convert(image, "float32")


def other(image):
    return lockon.warp_affine(image, [[1, 0, -3], [0, 1, 0]], tuple(image.shape[-2:-4:-1]))


# Each takes H x W x 1 bytes, or a batch of them.
CALLS = {
    "bm": lambda a: lockon.stereo_bm(a, other(a), 9, 5, left_right=1),
    "bp": lambda a: lockon.stereo_bp(a, other(a), 9),
    "csbp": lambda a: lockon.stereo_csbp(a, other(a), 20),
    "refine": lambda a: lockon.refine_disparity(real(a), a, iterations=2),
    "color": lambda a: lockon.color_disparity(real(a), 256),
    "points": lambda a: lockon.reproject_to_3d(real(a), Q),
    "hog": lambda a: lockon.hog(a, window=16, stride=(8, 24)),
    "match": lambda a: lockon.match(a, other(a), mutual=True)[1],
}


def test_a_batch_gives_what_each_image_does(on):
    images = scenes(on, 3)
    for name, call in CALLS.items():
        expected = np.stack([on.get(call(on.put(image))) for image in images])
        assert_same(on.get(call(on.place(images))).reshape(expected.shape), expected, 0, name)
        assert len(call(on.put(images[:0]))) == 0, name


def test_threads_change_nothing(on):
    images = on.put(scenes(on, 2, (90, 130)))
    weights = on.random.normal(0, 1, 36)
    calls = [*CALLS.values(), lambda a: lockon.hog_detect(a, weights, window=16, scale=1.5)[0]]
    calls += [lambda a: lockon.surf(a, 10)[1]] * lockon.built_with_surf()
    try:
        lockon.set_threads(1)
        alone = [[on.get(call(image)) for call in calls] for image in images]
        lockon.set_threads(3)
        with ThreadPoolExecutor(2) as pool:
            together = pool.map(lambda a: [on.get(call(a)) for call in calls], images)
        for results, expected in zip(together, alone, strict=True):
            for result, same in zip(results, expected, strict=True):
                assert_same(result, same)
    finally:
        lockon.set_threads(0)


def test_empty_and_tiny_images(on):
    for shape in [(0, 6), (6, 0), (1, 1), (3, 2)]:
        image = on.put(np.zeros(shape, np.uint8))
        for method in (lockon.stereo_bm, lockon.stereo_bp, lockon.stereo_csbp):
            assert method(image, image).shape == shape
        assert lockon.refine_disparity(real(image), image).shape == shape
        assert lockon.hog(image).shape == (0, 3780)
        assert [part.shape for part in lockon.hog_detect(image, np.ones(3780))] == [(0, 4), (0,)]
        if lockon.built_with_surf():
            assert [part.shape for part in lockon.surf(image, 0)] == [(0, 5), (0, 64)]


def test_over_65535_rows(on):
    tall = on.put(np.tile(on.image("uint8", 1, (64, 5)), (1030, 1)))
    for method, options in [
        (lockon.stereo_bm, {"block": 3}),
        (lockon.stereo_bp, {"levels": 1, "iterations": 1}),
        (lockon.stereo_csbp, {"levels": 1, "iterations": 1}),
    ]:
        result = on.get(method(tall, on.xp.roll(tall, 1, 0), 2, **options))
        assert_same(result[-128:-64], result[64:128], 0, method)


def test_rows_more_than_2_gib_apart(on):
    """Only the pages that are touched take memory."""
    image = on.scene(1, (36, 58))[..., None]
    spread = on.xp.empty((36, 1 << 26, 1), np.uint8)[:, :58]
    spread[...] = on.put(image)
    for name, call in CALLS.items():
        assert_same(on.get(call(spread)), on.get(call(on.put(image))), 0, name)


@needs_gpu
def test_graphs():
    torch = pytest.importorskip("torch")
    before, after = torch.randint(0, 256, (2, 36, 58, 1), dtype=torch.uint8, device="cuda")
    expected = [call(after) for call in CALLS.values()]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = [call(before) for call in CALLS.values()]
    before.copy_(after)
    graph.replay()
    for result, same in zip(results, expected, strict=True):
        assert_same(result.cpu().numpy(), same.cpu().numpy())


GRAY, FLOATS = np.zeros((6, 8), np.uint8), np.zeros((6, 8), np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lockon.stereo_bm(GRAY, GRAY[1:]), "`left` is 8 x 6 and `right` is 8 x 5"),
        (lambda: lockon.stereo_bp(GRAY, GRAY.T), "`left` is 8 x 6 and `right` is 6 x 8"),
        (lambda: lockon.stereo_bm(GRAY, GRAY, block=4), "`block` is 4"),
        (lambda: lockon.stereo_csbp(GRAY, GRAY, 0), "`disparities` is 0"),
        (lambda: lockon.stereo_bp(GRAY, GRAY, jump=np.nan), "`jump` is nan"),
        (lambda: lockon.stereo_bp(FLOATS, FLOATS), "`left` has depth f32"),
        (lambda: lockon.refine_disparity(FLOATS, GRAY.T), "`image` is 6 x 8"),
        (lambda: lockon.reproject_to_3d(FLOATS, np.eye(3)), "q has 9 values"),
        (lambda: lockon.hog_detect(GRAY, np.ones(1981)), "1981 `weights`: expected 3780"),
        (lambda: lockon.hog_detect(GRAY, np.full(3780, np.nan)), "weight 0 is not"),
        (lambda: lockon.hog(GRAY, window=(60, 128)), "`window` is 60 x 128"),
        (lambda: lockon.hog(GRAY, cell=5), "whole cells of 5 x 5"),
        (lambda: lockon.hog(GRAY, stride=0), "`stride` is 0 x 0"),
        (lambda: lockon.hog(GRAY, nbins=9), "no option 'nbins'"),
        (lambda: lockon.surf(GRAY, octaves=7), "`octaves` is 7|left out"),
        (lambda: lockon.surf_describe(GRAY, FLOATS), "is 8 x 6 x 1 f32: expected 5 x 6|left out"),
        (lambda: lockon.match(FLOATS, FLOATS.T), "8 f32 values, and `train` of 6 f32"),
        (lambda: lockon.match(FLOATS, FLOATS, norm="hamming"), "expected u8"),
        (lambda: lockon.match(GRAY, GRAY, 2, ratio=0.7), "expected `k` to be 1"),
        (lambda: lockon.match(GRAY, GRAY, mask=GRAY), "`mask` is 8 x 6"),
    ],
)
def test_refusals_name_the_argument(call, message):
    with pytest.raises((lockon.Error, TypeError), match=message):
        call()
