"""Tracking between keyframes, and the formats of annotation tools."""

import json
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from support import (
    BOX,
    FRAMES,
    assert_follows,
    boxes,
    frames_of,
    iou,
    parse,
    pictures,
    refusal,
    run,
    track,
    truth,
    write_images,
)

LABEL = '<car> & "bus": é #1'


def keyframes(path, frames, id=0):
    with path.open("a") as file:
        file.writelines(f"{i},{id},{','.join(map(str, truth()[i]))}\n" for i in frames)
    return path


def between(source, path, *words, **options):
    return track(source, "--boxes", path, "--between-keyframes", *words, box=None, **options)


def test_a_correction_repairs_the_frames_before_it(tmp_path):
    # The target jumps out of reach, while a likeness of it stays behind.
    images = np.concatenate([pictures()[:5], pictures()[20:]])
    images[5:, 44:76, 42:82] = pictures()[4][44:76, 42:82]
    true = np.concatenate([truth()[:5], truth()[20:]])
    folder = write_images(tmp_path / "frames", images=images)
    (tmp_path / "b.csv").write_text(f"0,0,{BOX}\n14,0,117,69,40,32\n")
    forward = boxes(track(folder, "--boxes", tmp_path / "b.csv", box=None))
    assert iou(forward, true)[6:14].max() < 0.2
    assert iou(boxes(between(folder, tmp_path / "b.csv")), true)[7:].min() > 0.6


def test_each_target_has_its_own_keyframes_and_they_stay_exact(clip, tmp_path):
    for id, frames in ((0, [0, 9, 10, 22]), (3, [4, 15]), (7, [12])):
        keyframes(tmp_path / "b.csv", frames, id)
    rows = between(clip, tmp_path / "b.csv")
    assert_follows([row for row in rows if row["id"] == "0"])
    for id, frames in ((0, [0, 9, 10, 22]), (3, [4, 15]), (7, [12])):
        own = [row for row in rows if row["id"] == str(id)]
        assert frames_of(own) == list(range(frames[0], FRAMES))
        assert (boxes(own)[np.array(frames) - frames[0]] == truth()[frames]).all()
        assert iou(boxes(own), truth()[frames[0] :]).min() > 0.6
    part = between(clip, tmp_path / "b.csv", "--start", 2, "--end", 20)
    assert [row for row in part if row["id"] == "3"] == [row for row in rows if row["id"] == "3"][
        :17
    ]


def test_damage_keeps_the_frames_before_it(clip, tmp_path):
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 7 // 10 - 99])
    path = keyframes(tmp_path / "b.csv", [0, 10, 29])
    result = run("track", clip, "--boxes", path, "--between-keyframes", status=1)
    assert "frame 20" in result.stderr
    assert_follows(parse(result.stdout), 20)
    run("track", clip, "--boxes", path, "-o", tmp_path / "a.json", status=1)
    assert len(json.loads((tmp_path / "a.json").read_text())["annotations"]) == 20


def test_what_cannot_work_is_refused(clip, tmp_path):
    words = ["track", clip, "--box", BOX]
    assert "both ways" in refusal(*words, "--between-keyframes", "--reverse")
    assert "empty folder" in refusal(*words, "--format", "yolo")
    assert "empty folder" in refusal(*words, "--format", "yolo", "-o", tmp_path)
    assert "--format" in refusal(*words, "--label", "car")
    assert "twice" in refusal(*words, "--format", "coco", "--label", "a", "--label", "a")


@pytest.fixture
def export(clip, tmp_path):
    """Writes a format. Target 1 hangs over the edge, is of class 2, and ends early."""
    rows = [f"{i + 1},-1,{','.join(map(str, box))},1,0\n" for i, box in enumerate(truth())]
    (tmp_path / "det.txt").write_text("".join(rows) + "3,-1,170,-5,40,30,1,2\n")
    words = ["--detections", tmp_path / "det.txt"]
    found = [row for row in track(clip, *words, box=None) if row["state"] == "tracking"]
    expected = np.column_stack(
        [frames_of(found), [int(row["class"]) for row in found], boxes(found)]
    )
    expected[expected[:, 1] == 2] = [2, 2, 170, 0, 22, 25]

    def write(format, name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        run("track", clip, *words, "--label", LABEL, "--format", format, "-o", tmp_path / name)
        return tmp_path / name

    def check(rows):
        assert np.array(sorted(rows)) == pytest.approx(expected, abs=0.01)

    return write, check


def test_cvat(export):
    write, check = export
    root = ElementTree.parse(write("cvat", "a.xml"))
    labels = [name.text for name in root.iterfind("meta/task/labels/label/name")]
    assert labels == [LABEL, "class_1", "class_2"]
    rows = []
    for target in root.iterfind("track"):
        for box in target.iterfind("box[@outside='0']"):
            frame, x, y, right, bottom = (
                float(box.get(k)) for k in "frame xtl ytl xbr ybr".split()
            )
            rows.append([frame, labels.index(target.get("label")), x, y, right - x, bottom - y])
    check(rows)
    assert [box.get("frame") for box in root.iterfind("track/box[@outside='1']")] == ["3"]


def test_coco_as_pycocotools_reads_it(export):
    write, check = export
    data = pytest.importorskip("pycocotools.coco").COCO(str(write("coco", "a.json")))
    assert data.cats[1]["name"] == LABEL
    assert data.imgs[3] == {"id": 3, "file_name": "frame_000002.jpg", "width": 192, "height": 128}
    check([[a["image_id"] - 1, a["category_id"] - 1, *a["bbox"]] for a in data.anns.values()])


def test_yolo(export):
    write, check = export
    folder = write("yolo", "set")
    rows = []
    for frame, file in enumerate(sorted(folder.glob("labels/train/*.txt"))):
        for kind, x, y, w, h in np.loadtxt(file, ndmin=2) * [1, 192, 128, 192, 128]:
            rows.append([frame, kind, x - w / 2, y - h / 2, w, h])
    check(rows)
    picture = cv2.imread(str(folder / "images/train/frame_000007.jpg"))
    assert np.abs(picture.astype(int) - pictures()[7]).mean() < 4


@pytest.mark.parametrize(
    ("format", "name", "reader"),
    [
        ("cvat", "a.xml", "cvat"),
        ("coco", "annotations/instances_a.json", "coco_instances"),
        ("yolo", "set", "yolo"),
    ],
)
def test_datumaro_reads_it(export, tmp_path, format, name, reader):
    (tmp_path / "images" / "a").mkdir(parents=True)
    write, check = export
    datumaro = pytest.importorskip("datumaro")
    data = datumaro.Dataset.import_from(str(write(format, name)), reader)
    assert data.categories()[datumaro.AnnotationType.label][0].name == LABEL
    check(
        [
            [int(item.id[-6:]), box.label, *box.get_bbox()]
            for item in data
            for box in item.annotations
            if item.subset != "val" and not box.attributes.get("outside")
        ]
    )
