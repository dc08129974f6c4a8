"""The Python examples of the manual, and the files that they name."""

import contextlib
import re
import shutil

import cv2
import pytest
from lockon import _core
from support import ROOT, pictures

# That page shows code to add to lockon, not code that uses it.
PAGES = sorted(
    {*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")} - {ROOT / "docs/adding-an-operator.md"}
)
TOOLKITS = ("ray", "got10k")  # Their examples need more set-up, and run in integrations/.


def imports(code):
    return re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE)


def examples(toolkit=None, pages=PAGES):
    found = []
    for page in pages:
        text = page.read_text()
        for match in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            if next((name for name in imports(match[1]) if name in TOOLKITS), None) == toolkit:
                line = text.count("\n", 0, match.start()) + 1
                found.append(pytest.param(match[1], id=f"{page.name}:{line}"))
    assert found
    return found


def write_files(folder):
    """clip.mp4 has a target at 60,80,80,64. The other videos are copies of it."""
    writer = cv2.VideoWriter(folder / "clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 25, (384, 256))
    for picture in pictures()[:12]:
        writer.write(cv2.resize(picture, (384, 256)))
    writer.release()
    (folder / "archive").mkdir()
    for name in ("north.mp4", "south.mp4", "archive/north.mp4", "archive/south.mp4"):
        shutil.copy(folder / "clip.mp4", folder / name)
    (folder / "south-det.txt").write_text("1,-1,60,80,80,64,0.9\n2,-1,66,82,80,64,0.9\n")


def run_example(code, folder):
    """Runs `code` in `folder`, and returns its variables."""
    if "PyNvVideoCodec" in code and _core.why_unavailable("cuda"):
        pytest.skip("needs a GPU")
    if re.search(r"lockon\.(track|batch|Video)", code) and _core.why_no_ffmpeg():
        pytest.skip("needs a lockon built with FFmpeg")
    for module in imports(code):
        pytest.importorskip(module)
    write_files(folder)
    variables = {"__name__": "__main__"}
    with contextlib.chdir(folder):
        exec(code, variables)
    return variables
