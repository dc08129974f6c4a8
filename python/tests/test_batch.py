import lockon
import pytest
from batch_cases import *  # noqa: F403
from batch_cases import statuses
from clips import BOX, python


@pytest.fixture
def batch():
    return lockon.batch


def test_the_result_of_another_video_is_neither_taken_nor_lost(archive, tmp_path):
    first, second = archive / "one/b.y4m", archive / "two/b.y4m"
    second.write_bytes(first.read_bytes().replace(b"F25:1", b"F50:1"))
    options = {"boxes": [BOX], "end": 1}
    (result,) = lockon.batch([first], tmp_path, **options)
    rows = result.file.read_text()
    with pytest.warns(UserWarning, match="is the result of .*one/b.y4m"):
        assert statuses(lockon.batch([second], tmp_path, **options)) == ["failed"]
    assert result.file.read_text() == rows
    assert statuses(lockon.batch([second], tmp_path, overwrite=True, **options)) == ["done"]
    assert result.file.read_text() != rows

    both = lockon.batch([first, second], tmp_path, **options)
    assert [r.file for r in both] == [tmp_path / "one/b.y4m.csv", tmp_path / "two/b.y4m.csv"]


def test_a_file_of_the_users_is_not_replaced(clip, tmp_path):
    boxes = tmp_path / "clip.y4m.csv"
    boxes.write_text("0,0,30,40,40,32\n")
    for options, message in [
        ({"boxes": [BOX]}, "not written by a batch"),
        ({"boxes": boxes, "overwrite": True}, "also an input"),
    ]:
        with pytest.warns(UserWarning, match=message):
            lockon.batch([clip], tmp_path, **options)
        assert boxes.read_text() == "0,0,30,40,40,32\n"


def test_mistakes_raise_before_any_work(clip, tmp_path):
    for videos, options, error, message in [
        ([clip], {"presets": "fast"}, TypeError, "did you mean preset"),
        ([clip], {"format": "xml"}, lockon.Error, "expected one of"),
        ([clip, clip], {}, lockon.Error, "two results would be"),
        ([lockon.Job(clip, name="../up")], {}, lockon.Error, "leads out of"),
        (["rtsp://me:secret@127.0.0.1/a"], {}, lockon.Error, "^a video of the batch is a URL"),
        (clip, {}, lockon.Error, "not a folder"),
        ([clip], {"ray": True}, lockon.Error, r"lockon\[ray\]|ray\.init"),
    ]:
        with pytest.raises(error, match=message):
            lockon.batch(videos, tmp_path / "out", boxes=[BOX], **options)
    assert not (tmp_path / "out").exists()


def test_a_script_needs_no_main_guard(clip, tmp_path):
    code = """
import lockon
def detect(frame):
    print("from a worker")
    return lockon.Detections(xywh=[(30, 40, 40, 32)])
print(lockon.batch(["clip.y4m"], "out", detections=detect, end=0)[0].status)
"""
    assert sorted(python(code, cwd=tmp_path).splitlines()) == ["done", "from a worker"]
