"""Tracking with detections, and its measures against TrackEval's."""

import json

import numpy as np
import pytest
from real_data import SHARED, needs_data
from support import (
    BOX,
    FRAMES,
    assert_follows,
    needs_ffmpeg,
    refusal,
    run,
    track,
    truth,
    write_images,
)


def write_detections(path, frames=range(FRAMES), tail="0.9,-1,-1,-1"):
    rows = (f"{i + 1},-1,{','.join(map(str, truth()[i]))},{tail}\n" for i in frames)
    path.write_text("".join(rows))
    return path


def detect(clip, path, *words, box=None):
    return track(clip, "--detections", path, *words, box=box)


def test_detections_start_a_target_and_add_two_columns(clip, tmp_path):
    rows = detect(clip, write_detections(tmp_path / "det.txt", tail="0.9,4,-1,-1"))
    assert_follows(rows)
    assert list(rows[0])[-3:] == ["state", "class", "detection"]
    assert {(row["id"], row["class"], row["detection"]) for row in rows} == {("0", "4", "0")}
    lines = run("track", clip, "--detections", tmp_path / "det.txt", "--format", "jsonl").stdout
    assert json.loads(lines.splitlines()[3])["class"] == 4


def test_every_fifth_frame_is_the_same_by_option_or_by_file(clip, tmp_path):
    rows = detect(clip, write_detections(tmp_path / "all.txt"), "--detect-every", 5)
    assert_follows(rows)
    assert [row["detection"] for row in rows] == ["0", "-1", "-1", "-1", "-1"] * 6
    assert detect(clip, write_detections(tmp_path / "some.txt", range(0, FRAMES, 5))) == rows


def test_no_row_depends_on_a_later_frame(clip, tmp_path):
    path = write_detections(tmp_path / "det.txt")
    assert detect(clip, path, "--end", 11) == detect(clip, path)[:12]


def test_a_named_target_keeps_its_id_and_gets_no_twin(clip, tmp_path):
    (tmp_path / "boxes.csv").write_text(f"0,3,{BOX}\n")
    rows = detect(clip, write_detections(tmp_path / "det.txt"), "--boxes", tmp_path / "boxes.csv")
    assert_follows(rows)
    assert {row["id"] for row in rows} == {"3"}
    assert rows[-1]["detection"] == "0"


def test_scores_below_the_start_score_start_nothing(clip, tmp_path):
    path = write_detections(tmp_path / "det.txt", tail="0.3")
    assert detect(clip, path) == []
    assert_follows(detect(clip, path, "--set", "start_score=0.2"))


def test_a_header_may_name_the_columns(clip, tmp_path):
    rows = "".join(
        f"0.9;{x};{y};{x + w};{y + h};{i + 1}\r\n" for i, (x, y, w, h) in enumerate(truth())
    )
    (tmp_path / "a.csv").write_text("\ufeffConfidence;xmin;ymin;xmax;ymax;Frame\r\n" + rows)
    assert detect(clip, tmp_path / "a.csv") == detect(clip, write_detections(tmp_path / "b.txt"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0,-1,1,1,9,9,1", "from 1"),
        ("2,-1,1,1,9", "5 values"),
        ("2,-1,1,1,-9,9,1", "negative"),
        ("2,-1,1,1,9,9,nan", "finite"),
        ("2,-1,1,1,9,9,1,car", "car"),
        ("#REF!,-1,1,1,9,9,1", "#REF!"),
    ],
)
def test_a_bad_row_names_its_line(clip, tmp_path, row, message):
    (tmp_path / "det.txt").write_text(f"1,-1,1,1,9,9,1\n{row}\n")
    error = refusal("track", clip, "--detections", tmp_path / "det.txt")
    assert "det.txt, line 2" in error
    assert message in error


def test_bad_options_are_named(clip, tmp_path):
    path = write_detections(tmp_path / "det.txt")
    assert "also an input" in refusal("track", clip, "--detections", path, "-o", path)
    assert "1 or more" in refusal("track", clip, "--detections", path, "--detect-every", 0)
    assert "--detections" in refusal("track", clip, "--box", BOX, "--detect-every", 5)
    assert "luck" in refusal("track", clip, "--box", BOX, "--set", "luck=1")
    assert "seconds" in refusal("track", clip, "--box", BOX, "--give-up", -1)


def trackeval_scores(scratch, benchmark, sequences):
    """For each name's (gt.txt, rows in the mot format, frames), and for all of them."""
    trackeval = pytest.importorskip("trackeval")
    for name, (gt, rows, _) in sequences.items():
        for path, text in ((f"gt/{name}/gt/gt.txt", gt.read_text()), (f"a/data/{name}.txt", rows)):
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / path).write_text(text)
    data = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(scratch / "gt"),
            "TRACKERS_FOLDER": str(scratch),
            "TRACKERS_TO_EVAL": ["a"],
            "BENCHMARK": benchmark,
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {name: frames for name, (_, _, frames) in sequences.items()},
        }
    )
    metrics = trackeval.metrics
    scores = [{} for _ in range(len(sequences) + 1)]
    for key, metric in (
        ("HOTA", metrics.HOTA()),
        ("MOTA", metrics.CLEAR()),
        ("IDF1", metrics.Identity()),
    ):
        each = {
            name: metric.eval_sequence(
                data.get_preprocessed_seq_data(data.get_raw_seq_data("a", name), "pedestrian")
            )
            for name in sequences
        }
        for score, result in zip(
            scores, [*each.values(), metric.combine_sequences(each)], strict=True
        ):
            score[key.lower()] = float(np.mean(result[key]))
    return scores


def assert_scores_are_trackevals(scratch, benchmark, folder, sequences, *words):
    report = json.loads(run("eval", folder, "--json", *words).stdout)
    expected = trackeval_scores(scratch, benchmark, sequences)
    for ours, theirs in zip([*report["sequences"], report], expected, strict=True):
        assert {key: ours[key] for key in theirs} == pytest.approx(theirs, abs=1e-4)
        assert "auc" not in ours


@pytest.mark.parametrize("benchmark", ["MOT15", "MOT17", "MOT20"])
def test_measures_are_those_of_trackeval(tmp_path, benchmark):
    random = np.random.default_rng(3)
    sequences = {}
    for name in (f"{benchmark}-01", f"{benchmark}-02"):
        folder = tmp_path / "data" / name
        write_images(folder / "img1")
        (folder / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
        starts, speeds = random.uniform(10, 90, (9, 2)), random.uniform(-1, 2, (9, 2))
        gt, det = [], []
        for frame, who in np.argwhere(random.random((FRAMES, 9)) < 0.95):
            box = np.array([*(starts[who] + frame * speeds[who]), 20, 30]).round(2)
            kind = [6, 7, 9][who] if who < 3 else 1
            tail = [-1, -1, -1] if benchmark == "MOT15" else [kind, 1]
            if frame != 12:
                gt.append(
                    [frame + 1, who + 1 + 20 * (who == 5 and frame > 15), *box, kind == 1, *tail]
                )
            if random.random() < 0.8:
                det.append([frame + 1, -1, *(box + random.normal(0, 2, 4)), 0.9])
        for kind, rows in (("gt", gt), ("det", det)):
            (folder / kind).mkdir()
            np.savetxt(folder / kind / f"{kind}.txt", rows, "%g", ",")
        words = ["--preset", "fast", "--detect-every", 2]
        detections = ["--detections", folder / "det" / "det.txt"]
        rows = run("track", folder, *detections, "--fps", 10, "--format", "mot", *words).stdout
        sequences[name] = (folder / "gt" / "gt.txt", rows, FRAMES)
    assert "HOTA" in run("eval", folder, *words).stdout
    assert_scores_are_trackevals(tmp_path, benchmark, tmp_path / "data", sequences, *words)


def test_classes_count_in_truth_without_its_last_column(clip, tmp_path):
    (tmp_path / "det.txt").write_text(f"1,-1,{BOX},1\n")
    missed = []
    for visibility in (",1", ""):
        rows = [f"1,1,{BOX},1,1{visibility}", f"1,2,120,9,20,20,1,7{visibility}"]
        (tmp_path / "gt.txt").write_text("\n".join(rows))
        missed.append(json.loads(run("eval", tmp_path, "--json").stdout)["missed"])
    assert missed == [0, 0]


@needs_data
@needs_ffmpeg
def test_measures_of_a_real_crowd_are_those_of_trackeval(tmp_path):
    folder = SHARED / "crowds" / "TUD-Campus"
    rows = run("track", folder / "video.mp4", "--detections", folder / "det.txt", "--format", "mot")
    sequences = {folder.name: (folder / "gt.txt", rows.stdout, 71)}
    assert_scores_are_trackevals(tmp_path, "MOT15", folder, sequences)
