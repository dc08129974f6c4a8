import zlib

import cv2
import pytest
from harness import Harness
from lockon import _core

TARGETS = _core.operators.instruction_sets()
NO_GPU = _core.why_unavailable("cuda")
CUDA = pytest.param("cuda", marks=pytest.mark.skipif(bool(NO_GPU), reason="needs a GPU"))


@pytest.fixture(params=[*TARGETS, CUDA])
def on(request):
    """Runs operators on one target. The scalar one follows a GPU's schedule."""
    if request.param != "cuda":
        _core.operators.use_instruction_set(request.param)
    yield Harness(request.param == "cuda", zlib.crc32(request.node.name.encode()))
    _core.operators.use_instruction_set(TARGETS[-1])


@pytest.fixture
def without_ipp():
    """IPP's Canny, corners and full range of hue differ from OpenCV's own."""
    before = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    yield
    cv2.ipp.setUseIPP(before)
