import numpy as np
import pytest
from manual import examples, run_example
from offline import import_offline
from support import FRAMES, HEIGHT, WIDTH, truth, write_images

import_offline("got10k")


@pytest.mark.parametrize("code", examples("got10k"))
def test_the_experiment_of_the_manual_runs_and_is_scored(code, tmp_path):
    for name in ("one", "two"):
        folder = write_images(tmp_path / "GOT-10k/val" / name, "{:08}.jpg")
        np.savetxt(folder / "groundtruth.txt", truth(), delimiter=",")
        (folder / "meta_info.ini").write_text(f"[METAINFO]\nresolution: ({WIDTH}, {HEIGHT})\n")
        for label, value in (("cover", 8), ("absence", 0), ("cut_by_image", 0)):
            (folder / f"{label}.label").write_text(f"{value}\n" * FRAMES)
    (tmp_path / "GOT-10k/val/list.txt").write_text("one\ntwo\n")

    scores = run_example(code, tmp_path)["performance"]["lockon-robust"]
    assert scores["overall"]["ao"] > 0.7
    assert scores["seq_wise"]["one"]["ao"] == scores["seq_wise"]["two"]["ao"]
