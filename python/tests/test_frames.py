import json

import cv2
import lockon
import numpy as np
import pytest
from clips import BOX, COUNT, assert_on_target, follow, started
from libraries import GPU_LIBRARIES, LIBRARIES, needs_gpu, to_library
from PIL import Image
from support import HEIGHT, WIDTH, pictures

CLIP = pictures()[:COUNT]


def read_only(frame):
    view = frame.view()
    view.flags.writeable = False
    return view


ROUNDING = 0.2  # Pixels. Interleaved channels are shrunk in 8 bits, and others in more.
SAME_PICTURE = {
    "read-only": read_only,
    "region": lambda f: np.pad(f, ((3, 3), (5, 5), (0, 0)))[3:-3, 5:-5],
    "flipped": lambda f: f[::-1, ::-1].copy()[::-1, ::-1],
    "planar": lambda f: f.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "fortran": np.asfortranarray,
    "bgra": lambda f: cv2.cvtColor(f, cv2.COLOR_BGR2BGRA),
    "buffer": memoryview,
    "pil": lambda f: Image.fromarray(f[..., ::-1]),
    "pil-rgba": lambda f: Image.fromarray(f[..., ::-1]).convert("RGBA"),
    "rgb-frame": lambda f: lockon.Frame(f[..., ::-1], "rgb"),
}
OTHER_VALUES = {
    "gray": lambda f: cv2.cvtColor(f, cv2.COLOR_BGR2GRAY),
    "one-channel": lambda f: f[..., 1:2],
    "thermal": lambda f: f[..., 1].astype(np.uint16) * 2 + 7000,
    "big-endian": lambda f: (f.astype(np.uint16) * 257).astype(">u2"),
    "float16": lambda f: (f / 255).astype(np.float16),
    "float32": lambda f: f.astype(np.float32),
    "float64": lambda f: f / 255,
    "int64": lambda f: f.astype(np.int64),
    "pil-gray": lambda f: Image.fromarray(f[..., 1]),
    "pil-palette": lambda f: Image.fromarray(f).quantize(),
    "pil-16": lambda f: Image.fromarray(f[..., 1].astype(np.uint16) * 200),
}


@pytest.mark.parametrize("form", SAME_PICTURE)
def test_the_same_picture_in_another_layout_gives_the_same_boxes(form):
    np.testing.assert_allclose(follow(map(SAME_PICTURE[form], CLIP)), follow(CLIP), atol=ROUNDING)


@pytest.mark.parametrize("form", OTHER_VALUES)
def test_other_types_are_tracked(form):
    assert_on_target(follow(map(OTHER_VALUES[form], CLIP)))


def test_order_names_the_channels():
    np.testing.assert_allclose(follow(CLIP[..., ::-1], order="rgb"), follow(CLIP), atol=ROUNDING)
    with pytest.raises(lockon.Error, match="expected 'bgr' or 'rgb'"):
        lockon.Tracker(order="grb")


@pytest.mark.parametrize("library", LIBRARIES)
def test_arrays_of_each_library_are_tracked_where_they_are(library):
    frames = [to_library(frame, library) for frame in CLIP]
    np.testing.assert_allclose(follow(frames), follow(CLIP), atol=0.5)
    tracker = lockon.Tracker()
    tracker.add(frames[0], BOX)
    assert tracker.device == ("cuda:0" if library in ("torch-cuda", "cupy") else "cpu")


@pytest.mark.parametrize("library", ["torch", GPU_LIBRARIES[0]])
def test_tensors_as_a_network_has_them(library):
    torch = pytest.importorskip("torch")
    planar = to_library(CLIP.transpose(0, 3, 1, 2) / 255, library)
    for clip in (planar.float().requires_grad_(), planar.to(torch.bfloat16)):
        assert_on_target(follow(frame.permute(1, 2, 0) for frame in clip))


def planes(frame):
    i420 = cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420)
    return i420[:HEIGHT], *i420[HEIGHT:].reshape(2, HEIGHT // 2, WIDTH // 2)


def nv12(frame, padding=0):
    y, u, v = planes(frame)
    surface = np.vstack([y, np.dstack([u, v]).reshape(-1, WIDTH)])
    return np.pad(surface, ((0, 0), (0, padding)))


@pytest.mark.parametrize("library", ["numpy", *GPU_LIBRARIES])
def test_every_form_of_yuv_gives_the_same_boxes(library):
    def put(array):
        return to_library(array, library)

    expected = follow(lockon.Frame.yuv(*map(put, planes(frame))) for frame in CLIP)
    assert_on_target(expected)
    for form in (
        lambda f: lockon.Frame.i420(put(cv2.cvtColor(f, cv2.COLOR_BGR2YUV_I420))),
        lambda f: lockon.Frame.nv12(put(nv12(f))),
        lambda f: lockon.Frame.nv12(put(nv12(f, padding=64))[:, :WIDTH]),
        lambda f: lockon.Frame.nv12(put(nv12(f)[:HEIGHT]), put(nv12(f)[HEIGHT:])),
        lambda f: lockon.Frame.nv12(put(planes(f)[0]), put(np.dstack(planes(f)[1:]))),
        lambda f: lockon.Frame.nv12(put(nv12(f).astype(np.uint16) << 8)),
    ):
        assert (form(CLIP[0]).width, form(CLIP[0]).height) == (WIDTH, HEIGHT)
        np.testing.assert_allclose(follow(map(form, CLIP)), expected, atol=0.05)


@pytest.mark.parametrize(
    ("frame", "error", "message"),
    [
        (None, TypeError, "is None, as cv2.imread"),
        ("frame.png", TypeError, "is a str: expected a NumPy"),
        ([[1, 2], [3, 4]], TypeError, "is a list"),
        (np.zeros((8, 8), complex), TypeError, "complex128: expected integers or floats"),
        (np.zeros((8, 8), "U1"), TypeError, "expected integers or floats"),
        (np.zeros(8), lockon.Error, r"shape \(8,\): expected height x width"),
        (CLIP, lockon.Error, "expected height x width"),
        (CLIP[0].transpose(2, 0, 1), lockon.Error, r"permute\(1, 2, 0\)"),
        (CLIP[0, :0], lockon.Error, "empty|0"),
        (lockon.Frame.nv12(np.zeros((10, 8), np.uint8)), lockon.Error, r"height \* 3 / 2"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_wrong_frame_says_what_was_expected_and_changes_nothing(frame, error, message):
    tracker = started()
    with pytest.raises(error, match=message):
        tracker.update(frame)
    assert tracker.update(CLIP[1]) == started().update(CLIP[1])


def test_a_frame_is_not_copied():
    # A copy of it would take 12 GiB.
    huge = np.broadcast_to(np.float32(0), (32768, 32768, 3))
    tracker = lockon.Tracker("fast")
    tracker.add(huge, BOX)
    assert len(tracker.update(huge)) == 1


@needs_gpu
@pytest.mark.parametrize("library", ["torch-cuda", "cupy"])
def test_an_update_waits_for_the_stream_that_fills_its_frame(library):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    clip, stream = to_library(CLIP, "torch-cuda"), torch.cuda.Stream()
    buffer = torch.zeros_like(clip[0])
    view = buffer if library == "torch-cuda" else cupy.from_dlpack(buffer)

    def frames():
        for frame in clip:
            torch.cuda._sleep(20_000_000)
            buffer.copy_(frame)
            yield view

    torch.cuda.synchronize()
    with torch.cuda.stream(stream), cupy.cuda.ExternalStream(stream.cuda_stream):
        late = follow(frames())
    np.testing.assert_array_equal(late, follow(clip))


@needs_gpu
def test_a_frame_on_the_gpu_is_never_copied(tmp_path):
    torch = pytest.importorskip("torch")
    clip = to_library(CLIP, "torch-cuda")
    tracker = lockon.Tracker()
    tracker.add(clip[0], BOX)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        assert_on_target([BOX, *(tracker.update(frame).boxes[0] for frame in clip[1:])])
    profile.export_chrome_trace(str(tmp_path / "trace.json"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert sum(event.get("cat") == "kernel" for event in events) >= COUNT - 1
    assert [event for event in events if event.get("cat") == "gpu_memcpy"] == []
