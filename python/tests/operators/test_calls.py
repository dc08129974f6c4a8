"""What all operators share: batches, threads, streams, sizes at the limits, and refusals."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import lockon
import numpy as np
import pytest
from harness import assert_near, assert_same, scenes
from libraries import LIBRARIES, needs_gpu, to_library, to_numpy


def corner(image):
    return image[..., :5, :4, :]


# Each takes H x W x 1 bytes, or a batch of them.
CALLS = {
    "add": lambda a, **o: lockon.add(a, a, **o),
    "scalar": lambda a, **o: lockon.subtract(200, a, **o),
    "masked": lambda a, **o: lockon.bitwise_not(a, mask=a, **o),
    "color": lambda a, **o: lockon.convert_color(a, "gray", "bgr", **o),
    "nv12": lambda a, **o: lockon.convert_color(a, "nv12", "bgr", **o),
    "i420": lambda a, **o: lockon.convert_color(a, "i420", "rgba", **o),
    "phase": lambda a, **o: lockon.phase(*[lockon.convert(a, "float32", **o)] * 2, **o),
    "integral": lockon.integral,
    "columns": lockon.column_sums,
    "gaussian": lambda a, **o: lockon.gaussian_blur(a, 7, **o),
    "long filter": lambda a, **o: lockon.box_filter(a, (131, 1001), **o),
    "box": lambda a, **o: lockon.box_filter(a, (70, 61), **o),
    "halve": lambda a, **o: lockon.resize(a, (a.shape[-2] // 2, a.shape[-3] // 2), **o),
    "canny": lambda a, **o: lockon.canny(a, 20, 200, **o),
    "harris": lockon.corner_harris,
    "wide harris": lambda a, **o: lockon.corner_harris(a, 4, 5, **o),
    "resize": lambda a, **o: lockon.resize(a, (50, 21), **o),
    "warp": lambda a, **o: lockon.warp_affine(a, [[1, 0.2, 3], [0.1, 1, 2]], (40, 30), **o),
    "pad": lambda a, **o: lockon.pad(a, 1, 2, 3, 4, "reflect101", **o),
    "dft": lockon.dft,
    "direct": lambda a, **o: lockon.match_template(a, corner(a), algorithm="direct", **o),
    "template": lambda a, **o: lockon.match_template(a, corner(a), algorithm="dft", **o),
    "segment": lambda a, **o: lockon.mean_shift_segment(a, 2, 10, 5, **o)[0],
}


def test_a_batch_gives_what_each_image_does(on):
    images = scenes(on, 3)
    for name, call in CALLS.items():
        expected = np.stack([on.get(call(on.put(image))) for image in images])
        result = on.get(call(on.place(images)))
        assert_same(result, expected, 1e-6 * (expected.dtype.kind == "f"), name)
        assert call(on.put(images[:0])).shape == (0, *expected.shape[1:]), name


def test_reductions_of_a_batch_stay_on_the_device(on):
    images = scenes(on, 3, (100, 300))
    assert_same(on(lockon.sum, images), images.sum((1, 2), float, keepdims=True))
    counts = on(lockon.count_non_zero, images & 1)
    assert_same(counts, (images & 1).sum((1, 2), float, keepdims=True))
    for row, image in zip(on(lockon.min_max, images), images, strict=True):
        low, high, low_at, high_at = lockon.min_max(on.put(image))
        assert tuple(row.ravel()) == (low, high, *low_at, *high_at)


def test_one_operand_serves_a_batch(on):
    images = scenes(on, 3)
    assert_same(on(lockon.maximum, images, images[0]), np.maximum(images, images[0]))
    for algorithm in ("direct", "dft"):
        scores = on(lockon.match_template, images, corner(images[1]), algorithm=algorithm)
        assert_near(
            scores[2, ..., 0], cv2.matchTemplate(images[2], corner(images[1]), 5), None, 2e-3
        )


def test_empty_images(on):
    for shape in [(0, 6, 1), (6, 0, 1)]:
        image = on.put(np.zeros(shape, np.uint8))
        for name in ["add", "masked", "color", "nv12", "gaussian", "canny", "harris", "segment"]:
            assert CALLS[name](image).size == 0, name
        assert not on.get(lockon.integral(image)).any()
        assert not on.get(lockon.column_sums(image)).any()
        assert lockon.sum(image) == (0,)
        assert lockon.min_max(image)[2] == (-1, -1)


def test_threads_change_nothing(on):
    images = on.put(scenes(on, 4, (180, 210)))
    try:
        lockon.set_threads(1)
        alone = [[on.get(call(image)) for call in CALLS.values()] for image in images]
        lockon.set_threads(3)
        assert lockon.threads() == 3
        with ThreadPoolExecutor(4) as pool:
            together = pool.map(lambda a: [on.get(call(a)) for call in CALLS.values()], images)
        for results, expected in zip(together, alone, strict=True):
            assert all(map(np.array_equal, results, expected))
    finally:
        lockon.set_threads(0)


def test_more_rows_and_images_than_a_launch_holds(on):
    tall = on.image("uint8", 1, (530000, 3))
    region = on.put(tall)[:, :2]
    assert_same(on.get(lockon.add(region, 1)), cv2.add(tall[:, :2].copy(), 1))
    assert_same(on.get(lockon.integral(region)), cv2.integral(tall[:, :2].copy()))
    many = tall[:140000].reshape(70000, 2, 3, 1)
    assert_same(on.get(lockon.sum(on.put(many))), many.sum((1, 2), float, keepdims=True))


def test_rows_more_than_2_gib_apart(on):
    """Only the pages that are touched take memory."""
    image = on.scene(1, (36, 58))[..., None]
    spread = on.xp.empty((36, 1 << 26, 1), np.uint8)[:, :58]
    spread[...] = on.put(image)
    for name, call in CALLS.items():
        assert_same(on.get(call(spread)), on.get(call(on.put(image))), 0, name)


def test_views_of_any_strides(on):
    for _ in on.rounds(80):
        image = on.image(
            on.pick(["uint8", "uint8", "int16", "float32", "float64"]), on.between(2, 4)
        )
        # CuPy cannot export a negative stride.
        steps = [1, 1, 2, 3] + [-1, -1, -2] * (on.xp is np)
        channels = on.pick([slice(None, None, on.pick(steps)), slice(1, None), slice(1, 2)])
        index = (*tuple(slice(None, None, on.pick(steps)) for _ in "yx"), channels)
        result = lockon.copy_masked(on.put(image)[index], None)
        assert_same(on.get(result), image[index], 0, (image.shape, index))


def test_overlap(on):
    image = on.image("uint8", 3, (20, 40))
    whole = on.put(image)
    lockon.add(whole[:, :20], 1, out=whole[:, 20:])
    lockon.gaussian_blur(whole[..., 0], 1, out=whole[..., 1])
    lockon.convert_color(whole, "bgr", "rgb", out=whole)
    image[:, 20:] = np.minimum(image[:, :20], 254) + 1
    assert_same(on.get(whole), image[..., [2, 0, 0]])
    with pytest.raises(lockon.Error, match="gaussian_blur: `out` overlaps `image`"):
        lockon.gaussian_blur(whole, 3, out=whole)
    with pytest.raises(lockon.Error, match="`out` overlaps `b`"):
        lockon.add(1, whole[1:], out=whole[:-1])


GRAY, FLOATS = np.zeros((6, 8), np.uint8), np.zeros((6, 8), np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lockon.add(GRAY, GRAY[1:]), "`b` is 8 x 5 x 1 u8: expected 8 x 6 x 1 u8"),
        (lambda: lockon.add(GRAY, FLOATS), "`b` is 8 x 6 x 1 f32"),
        (lambda: lockon.add(GRAY, 1, out=FLOATS), "`out` is 8 x 6 x 1 f32"),
        (lambda: lockon.add(GRAY, (1, 2)), "b has 2 values"),
        (lambda: lockon.add(1, 2), "both numbers"),
        (lambda: lockon.add(None, 2), "a is None"),
        (lambda: lockon.add(np.zeros((2, 2, 5), np.uint8), 1), "`a` has 5 channels"),
        (lambda: lockon.bitwise_not(GRAY, mask=FLOATS), "`mask` is"),
        (lambda: lockon.fill(np.broadcast_to(GRAY, (6, 8)), 1), "image .* cannot be written"),
        (lambda: lockon.convert(GRAY, "int64"), "dtype is 'int64'"),
        (lambda: lockon.convert_color(GRAY, "bgr", "gray"), "1 channel: expected 3 or 4"),
        (lambda: lockon.convert_color(GRAY, "gray", "lab"), "unknown color space 'lab'"),
        (lambda: lockon.convert_color(GRAY, "gray", "hsv"), "no conversion from gray to hsv"),
        (lambda: lockon.convert_color(GRAY[1:], "nv12", "bgr"), "multiple of 3"),
        (lambda: lockon.gaussian_blur(GRAY), "`size` and `sigma` are both 0"),
        (lambda: lockon.gaussian_blur(GRAY, 4), "`size` is 4"),
        (lambda: lockon.gaussian_blur(GRAY, 3.0), "size is a float"),
        (lambda: lockon.gaussian_blur(GRAY, sigma=1e30), "`sigma` is"),
        (lambda: lockon.box_filter(GRAY, border="wrap"), "border is 'wrap'"),
        (lambda: lockon.canny(FLOATS, 1, 2), "`image` has depth f32: expected u8"),
        (lambda: lockon.resize(GRAY, (-1, 5)), "`size` is -1 x 5"),
        (lambda: lockon.resize(GRAY, (1 << 30, 5)), "expected sizes up to"),
        (lambda: lockon.remap(GRAY, FLOATS, FLOATS.T), "`map_y` is 6 x 8"),
        (lambda: lockon.warp_affine(GRAY, np.ones((2, 3)), (2, 2)), "no inverse"),
        (lambda: lockon.inverse_real_dft(lockon.dft(GRAY), 5), "expected 8 or 9"),
        (lambda: lockon.match_template(GRAY[1:], GRAY), "`template` is 8 x 6"),
        (lambda: lockon.match_template(GRAY, FLOATS), "`template` has depth f32"),
        (lambda: lockon.mean_shift_filter(GRAY, 1000), "`spatial_radius` is 1000"),
        (lambda: lockon.set_threads(-1), "`count` is -1"),
    ],
)
def test_refusals_name_the_argument(call, message):
    with pytest.raises((lockon.Error, TypeError), match=message):
        call()


@pytest.mark.parametrize("library", LIBRARIES)
def test_results_belong_to_the_library_of_the_input(library):
    image = np.arange(48, dtype=np.uint8).reshape(6, 8)
    given = to_library(image, library)
    result = lockon.gaussian_blur(given, 3)
    assert type(result) is (np.ndarray if library == "dlpack" else type(given))
    assert_same(to_numpy(result), cv2.GaussianBlur(image, (3, 3), 0))


@needs_gpu
def test_devices_must_agree():
    with pytest.raises(lockon.Error, match="b is on cpu"):
        lockon.add(to_library(GRAY, "cupy"), GRAY)


@needs_gpu
def test_every_operator_can_be_captured_in_a_graph():
    torch = pytest.importorskip("torch")
    before, after = torch.randint(0, 256, (2, 36, 58, 1), dtype=torch.uint8, device="cuda")
    calls = [*CALLS.values(), lambda a: lockon.sum(a[None]), lambda a: lockon.min_max(a[None])]
    expected = [call(after) for call in calls]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = [call(before) for call in calls]
    before.copy_(after)
    for _ in range(2):
        graph.replay()
    assert all(map(torch.equal, results, expected))


@needs_gpu
def test_reductions_on_many_streams_at_once():
    cupy = pytest.importorskip("cupy")
    images = [cupy.full((900, 1000), value, "uint8") for value in range(80)]
    sums = cupy.zeros((80, 3, 1, 1))
    streams = [lockon.Stream("cuda") for _ in images]
    cupy.cuda.Device().synchronize()
    for turn in range(3):
        for image, out, stream in zip(images, sums, streams, strict=True):
            lockon.sum(image, out=out[turn], stream=stream)
    cupy.cuda.Device().synchronize()
    assert (sums.get().reshape(80, 3).T == 900000 * np.arange(80)).all()


@needs_gpu
def test_work_is_ordered_on_the_given_stream():
    cupy = pytest.importorskip("cupy")
    stream, image = lockon.Stream("cuda"), cupy.zeros((2000, 2000), "int32")
    for _ in range(50):
        lockon.add(image, 1, out=image, stream=stream)
    assert lockon.sum(image, stream=stream) == (50 * image.size,)
