"""What the modules of operators share."""

import functools
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from lockon import _core

# Each of its functions takes the stream, and then its arguments in the order of its binding.
native: Any = _core.operators

Border: TypeAlias = Literal["reflect101", "replicate", "constant"]
# A NumPy, PyTorch or CuPy type, or its name.
DType: TypeAlias = Any
# One number for all channels, or one for each.
Scalar: TypeAlias = float | Sequence[float]
# lockon's, PyTorch's or CuPy's stream, an integer handle, or None for the array's current stream.
AnyStream: TypeAlias = Any

_DEPTHS = ("uint8", "int8", "uint16", "int16", "int32", "float32", "float64")


@functools.cache
def depth_number(dtype: DType, name: str) -> int:
    """The place of `dtype` in the C++ enumeration `Depth`."""
    try:
        text = str(dtype)
        return _DEPTHS.index(text[6:] if text.startswith("torch.") else np.dtype(dtype).name)
    except (TypeError, ValueError):
        raise TypeError(f"{name} is {dtype!r}: expected one of {', '.join(_DEPTHS)}") from None


def two_outputs(out: tuple[Any, Any] | None) -> tuple[Any, Any]:
    if out is None:
        return None, None
    if not isinstance(out, tuple | list) or len(out) != 2:
        raise TypeError("out must be a pair of arrays")
    return out[0], out[1]


def set_threads(count: int) -> None:
    """Limits the CPU threads of each call of an operator. 0, the default, is one for each core."""
    native.set_threads(count)


def threads() -> int:
    """The most CPU threads that a call of an operator uses."""
    return int(native.threads())
