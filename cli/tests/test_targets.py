"""How targets, frames and devices are chosen."""

import json
import os
import re

import numpy as np
import pytest
from real_data import SHARED, needs_data
from support import (
    BOX,
    FRAMES,
    HAS_FFMPEG,
    assert_follows,
    boxes,
    frames_of,
    iou,
    needs_ffmpeg,
    parse,
    refusal,
    run,
    track,
    truth,
)


@pytest.mark.parametrize("preset", ["robust", "classic", "fast"])
def test_follows_a_box(clip, preset):
    rows = track(clip, "--preset", preset)
    assert_follows(rows)
    assert ",".join(rows[0]) == "frame,time,id,x,y,w,h,angle,score,state"
    assert ",".join(rows[0].values()) == f"0,0,0,{BOX},0,1,tracking"
    assert rows[10]["time"] == "0.4"


def test_threads_do_not_change_the_result(clip):
    assert track(clip, "--threads", 1) == track(clip, "--threads", 3) == track(clip)


def test_formats_agree(clip, tmp_path):
    expected = boxes(track(clip))
    run("track", clip, "--box", BOX, "-o", tmp_path / "out.jsonl")
    objects = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert (boxes(objects) == expected).all()
    assert objects[0]["corners"] == [[30, 40], [70, 40], [70, 72], [30, 72]]
    vot, mot = (
        np.loadtxt(
            run("track", clip, "--box", BOX, "--format", name).stdout.splitlines(), delimiter=","
        )
        for name in ("vot", "mot")
    )
    assert (vot == expected).all()
    assert (mot[:, 2:6] == expected).all()
    assert mot[0, :2].tolist() == [1, 1]


def test_a_file_of_boxes_starts_and_corrects_targets(clip, tmp_path):
    (tmp_path / "boxes.csv").write_text("9,0,120,10,30,30\n5,0,45,45,40,32\n99,7,1,1,9,9\n")
    result = run("track", clip, "--boxes", tmp_path / "boxes.csv", "--box", "-5,90,30,30")
    rows = parse(result.stdout)
    from_file = [row for row in rows if row["id"] == "0"]
    assert frames_of(from_file) == list(range(5, FRAMES))
    assert boxes(from_file)[[0, 4]].tolist() == [[45, 45, 40, 32], [120, 10, 30, 30]]
    assert frames_of(row for row in rows if row["id"] == "1") == list(range(FRAMES))
    assert "id 7" in result.stderr


def test_reads_its_own_csv(clip, tmp_path):
    run("track", clip, "--box", BOX, "-o", tmp_path / "own.csv")
    again = track(clip, "--boxes", tmp_path / "own.csv", box=None)
    assert np.allclose(boxes(again), boxes(track(clip)), atol=0.002)


def test_falls_back_on_ground_truth(clip, tmp_path):
    assert "--box" in refusal("track", clip)
    np.savetxt(tmp_path / "groundtruth_rect.txt", truth(), delimiter="\t")
    result = run("track", clip)
    assert "groundtruth_rect.txt" in result.stderr
    assert parse(result.stdout) == track(clip)
    assert (boxes(track(clip, "--start", 7, box=None))[0] == truth()[7]).all()
    backward = track(clip, "--reverse", box=None)
    assert frames_of(backward) == list(range(FRAMES))[::-1]
    assert_follows(backward)
    np.savetxt(tmp_path / "groundtruth_2.txt", truth())
    assert "both" in refusal("track", clip)


def test_start_and_end_are_included(clip):
    assert frames_of(track(clip, "--start", "010", "--end", 12)) == [10, 11, 12]
    assert frames_of(track(clip, "--start", 10, "--end", 12, "--reverse")) == [12, 11, 10]


@pytest.mark.parametrize(
    "box", ["40,50,2,2", "-50,60,300,3", "0,0,192,128", "30.25,40.5,39.75,32.125", "180,-9,30,30"]
)
def test_unusual_boxes_are_tracked(clip, box):
    found = boxes(track(clip, box=box))
    assert found[0].tolist() == [float(value) for value in box.split(",")]
    assert len(found) == FRAMES
    assert np.isfinite(found).all()
    assert (found[:, 2:] > 0).all()


@pytest.mark.parametrize("box", ["10,10,0,5", "nan,10,5,5", "500,10,5,5"])
def test_a_bad_box_is_named_and_costs_no_earlier_result(clip, tmp_path, box):
    output = tmp_path / "out.csv"
    output.write_text("earlier")
    message = refusal("track", clip, "--box", box, "-o", output, "--video-out", tmp_path / "v.y4m")
    assert box in message
    assert "192 x 128" in message
    assert output.read_text() == "earlier"
    assert not (tmp_path / "v.y4m").exists()


def test_a_bad_keyframe_names_its_line_and_keeps_the_rows(clip, tmp_path):
    (tmp_path / "b.csv").write_text(f"0,0,{BOX}\n6,0,900,0,5,5\n")
    result = run("track", clip, "--boxes", tmp_path / "b.csv", status=1)
    assert "b.csv, line 2" in result.stderr
    assert_follows(parse(result.stdout), 6)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--preset", "best"], 1, "best"),
        (["--device", "tpu"], 1, "tpu"),
        (["--device", "cuda:99"], 1, "cuda:99"),
        (["--format", "xml"], 1, "xml"),
        (["--format", "vot", "--box", BOX], 1, "one target"),
        (["--start", "30"], 1, "is 29"),
        (["--start", "5", "--end", "4"], 1, "end is frame 4"),
        (["--fps", "0"], 1, "frame rate"),
        (["--box", "1,2,3"], 1, "1,2,3"),
        (["--boxes", "absent.csv"], 1, "absent.csv"),
        (["--start", "-1"], 2, "--start"),
        (["--threads", "9999"], 2, "--threads"),
        (["--colour"], 2, "--colour"),
    ],
)
def test_bad_arguments_are_named(clip, words, status, message):
    result = run("track", clip, "--box", BOX, *words, status=status)
    assert message in result.stderr
    assert result.stdout == ""


def test_without_a_gpu_auto_uses_the_cpu_and_cuda_says_why_not(clip):
    hidden = {"env": os.environ | {"CUDA_VISIBLE_DEVICES": ""}}
    assert track(clip, "--device", "auto", **hidden) == track(clip, "--device", "cpu")
    why = re.search(r"^gpu +none: (.+)", run("info", **hidden).stdout, re.MULTILINE)[1]
    assert why in refusal("track", clip, "--box", BOX, "--device", "cuda", **hidden)


def test_cuda_agrees_with_the_cpu(clip):
    if "gpu     none" in run("info").stdout:
        pytest.skip("needs a GPU")
    gpu, cpu = (boxes(track(clip, "--device", device)) for device in ("cuda", "cpu"))
    assert iou(gpu, cpu).mean() > 0.9


@pytest.mark.skipif(HAS_FFMPEG, reason="needs a lockon built without FFmpeg")
def test_says_what_works_without_ffmpeg(clip, tmp_path):
    (tmp_path / "a.mp4").touch()
    assert "FFmpeg" in refusal("track", tmp_path / "a.mp4", "--box", BOX)
    assert ".y4m" in refusal("track", clip, "--box", BOX, "--video-out", tmp_path / "b.mp4")


@needs_data
@needs_ffmpeg
def test_follows_a_real_car():
    folder = SHARED / "sequences" / "Car4"
    found = boxes(track(folder / "video.mp4", "--end", 149, box="70,51,107,87"))
    assert iou(found, np.loadtxt(folder / "groundtruth.txt", delimiter=",")[:150]).mean() > 0.6
