"""What is particular to NumPy, PyTorch, CuPy and PIL. None of the last three is ever imported."""

import functools
import operator
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lockon._core import Error

# A NumPy or DLPack array, a buffer or a PIL image. They share no base class.
Array: TypeAlias = Any

_CUDA_DEVICE_TYPES = (2, 13)  # DLPack's numbers for device memory and managed memory.


def _library(value: object, module: str, name: str) -> Any:
    """The module, if `value` is of its class `name`; otherwise None."""
    library = sys.modules.get(module)
    return library if library and isinstance(value, getattr(library, name)) else None


def is_pil(value: object) -> bool:
    return _library(value, "PIL.Image", "Image") is not None


def readable(value: Array, name: str) -> tuple[Array, bool]:
    """An array in place of a `value` that cannot be borrowed, and whether it is RGB."""
    rgb = is_pil(value)
    if rgb and value.mode not in ("L", "I", "F", "RGB", "RGBA", "RGBX"):
        value = value if value.mode.startswith("I;16") else value.convert("RGB")
    if _library(value, "torch", "Tensor"):
        return value.detach(), False
    if hasattr(value, "__array_interface__") or hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind not in "buif":
            raise TypeError(f"{name} has dtype {array.dtype}: expected integers or floats")
        return np.require(array, array.dtype.newbyteorder("="), ["C", "A"]), rgb
    hint = ", as cv2.imread and VideoCapture.read give when they fail" if value is None else ""
    found = "None" if value is None else f"a {type(value).__name__}"
    raise TypeError(f"{name} is {found}{hint}: expected a NumPy or DLPack array, or a PIL image")


def as_float32(frame: Array) -> Array:
    """A copy of `frame` in a type that the tracker reads, on the same device."""
    if "complex" in str(getattr(frame, "dtype", "")):
        raise TypeError(f"the frame has dtype {frame.dtype}: expected integers or floats")
    if _library(frame, "torch", "Tensor"):
        return frame.detach().float()
    if hasattr(frame, "astype"):
        return frame.astype(np.float32)
    if _is_on_gpu(frame):
        raise TypeError("the frame must have dtype uint8, uint16 or float32")
    return to_host(frame, np.float32)


def _is_on_gpu(value: Array) -> bool:
    return hasattr(value, "__dlpack__") and value.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES


def to_host(value: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """A NumPy array of `value`, which may be a list or a tensor on any device."""
    if _library(value, "torch", "Tensor"):
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value  # NumPy has no bfloat16.
    elif _library(value, "cupy", "ndarray"):
        value = value.get()
    elif hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        value = np.from_dlpack(value)
    return np.asarray(value, dtype)


def stream_handle(stream: Any) -> int:
    """The cudaStream_t of lockon's, PyTorch's or CuPy's stream, or of an integer."""
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    try:
        handle = operator.index(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))
    except TypeError:
        raise TypeError(
            f"stream is a {type(stream).__name__}: expected a stream of lockon, PyTorch or CuPy, "
            "or an integer handle"
        ) from None
    if handle < 0:
        raise Error(f"stream is {handle}: expected a handle, which is not negative")
    return handle


def current_stream(array: Array) -> int:
    """The stream that the library of `array` is working on, or else CUDA's default stream."""
    if torch := _library(array, "torch", "Tensor"):
        return int(torch.cuda.current_stream(array.device).cuda_stream)
    if cupy := _library(array, "cupy", "ndarray"):
        return int(cupy.cuda.get_current_stream(array.device.id).ptr)
    return 0


def outlive(arrays: list[Array], stream: int) -> bool:
    """Keeps the memory of `arrays` from reuse until the work now in `stream` ends, if it can."""
    for array in arrays:
        if torch := _library(array, "torch", "Tensor"):
            if stream != current_stream(array):
                # PyTorch uses a recorded stream when the tensor is freed, and by then `stream` may
                # have been destroyed. One of its own stands in for it.
                cuda, device = torch.cuda, array.device
                user = (
                    cuda.ExternalStream(stream, device) if stream else cuda.default_stream(device)
                )
                _stand_in(cuda, device).wait_stream(user)
                array.record_stream(_stand_in(cuda, device))
        elif cupy := _library(array, "cupy", "ndarray"):
            if stream != current_stream(array):
                with array.device:
                    done = cupy.cuda.Event(disable_timing=True)
                    cupy.cuda.runtime.eventRecord(done.ptr, stream)
                    cupy.cuda.get_current_stream().wait_event(done)
        else:
            return False
    return True


@functools.cache
def _stand_in(cuda: Any, device: Any) -> Any:
    return cuda.Stream(device)


def empty(like: Array, shape: tuple[int, ...], dtype: str, on_gpu: bool) -> Array | None:
    """A new array of the library and device of `like`; None for an unknown library on a GPU."""
    if type(like) is not np.ndarray:
        if torch := _library(like, "torch", "Tensor"):
            return torch.empty(shape, dtype=getattr(torch, dtype), device=like.device)
        if cupy := _library(like, "cupy", "ndarray"):
            with like.device:
                return cupy.empty(shape, dtype)
    return None if on_gpu else np.empty(shape, dtype)


def adopt(like: Array, result: Array) -> Array:
    """The DLPack array `result` in the library of `like`, with no copy."""
    if library := _library(like, "torch", "Tensor") or _library(like, "cupy", "ndarray"):
        return library.from_dlpack(result)
    return result if _is_on_gpu(result) else np.asarray(result)
