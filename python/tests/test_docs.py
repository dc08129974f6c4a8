import lockon
import numpy as np
import pytest
from libraries import to_library
from manual import examples, run_example
from support import ROOT, pictures


@pytest.mark.filterwarnings("error::UserWarning:__main__")  # As a batch gives when a video fails.
@pytest.mark.parametrize("code", examples())
def test_example_runs(code, tmp_path):
    variables = run_example(code, tmp_path)
    if "north" in variables:  # The examples with many cameras, at the end of their videos.
        assert variables["north"] == variables["south"]
        assert variables["north"].boxes[0] == pytest.approx((126, 102, 80, 64), abs=6)


@pytest.mark.parametrize("code", examples(pages=sorted(ROOT.glob("docs/operators/*.md"))))
def test_an_operators_lines_run_on_what_they_name(code, tmp_path, monkeypatch):
    def floats(*shape):
        return np.random.default_rng(0).random(shape, np.float32)

    image, rows, plane = pictures()[0], floats(9, 64), floats(16, 16)
    names = {"lockon": lockon, "numpy": np, "tracker": lockon.Tracker(), "width": 16, "height": 16}
    names |= dict.fromkeys(["image", "frame", "background"], image)
    names |= dict.fromkeys(["query", "train", "first", "second", "others"], rows)
    names |= dict.fromkeys(["map_x", "map_y", "scores", "window"], plane)
    names |= dict.fromkeys(["labels", "x", "z"], lockon.dft(plane))
    names |= {"features": floats(3, 16, 16), "decoded": np.zeros(16 * 24, np.uint8)}
    if "torch.cuda" in code:
        if lockon._core.why_unavailable("cuda"):
            pytest.skip("needs a GPU")
        names |= {name: to_library(image, "torch-cuda") for name in ("frame", "next_frame")}
        names["torch"] = pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    np.savetxt("people.txt", floats(3781) - 0.5)
    exec(code, names)
