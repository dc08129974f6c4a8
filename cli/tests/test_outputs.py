"""Where results go, and what is left when a run is cut short."""

import contextlib
import os
import pty
import resource
import signal
import subprocess

import cv2
import numpy as np
import pytest
from support import (
    BOX,
    FRAMES,
    assert_follows,
    boxes,
    command,
    decode,
    needs_ffmpeg,
    parse,
    pictures,
    read_y4m,
    refusal,
    run,
    track,
    write_images,
    y4m_bytes,
)

VIDEO_NAMES = ["out.y4m", pytest.param("out.mp4", marks=needs_ffmpeg)]


@pytest.mark.parametrize(
    "name",
    [
        *VIDEO_NAMES,
        *(
            pytest.param(f"out.{kind}", marks=needs_ffmpeg)
            for kind in ("mkv", "avi", "mov", "webm")
        ),
    ],
)
def test_the_video_shows_each_box(clip, tmp_path, name):
    rows = track(clip, "--video-out", tmp_path / name)
    assert rows == track(clip)
    frames = decode(tmp_path / name)
    assert len(frames) == FRAMES
    for frame, picture, (x, y, w, h) in zip(frames, pictures(), boxes(rows), strict=True):
        blue, green, red = frame[int(y + h / 2), round(x + w)].astype(int)
        assert green > max(blue, red) + 40
        below = slice(110, None)  # No box or label reaches these rows.
        assert np.abs(frame[below].astype(int) - picture[below]).mean() < 8


def test_odd_sizes_are_padded_to_even(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), pictures()[0][:101, :151])
    track(tmp_path / "a.png", "--video-out", tmp_path / "out.y4m")
    assert read_y4m(tmp_path / "out.y4m")[0].shape == (102, 152, 3)


def test_no_output_may_be_an_input(clip, tmp_path):
    (tmp_path / "link.csv").symlink_to(clip)
    os.link(clip, tmp_path / "twin.y4m")
    (tmp_path / "groundtruth.txt").write_text(BOX)
    (tmp_path / "boxes.csv").write_text(f"0,0,{BOX}")
    folder = write_images(tmp_path / "frames", images=pictures()[:2])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for words in (
        [clip, "--video-out", clip],
        [clip, "--video-out", tmp_path / "twin.y4m"],
        [clip, "-o", tmp_path / "link.csv"],
        [clip, "-o", tmp_path / "groundtruth.txt"],
        [clip, "--boxes", tmp_path / "boxes.csv", "-o", tmp_path / "boxes.csv"],
        [folder, "-o", folder / "0002.png"],
    ):
        assert "is also an input" in refusal("track", *words)
    with clip.open() as stream:
        assert "is also an input" in refusal(
            "track", "-", "--box", BOX, "--video-out", clip, stdin=stream
        )
    assert "--video-out" in refusal("track", clip, "-o", clip)
    assert "both" in refusal("track", clip, "--video-out", "-")
    assert "no folder" in refusal("track", clip, "-o", tmp_path / "gone" / "a.csv")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize("name", VIDEO_NAMES)
def test_a_full_disk_is_an_error(clip, tmp_path, name):
    assert "No space left" in refusal("track", clip, "--box", BOX, "-o", "/dev/full")
    (tmp_path / name).symlink_to("/dev/full")
    assert "No space left" in refusal("track", clip, "--box", BOX, "--video-out", tmp_path / name)


def test_a_disk_that_fills_up_keeps_whole_rows(clip, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    assert "out.csv" in refusal(
        "track", clip, "--box", BOX, "-o", tmp_path / "out.csv", preexec_fn=limit
    )
    text = (tmp_path / "out.csv").read_text()
    assert text.endswith("tracking\n")
    assert_follows(parse(text), text.count("\n") - 1)


@contextlib.contextmanager
def waiting_for_frames(video):
    """A run that has tracked every frame of the clip, on a pipe that stays open."""
    with subprocess.Popen(
        command("track", "-", "--box", BOX, "--video-out", video),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(y4m_bytes())
        process.stdin.flush()
        assert_follows(
            parse(b"".join(process.stdout.readline() for _ in range(FRAMES + 1)).decode())
        )
        yield process
        assert process.stderr.read() == b""


@pytest.mark.parametrize("name", VIDEO_NAMES)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_a_video_that_plays(tmp_path, name, number):
    with waiting_for_frames(tmp_path / name) as process:
        process.send_signal(number)
        assert process.wait(60) == -number
    assert len(decode(tmp_path / name)) == FRAMES


@pytest.mark.parametrize("name", VIDEO_NAMES)
def test_a_closed_pipe_leaves_a_video_that_plays(tmp_path, name):
    with waiting_for_frames(tmp_path / name) as process:
        process.stdout.close()
        process.stdin.write(b"FRAME\n" + bytes(pictures()[0].size // 2))
        process.stdin.flush()
        assert process.wait(60) == 128 + signal.SIGPIPE
    assert len(decode(tmp_path / name)) == FRAMES


def test_progress_shows_only_on_a_terminal(clip):
    assert run("track", clip, "--box", BOX).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run(
        command("track", clip, "--box", BOX), stdout=subprocess.DEVNULL, stderr=terminal, check=True
    )
    assert b"1/30 frames" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
