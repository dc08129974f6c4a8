"""Builds lockon into other projects and environments, outside the source tree."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from support import FRAMES, LOCKON, ROOT, encode, needs_ffmpeg, truth, y4m_bytes

compiles_lockon = pytest.mark.skipif(
    not os.getenv("CMAKE_CXX_COMPILER_LAUNCHER"), reason="needs ccache, as it builds lockon again"
)
HAS_OPENCV = Path("/usr/include/opencv4/opencv2/video.hpp").exists()
OPENCV = [f"-DOpenCV_DIR={ROOT}/cmake/tests"] if HAS_OPENCV else []
STEPS = [(100 + 3 * step, 80 + step) for step in range(1, 11)]


def run(*words, **options):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


def build(source, folder, *flags):
    shutil.copytree(ROOT / source, folder / "source")
    (folder / "clip.y4m").write_bytes(y4m_bytes())
    run("cmake", "-S", folder / "source", "-B", folder, "-G", "Ninja", *flags)
    run("cmake", "--build", folder)
    return folder


def assert_prints(folder, program, positions):
    printed = np.loadtxt(run(folder / program, cwd=folder).splitlines())
    np.testing.assert_allclose(printed, positions, atol=3)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", LOCKON.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def consumer(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("consumer")
    return build("examples/consumer", folder, f"-DCMAKE_PREFIX_PATH={prefix}", *OPENCV)


def test_find_package(prefix, consumer):
    assert_prints(consumer, "frames", STEPS)
    assert_prints(consumer, "video", truth()[:, :2])
    assert "lockon" in run(prefix / "bin/lockon", "info")


def test_a_consumer_needs_nothing_of_cuda_ffmpeg_or_the_source(prefix, consumer):
    commands = (consumer / "build.ninja").read_text().replace(str(prefix), "")
    assert not re.search(rf"/cuda[-/]|libav|{re.escape(str(ROOT))}/(src|include)", commands)
    for header in (prefix / "include/lockon").iterdir():
        assert not re.search(r"#include [<\"](cuda|libav|SDL)", header.read_text())


def test_the_manual_shows_the_programs_that_are_built():
    shown = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.DOTALL)
    assert set(shown) == {file.read_text() for file in ROOT.glob("examples/consumer/*.cpp")}


def test_every_header_is_cxx20(prefix, tmp_path):
    headers = sorted(set(os.listdir(prefix / "include/lockon")) - {"opencv.h"})  # noqa: PTH208
    (tmp_path / "all.cpp").write_text("".join(f"#include <lockon/{name}>\n" for name in headers))
    flags = ["-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror"]
    run(os.getenv("CXX", "g++"), *flags, f"-I{prefix}/include", tmp_path / "all.cpp")


def test_opencv(prefix, consumer, tmp_path):
    if not (consumer / "with_opencv").exists():
        pytest.skip("needs OpenCV's headers")
    assert_prints(consumer, "with_opencv", STEPS)
    run(build("cmake/tests", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", *OPENCV) / "opencv_test")


@compiles_lockon
def test_fetch_content_without_cuda_or_ffmpeg(tmp_path):
    flags = [
        "-DLOCKON_CUDA=OFF",
        "-DLOCKON_FFMPEG=OFF",
        "-DCMAKE_UNITY_BUILD=ON",
        "-DCMAKE_BUILD_TYPE=Release",
        "-DCMAKE_DISABLE_FIND_PACKAGE_OpenCV=ON",
    ]
    build("examples/consumer", tmp_path, f"-DLOCKON_SOURCE={ROOT}", *flags)
    assert_prints(tmp_path, "frames", STEPS)
    assert_prints(tmp_path, "video", truth()[:, :2])


def build_package(kind, folder):
    pytest.importorskip("scikit_build_core")
    code = f"from scikit_build_core import build; build.build_{kind}({str(folder)!r})"
    environment = {**os.environ, "CMAKE_ARGS": os.getenv("LOCKON_CMAKE_FLAGS", "")}
    run(sys.executable, "-c", code, cwd=ROOT, env=environment)
    return next(folder.glob("lockon-*"))


def test_the_sdist_has_the_sources_and_no_build(tmp_path):
    with tarfile.open(build_package("sdist", tmp_path)) as archive:
        names = {Path(*Path(name).parts[1:]) for name in archive.getnames()}
    for pattern in ("CMakeLists.txt", "cmake/*.*", "src/*/*.*", "include/*/*", "python/src/*"):
        assert {path.relative_to(ROOT) for path in ROOT.glob(pattern)} <= names
    assert not [name for name in names if name.parts[0].startswith("build")]


@compiles_lockon
@needs_ffmpeg
def test_a_wheel_works_in_a_clean_environment(tmp_path):
    wheel, tools = build_package("wheel", tmp_path), tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", "--without-pip", tools.parent)
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pip = [sys.executable, "-m", "pip", "--python", tools / "python"]
    run(*pip, "install", "--no-compile", wheel, env=clean)
    encode(tmp_path / "clip.mp4")
    code = "import lockon; print(len(list(lockon.track('clip.mp4', [(30, 40, 40, 32)]))))"
    assert int(run(tools / "python", "-c", code, cwd=tmp_path, env=clean)) == FRAMES
    rows = run(tools / "lockon", "track", "clip.mp4", "--box", "30,40,40,32", cwd=tmp_path)
    assert len(rows.splitlines()) == FRAMES + 1
    assert list(tools.parent.glob("lib/*/site-packages/lockon/py.typed"))
