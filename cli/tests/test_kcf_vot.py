"""kcf_vot, called as existing scripts call it."""

import re
import subprocess

import numpy as np
import pytest
from screen import NO_DISPLAY, eventually, needs_screen
from support import BOX, FRAMES, LOCKON, decode, iou, needs_ffmpeg, truth, write_images

KCF_VOT = LOCKON.with_name("kcf_vot")


def kcf_vot(*words, cwd, status=0):
    command = [KCF_VOT, *map(str, words)]
    result = subprocess.run(command, cwd=cwd, env=NO_DISPLAY, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stderr if status else result.stdout


def written(path):
    return np.loadtxt(path, int, delimiter=",", ndmin=2)


def assert_tracked(path):
    assert iou(written(path), truth()).min() > 0.6


@pytest.fixture
def sequence(tmp_path):
    folder = write_images(tmp_path / "ball")
    (folder / "images.txt").write_text("".join(f"{i + 1:04}.png\n" for i in range(FRAMES)))
    corners = [[x, y + h, x, y, x + w, y, x + w, y + h] for x, y, w, h in truth()]
    np.savetxt(folder / "groundtruth.txt", corners, "%.2f", ",")
    return folder


def test_the_current_folder_or_a_named_one(sequence):
    lines = kcf_vot(cwd=sequence).splitlines()
    assert_tracked(sequence / "output.txt")
    assert re.fullmatch(
        r"2  -> speed : [\d.]+ms per frame, response : [\d.]+, accuracy: [\d.]+", lines[0]
    )
    pattern = r"Average processing speed: [\d.]+ms \([\d.]+ fps\); Average accuracy: ([\d.]+)"
    expected = iou(written(sequence / "output.txt"), truth())[1:].mean()
    assert float(re.fullmatch(pattern, lines[FRAMES - 1])[1]) == pytest.approx(expected, abs=0.03)
    (sequence / "groundtruth.txt").unlink()
    (sequence / "region.txt").write_text(BOX)
    assert "accuracy" not in kcf_vot("ball", "-o", "mine.txt", cwd=sequence.parent)
    assert (written(sequence / "mine.txt") == written(sequence / "output.txt")).all()


def test_a_region_and_images_named_from_the_working_folder(sequence, tmp_path):
    (sequence / "list.txt").write_text("".join(f"ball/{i + 1:04}.png\n" for i in range(FRAMES)))
    kcf_vot("ball/groundtruth.txt", "ball/list.txt", "--end", cwd=tmp_path, status=1)
    kcf_vot("ball/groundtruth.txt", "ball/list.txt", "-f64", cwd=tmp_path)
    assert_tracked(sequence / "output.txt")
    kcf_vot("ball/groundtruth.txt", "ball/list.txt", "third.txt", "-f64", cwd=tmp_path)
    assert_tracked(tmp_path / "third.txt")


def test_a_video_is_restarted_and_turned_off_by_its_txt(clip, tmp_path):
    clip.with_suffix(".txt").write_text(f"{BOX}\r\n6:-1,-1,-1,-1\r\n11:60,50,40,32\r\n21:-1\r\n")
    kcf_vot(clip, cwd=tmp_path)
    found = written(tmp_path / "output.txt")
    assert (found[5:10] == found[4]).all()
    assert found[10].tolist() == [60, 50, 40, 32]
    assert iou(found[10:20], truth()[10:20]).min() > 0.6
    assert (found[20:] == found[19]).all()


@pytest.mark.parametrize(
    ("fit", "window"),
    [([], "128x64"), (["-f"], "64x64"), (["-f128"], "128x128"), (["--fit=200x100"], "192x128")],
)
def test_fit(clip, tmp_path, fit, window):
    assert f"window {window}" in kcf_vot(clip, f"--box={BOX}", "-d", *fit, cwd=tmp_path)
    assert_tracked(tmp_path / "output.txt")


@needs_ffmpeg
def test_a_bare_video_out(clip, tmp_path):
    kcf_vot("-O", f"-b{BOX}", clip, cwd=tmp_path)
    assert len(decode(tmp_path / "output.avi")) == FRAMES


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-fwide"], "--fit"),
        (["-px"], "p or r"),
        (["-z"], "-z is unknown"),
        (["-o"], "needs a value"),
        (["a", "b", "c", "d"], "too many"),
        (["-o", "groundtruth.txt"], "also an input"),
        (["-b500,500,9,9"], "outside"),
        (["-v"], "window"),
        (["gone.avi"], "gone.avi"),
    ],
)
def test_bad_arguments_are_named_and_cost_no_output(sequence, words, message):
    (sequence / "output.txt").write_text("earlier")
    assert message in kcf_vot(*words, cwd=sequence, status=1)
    assert (sequence / "output.txt").read_text() == "earlier"


@needs_screen
def test_the_mouse_and_the_keys(screen, clip, tmp_path):
    words = [KCF_VOT, "-b", "-v0", "-B", "clip.txt", clip]
    with screen.running(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        screen.expect("frame 1 . drag")
        screen.drag(30, 40, 40, 32)
        for frame, key in ((1, "space"), (2, "o"), (3, "i")):
            screen.expect(f"frame {frame} . i: ")
            screen.do("key", key)
        screen.expect("frame 3 . drag")
        screen.drag(36, 42, 40, 32)
        screen.expect("frame 4 ")
        screen.do("key", "q")
        assert process.stdout.readline() == f"--box={BOX}\n"
    assert (tmp_path / "clip.txt").read_text() == f"1:{BOX}\n2:-1,-1,-1,-1\n3:36,42,40,32\n"
    assert len(written(tmp_path / "output.txt")) == 4
    kcf_vot(clip, cwd=tmp_path)
    assert iou(written(tmp_path / "output.txt"), truth())[2:].min() > 0.6


def test_debug_prints_each_hypothesis_and_changes_no_result(sequence):
    printed = kcf_vot("--debug", "-o", "debug.txt", cwd=sequence)
    peaks = np.array(re.findall(r"hypothesis: .* peak (\S+) at (\S+),(\S+)", printed), float)
    assert len(peaks) == 15 * (FRAMES - 1)
    assert printed.count("refined: ") == FRAMES - 1
    x, y, w, h = truth()[1]
    assert max(peaks[:15].tolist())[1:] == pytest.approx([x + w / 2, y + h / 2], abs=2)
    kcf_vot(cwd=sequence)
    assert (sequence / "debug.txt").read_text() == (sequence / "output.txt").read_text()


@needs_screen
@pytest.mark.parametrize(("kind", "mostly_dark"), [("-pp", False), ("-pr", True)])
def test_visual_debug(screen, sequence, kind, mostly_dark):
    with screen.running([KCF_VOT, kind, "-v0"], cwd=sequence, stdout=subprocess.DEVNULL):
        screen.expect("frame 1 ")
        screen.do("key", "space")
        screen.find("frame 2 ")
        screen.expect("KCF visual debug")
        eventually(lambda: screen.shot().max() > 200)
        assert (np.median(screen.shot()[..., 0]) < 20) == mostly_dark
        screen.do("key", "q")
