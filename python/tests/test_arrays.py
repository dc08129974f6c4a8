import gc

import lockon
import numpy as np
import pytest
from libraries import LIBRARIES, Foreign, needs_gpu, to_library, to_numpy
from PIL import Image


def noise(shape=(5, 7, 3), dtype=np.uint8):
    return np.random.default_rng(0).integers(0, 100, shape).astype(dtype)


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (5, 7, 1), (5, 7, 3), (2, 5, 7, 4)])
def test_results_belong_to_the_library_of_the_input(library, shape):
    for dtype in ("uint8", "int8", "uint16", "int16", "int32", "float32", "float64"):
        expected = noise(shape, dtype)
        image = to_library(expected, library)
        result = lockon.copy(image)
        assert type(result) is (np.ndarray if library == "dlpack" else type(image))
        assert result.__dlpack_device__() == image.__dlpack_device__()
        del image
        gc.collect()
        np.testing.assert_array_equal(to_numpy(result), expected, strict=True)


def test_any_strides_byte_order_and_alignment():
    image = noise((6, 8, 3), np.uint16)
    packed = np.zeros(image.shape, [("pad", "u1"), ("value", "u2")])
    packed["value"] = image
    for view in (
        image[::-1, ::2, ::-1],
        image.transpose(1, 0, 2),
        np.asfortranarray(image),
        np.broadcast_to(image[:1], image.shape),
        image.astype(">u2"),
        packed["value"],
        np.frombuffer(b"x" + image.tobytes(), np.uint16, offset=1).reshape(image.shape),
    ):
        np.testing.assert_array_equal(lockon.copy(view), view)


def test_pil_images_and_buffers():
    np.testing.assert_array_equal(lockon.copy(Image.fromarray(noise())), noise())
    np.testing.assert_array_equal(lockon.copy(memoryview(noise())), noise())


@pytest.mark.parametrize("library", LIBRARIES)
def test_out_is_filled_and_returned(library):
    out = to_library(np.zeros((5, 7, 3), np.uint8), library)
    assert lockon.copy(to_library(noise(), library), out=out) is out
    np.testing.assert_array_equal(to_numpy(out), noise())


def test_wrong_arguments_say_what_was_expected():
    frozen = noise()
    frozen.flags.writeable = False
    for arguments, error, message in [
        ({"image": None}, TypeError, "image is None.*expected a NumPy"),
        ({"image": "a.png"}, TypeError, "image is a str"),
        ({"image": noise(dtype=np.int64)}, TypeError, "dtype int64: expected uint8"),
        ({"image": noise(dtype=object)}, TypeError, "dtype object"),
        ({"image": noise((5,))}, lockon.Error, r"shape \(5,\): expected height x width"),
        ({"out": noise((5, 7))}, lockon.Error, r"out has shape \(5, 7\): expected \(5, 7, 3\)"),
        ({"out": noise(dtype=np.float32)}, TypeError, "out must have dtype uint8"),
        ({"out": frozen}, TypeError, "cannot be written"),
        ({"out": Foreign(frozen)}, TypeError, "cannot be written"),
        ({"stream": "main"}, TypeError, "expected a stream"),
    ]:
        with pytest.raises(error, match=message):
            lockon.copy(**{"image": noise(), **arguments})


def test_a_tensor_that_requires_gradients():
    tensor = to_library(noise(dtype=np.float32), "torch").requires_grad_()
    np.testing.assert_array_equal(lockon.copy(tensor).numpy(), noise())


@needs_gpu
@pytest.mark.parametrize("given", ["none", "lockon", "torch", "cupy", "handle"])
@pytest.mark.parametrize("library", ["torch", "cupy", "dlpack"])
def test_work_waits_for_the_stream_that_fills_its_input(library, given):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    filler, other = torch.cuda.Stream(), torch.cuda.Stream()
    stream = {
        "none": None,
        "lockon": lockon.Stream(),
        "torch": other,
        "cupy": cupy.cuda.Stream(non_blocking=True),
        "handle": other.cuda_stream,
    }[given]
    tensor = torch.zeros((512, 512), dtype=torch.uint8, device="cuda")
    image = {"torch": tensor, "cupy": cupy.from_dlpack(tensor), "dlpack": Foreign(tensor)}[library]
    torch.cuda.synchronize()
    with torch.cuda.stream(filler), cupy.cuda.ExternalStream(filler.cuda_stream):
        torch.cuda._sleep(50_000_000)
        tensor.fill_(7)
        result = lockon.copy(image, stream=stream)
    torch.cuda.synchronize()
    assert (torch.from_dlpack(result) == 7).all()


@needs_gpu
@pytest.mark.parametrize("library", ["torch-cuda", "cupy"])
def test_an_input_that_is_freed_early_is_not_reused(library):
    torch = pytest.importorskip("torch")
    stream, expected = lockon.Stream(), noise((512, 512))
    image = to_library(expected, library)
    source, result = lockon.copy(image), lockon.copy(image, stream=stream)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.ExternalStream(stream.handle)):
        torch.cuda._sleep(200_000_000)
    lockon.copy(source, out=result, stream=stream)
    del source, stream
    successor = lockon.copy(image)
    successor[...] = 0
    torch.cuda.synchronize()
    np.testing.assert_array_equal(to_numpy(result), expected)


@needs_gpu
def test_arrays_on_two_devices_are_refused():
    with pytest.raises(lockon.Error, match="out is on cpu: expected it on cuda"):
        lockon.copy(to_library(noise(), "torch-cuda"), out=noise())
