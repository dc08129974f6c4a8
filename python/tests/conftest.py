"""Tests the package in the build folder that LOCKON_BUILD names, by default `build`."""

import os
import sys
from pathlib import Path

import pytest

PACKAGES = Path(__file__).resolve().parents[2] / os.environ.get("LOCKON_BUILD", "build") / "python"
sys.path.insert(0, str(PACKAGES))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PACKAGES), os.getenv("PYTHONPATH")]))
pytest.register_assert_rewrite("batch_cases", "clips")


@pytest.fixture
def clip(tmp_path):
    from support import y4m_bytes

    path = tmp_path / "clip.y4m"
    path.write_bytes(y4m_bytes())
    return path
