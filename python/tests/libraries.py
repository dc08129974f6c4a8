"""The array libraries and devices that the tests run on, where they are installed."""

import numpy as np
import pytest
from lockon import _core

needs_gpu = pytest.mark.skipif(bool(_core.why_unavailable("cuda")), reason="needs a GPU")
GPU_LIBRARIES = [pytest.param(name, marks=needs_gpu) for name in ("torch-cuda", "cupy")]
LIBRARIES = ["numpy", "dlpack", "torch", *GPU_LIBRARIES]


class Foreign:
    """An array that offers DLPack and nothing else."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def to_library(array, library):
    if library == "numpy":
        return array
    if library == "dlpack":
        return Foreign(array)
    if library == "cupy":
        return pytest.importorskip("cupy").asarray(array)
    tensor = pytest.importorskip("torch").from_numpy(array.copy())
    return tensor.cuda() if library == "torch-cuda" else tensor


def to_numpy(array):
    if hasattr(array, "cpu"):
        return array.cpu().numpy()
    return array.get() if hasattr(array, "get") else np.from_dlpack(array)
