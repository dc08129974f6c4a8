"""lockon track --show, in a real window."""

import numpy as np
import pytest
from screen import NO_DISPLAY, eventually, needs_screen
from support import (
    BOX,
    FRAMES,
    assert_follows,
    boxes,
    command,
    frames_of,
    parse,
    pictures,
    refusal,
    track,
)

pytestmark = needs_screen


def test_targets_are_drawn_corrected_and_dropped_with_the_mouse(screen, clip, tmp_path):
    with screen.running(command("track", clip, "--show", "-o", tmp_path / "out.csv")):
        screen.expect("frame 0 .* paused . drag a box")
        eventually(lambda: np.abs(screen.picture() - pictures()[0]).mean() < 4)
        screen.drag(30, 40, 40, 32)
        screen.drag(180, 120, -30, -30)
        screen.expect("2 tracking, 0 lost")
        eventually(lambda: np.abs(screen.picture()[56, 70] - [90, 235, 60]).max() < 60)
        for frame in (1, 2):
            screen.do("key", "Right")
            screen.expect(f"frame {frame} .* ms an update . paused")
        screen.click(165, 105)
        screen.expect("#1 selected")
        screen.drag(120, 20, 24, 24)
        screen.do("key", "n")
        screen.expect("frame 3 ")
        screen.click(130, 30, button=3)
        screen.expect("1 tracking")
        screen.do("key", "space")
    rows = parse((tmp_path / "out.csv").read_text())
    assert_follows([row for row in rows if row["id"] == "0"])
    other = [row for row in rows if row["id"] == "1"]
    assert frames_of(other) == [0, 1, 2]
    assert boxes(other)[[0, 2]].tolist() == [[150, 90, 30, 30], [120, 20, 24, 24]]


def test_watching_changes_no_result(screen, clip, tmp_path):
    with screen.running(command("track", clip, "--box", BOX, "--show", "-o", tmp_path / "a.csv")):
        pass
    assert parse((tmp_path / "a.csv").read_text()) == track(clip)


def test_a_target_is_added_while_it_plays_and_q_quits(screen, clip, tmp_path):
    slow = tmp_path / "slow.y4m"
    slow.write_bytes(clip.read_bytes().replace(b"F25:1", b"F1:1", 1))
    with screen.running(command("track", slow, "--box", BOX, "--show", "-o", tmp_path / "a.csv")):
        screen.expect("1 tracking")
        screen.drag(150, 10, 30, 30)
        screen.expect("2 tracking")
        screen.do("key", "q")
    rows = parse((tmp_path / "a.csv").read_text())
    assert rows[-1]["id"] == "1"
    assert frames_of(rows)[-1] < FRAMES - 1


def test_without_a_display_it_says_what_to_do(clip):
    assert "no display for a window: set DISPLAY" in refusal(
        "track", clip, "--show", env=NO_DISPLAY
    )


@pytest.mark.parametrize(("preset", "scales", "angles"), [("robust", 1, 1), ("classic", 5, 3)])
def test_the_debug_view_shows_each_hypothesis(screen, clip, tmp_path, preset, scales, angles):
    words = ["track", clip, "--preset", preset, "--show", "-o", tmp_path / "a.csv"]
    with screen.running(command(*words)):
        screen.expect("frame 0 .* paused")
        screen.drag(30, 40, 40, 32)
        screen.expect("1 tracking")
        screen.do("key", "d")
        screen.expect("hypotheses of #0")
        eventually(lambda: screen.shot().min(axis=2).max() > 230)
        shot = screen.shot()
        screen.do("key", "q")
    # The target has not moved, so the middle hypothesis is the best, and peaks in its middle.
    height, width = shot.shape[0] // angles, shot.shape[1] // scales
    tile = shot[angles // 2 * height :, scales // 2 * width :][:height, :width].astype(int)
    assert (tile[height // 2, :4, 1] - tile[height // 2, :4, 2]).max() > 80  # Its green frame.
    assert tile[height // 2, width * 3 // 4, 2] > 220
    assert tile[height // 8, width * 5 // 8].max() < 200
    assert tile[:, : width // 2].std() > 10
