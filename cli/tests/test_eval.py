"""lockon eval, against the same measures in NumPy."""

import json
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from real_data import SHARED, needs_data
from support import (
    FRAMES,
    boxes,
    iou,
    refusal,
    run,
    track,
    truth,
    write_images,
    y4m_bytes,
)


def make_sequence(folder, rows):
    folder.mkdir(parents=True)
    (folder / "video.y4m").write_bytes(y4m_bytes())
    np.savetxt(folder / "groundtruth.txt", rows, delimiter=",")
    return folder


def evaluate(*words, **options):
    return json.loads(run("eval", *words, "--json", **options).stdout)


def reference(found, true):
    visible = ~np.isnan(true[:, 0])
    found, true = found[visible], true[visible]
    auc = (iou(found, true)[:, None] > np.linspace(0, 1, 21)).mean()
    offsets = (found[:, :2] + found[:, 2:] / 2) - (true[:, :2] + true[:, 2:] / 2)
    return pytest.approx([auc, (np.hypot(*offsets.T) <= 20).mean()], abs=0.002)


@pytest.mark.parametrize("direction", [[], ["--reverse"]])
def test_scores_are_those_of_the_tracked_rows(tmp_path, direction):
    wandering = truth()
    wandering[5:25, :2] += np.random.default_rng(2).integers(-25, 25, (20, 2))
    wandering[10:14] = np.nan
    folder = make_sequence(tmp_path / "a", wandering)
    make_sequence(tmp_path / "b", truth())
    report = evaluate(tmp_path, *direction)
    a, b = report["sequences"]
    found = boxes(track(folder / "video.y4m", *direction, box=None))[:: -1 if direction else 1]
    assert [a["auc"], a["precision"]] == reference(found, wandering)
    assert (a["name"], a["frames"], a["hidden"]["frames"]) == ("a", FRAMES, 4)
    assert report["auc"] == pytest.approx((a["auc"] + b["auc"]) / 2)
    assert report["ms"] > 0
    assert evaluate(folder, "--threads", 1, *direction)["auc"] == a["auc"]
    assert f"{report['auc']:.3f}" in run("eval", tmp_path, *direction).stdout.splitlines()[-1]


def test_names_stay_text(tmp_path):
    name = "<b>&'é\" ]]>"
    make_sequence(tmp_path / "data" / name, truth())
    make_sequence(tmp_path / "data" / os.fsdecode(b"latin \xe9\x01"), truth())
    report = evaluate(tmp_path / "data", "--plot", tmp_path / "plot.svg")
    assert report["sequences"][0]["name"] == name
    titles = ElementTree.parse(tmp_path / "plot.svg").findall(".//{*}title")
    assert titles[0].text == f"{name}: {report['sequences'][0]['auc']:.3f}"


def test_one_bad_sequence_costs_no_other(tmp_path):
    write_images(tmp_path / "good" / "img")
    np.savetxt(tmp_path / "good" / "groundtruth_rect.txt", truth())
    make_sequence(tmp_path / "short", truth(20))
    make_sequence(tmp_path / "long", truth(31))
    report = evaluate(tmp_path, status=1)
    assert [sequence["name"] for sequence in report["sequences"]] == ["good"]
    assert report["failures"] == [
        f"{name}: the ground truth has {rows} rows: expected one for each of the 30 frames"
        for name, rows in (("long", 31), ("short", 20))
    ]


def test_bad_arguments_are_named(tmp_path):
    assert "no sequences" in refusal("eval", tmp_path)
    assert "gone" in refusal("eval", tmp_path / "gone")
    assert ".svg" in refusal("eval", tmp_path, "--plot", tmp_path / "groundtruth.txt")


@needs_data
def test_a_real_sequence_in_the_layout_of_otb():
    folder = SHARED / "otb" / "Crossing"
    report = evaluate(SHARED / "otb")
    true = np.loadtxt(folder / "groundtruth_rect.txt")
    assert [report["auc"], report["precision"]] == reference(boxes(track(folder, box=None)), true)
