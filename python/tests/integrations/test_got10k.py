import numpy as np
import pytest
from support import FRAMES, HEIGHT, WIDTH, truth, write_images

experiments = pytest.importorskip("got10k.experiments")


def test_an_experiment_runs_and_is_scored(tmp_path):
    from lockon.got10k import Tracker

    for name in ("one", "two"):
        folder = write_images(tmp_path / "val" / name, "{:08}.jpg")
        np.savetxt(folder / "groundtruth.txt", truth(), delimiter=",")
        (folder / "meta_info.ini").write_text(f"[METAINFO]\nresolution: ({WIDTH}, {HEIGHT})\n")
        for label, value in (("cover", 8), ("absence", 0), ("cut_by_image", 0)):
            (folder / f"{label}.label").write_text(f"{value}\n" * FRAMES)
    (tmp_path / "val/list.txt").write_text("one\ntwo\n")

    experiment = experiments.ExperimentGOT10k(tmp_path, "val", tmp_path / "out", tmp_path / "out")
    tracker = Tracker(threads=1)
    experiment.run(tracker)
    scores = experiment.report([tracker.name])["lockon-robust-threads=1"]
    assert scores["overall"]["ao"] > 0.7
    assert scores["seq_wise"]["one"]["ao"] == scores["seq_wise"]["two"]["ao"]
