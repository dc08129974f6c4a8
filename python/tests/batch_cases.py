"""What a batch must do wherever it runs. A test file imports these, and has a `batch` fixture."""

import os
import shutil
import signal

import lockon
import pytest
from clips import BOX
from support import FRAMES, parse


@pytest.fixture
def archive(clip, tmp_path):
    for name in ("a.y4m", "one/b.y4m", "two/b.y4m"):
        (tmp_path / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, tmp_path / "archive" / name)
    return tmp_path / "archive"


def statuses(results):
    return [result.status for result in results]


def test_a_rerun_does_only_what_is_missing_or_changed(batch, archive, tmp_path):
    out, seen = tmp_path / "out", []
    results = batch(archive, out, boxes=[BOX], preset="fast", on_result=seen.append)
    assert statuses(results) == ["done"] * 3
    assert sorted(seen) == results
    list(lockon.track(archive / "a.y4m", [BOX], preset="fast", output=tmp_path / "alone.csv"))
    for name in ("a.y4m.csv", "one/b.y4m.csv", "two/b.y4m.csv"):
        assert (out / name).read_text() == (tmp_path / "alone.csv").read_text()

    results[1].file.unlink()
    moved = archive.rename(tmp_path / "moved")
    assert statuses(batch(moved, out, boxes=[BOX], preset="fast")) == ["skipped", "done", "skipped"]
    assert statuses(batch(moved, out, boxes=[BOX], preset="fast", end=1)) == ["done"] * 3
    assert len(parse(results[0].file.read_text())) == 2


def test_a_bad_video_stops_no_other_and_keeps_its_rows(batch, archive, tmp_path):
    cut = archive / "a.y4m"
    whole = cut.read_bytes()
    cut.write_bytes(whole[:-1000])
    videos = [cut, archive / "none.mp4", archive / "one/b.y4m"]
    with pytest.warns(UserWarning, match="a.y4m|none.mp4"):
        results = batch(videos, tmp_path, boxes=[BOX], preset="fast")
    assert statuses(results) == ["failed", "failed", "done"]
    assert f"frame {FRAMES - 1}" in results[0].message
    assert not results[0].file.exists()
    assert len(parse((tmp_path / "a.y4m.csv.partial").read_text())) == FRAMES - 1

    cut.write_bytes(whole)
    assert statuses(batch([cut], tmp_path, boxes=[BOX], preset="fast")) == ["done"]
    assert not (tmp_path / "a.y4m.csv.partial").exists()


def test_a_killed_worker_loses_nothing_else(batch, archive, tmp_path):
    def killer(mark):
        """A detector that kills the worker in mid-video, until `mark` has been left."""

        def detect(frame):
            if frame.time > 0.2 and not (mark and mark.exists()):
                if mark:
                    mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return lockon.Detections(xywh=[(30, 40, 40, 32)])

        return detect

    jobs = [
        lockon.Job(archive / "a.y4m", name="always", detections=killer(None)),
        lockon.Job(archive / "a.y4m", name="once", detections=killer(tmp_path / "mark")),
        lockon.Job(archive / "a.y4m", name="never", boxes=[BOX]),
    ]
    with pytest.warns(UserWarning, match="died"):
        results = batch(jobs, tmp_path / "out", preset="fast")
    assert statuses(results) == ["failed", "done", "done"]
    assert sorted(file.name for file in (tmp_path / "out").glob("[!.]*")) == [
        "never.csv",
        "once.csv",
    ]
    assert parse(results[1].file.read_text())[-1]["frame"] == str(FRAMES - 1)
