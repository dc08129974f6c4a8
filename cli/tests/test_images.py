"""Folders and lists of images, and Y4M."""

import struct

import cv2
import numpy as np
import pytest
from support import (
    BOX,
    as_lockon_sees,
    assert_follows,
    difference,
    needs_ffmpeg,
    parse,
    pictures,
    refusal,
    run,
    track,
    write_images,
)


def test_a_folder_is_read_in_natural_order_without_strays(tmp_path):
    folder = write_images(tmp_path / "vidéo: été 1", "frame {}.JPG")
    for stray in ("Thumbs.db", "._frame 1.JPG", "notes.txt"):
        (folder / stray).write_text("stray")
    (folder / "old.png").mkdir()
    rows = track(folder, "--fps", 10)
    assert_follows(rows)
    assert rows[5]["time"] == "0.5"


def test_a_list_names_images_from_its_own_folder(tmp_path):
    folder = write_images(tmp_path / "my frames")
    lines = ["\ufeff# the first four", "my frames/0001.png ", "", '"my frames\\0002.png"']
    lines += [str(folder / "0003.png"), "./my frames/0004.png"]
    (tmp_path / "list.txt").write_text("\r\n".join(lines))
    assert track(tmp_path / "list.txt") == track(folder, "--end", 3)
    (tmp_path / "list.txt").write_text("my frames/0001.png\ngone.png\n")
    assert "line 2: there is no image 'gone.png'" in refusal(
        "track", tmp_path / "list.txt", "--box", BOX
    )


KINDS = {
    "color": lambda p: p,
    "gray": lambda p: cv2.cvtColor(p, cv2.COLOR_BGR2GRAY),
    "alpha": lambda p: cv2.cvtColor(p, cv2.COLOR_BGR2BGRA),
    "deep": lambda p: p.astype(np.uint16) * 256 + 100,
}


@pytest.mark.parametrize(
    "name",
    [
        *("color.jpg", "gray.jpg", "color.ppm", "deep.ppm", "gray.pgm"),
        *(f"{kind}.png" for kind in KINDS),
        pytest.param("color.bmp", marks=needs_ffmpeg),
        pytest.param("deep.tif", marks=needs_ffmpeg),
    ],
)
def test_pixels_are_those_that_opencv_reads(tmp_path, name):
    path = tmp_path / name
    cv2.imwrite(str(path), KINDS[path.stem](pictures()[0]))
    assert difference(as_lockon_sees(path, tmp_path), cv2.imread(str(path))) < 3


def test_thermal_images_are_tracked_and_shown_with_contrast(tmp_path):
    images = [KINDS["gray"](picture).astype(np.uint16) * 2 + 7000 for picture in pictures()]
    folder = write_images(tmp_path / "thermal", images=images)
    assert_follows(track(folder))
    assert np.ptp(as_lockon_sees(folder, tmp_path)[24:]) > 200


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(tmp_path, orientation):
    order, mark = ("<", b"II") if orientation % 2 else (">", b"MM")
    exif = (
        b"Exif\0\0"
        + mark
        + struct.pack(order + "HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)
    )
    jpeg = cv2.imencode(".jpg", pictures()[0])[1].tobytes()
    path = tmp_path / "a.jpg"
    path.write_bytes(jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:])
    assert difference(as_lockon_sees(path, tmp_path), cv2.imread(str(path))) < 3


@pytest.mark.parametrize("kind", ["jpg", "png", "ppm"])
def test_a_cut_off_image_is_named_and_keeps_the_rows(tmp_path, kind):
    folder = write_images(tmp_path / "frames", "{}." + kind)
    path = folder / f"12.{kind}"
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = run("track", folder, "--box", BOX, status=1)
    assert "frame 11" in result.stderr
    assert path.name in result.stderr
    assert_follows(parse(result.stdout), 11)


def test_y4m_comes_from_standard_input(clip):
    with clip.open() as stream:
        assert track("-", stdin=stream) == track(clip)
    assert "Y4M" in refusal("track", "-", "--box", BOX, input="not a video\n")
    assert "backward" in refusal("track", "-", "--box", BOX, "--reverse", input="")


def test_a_cut_off_y4m_names_the_frame(clip):
    clip.write_bytes(clip.read_bytes()[:-10])
    result = run("track", clip, "--box", BOX, status=1)
    assert "cut off at frame 29" in result.stderr
    assert_follows(parse(result.stdout), 29)


def test_missing_input_is_named(tmp_path):
    assert "no images in" in refusal("track", tmp_path, "--box", BOX)
    assert "gone.mp4: No such file" in refusal("track", tmp_path / "gone.mp4", "--box", BOX)
