"""Runs the command, and makes clips with NumPy and OpenCV as references."""

import csv
import functools
import io
import os
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
LOCKON = ROOT / os.environ.get("LOCKON_BUILD", "build") / "lockon"
WIDTH, HEIGHT, FRAMES = 192, 128, 30
BOX = "30,40,40,32"


def command(*words):
    return [str(word) for word in (LOCKON, *words)]


def run(*words, status=0, **options):
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        command(*words), stderr=subprocess.PIPE, text=True, errors="replace", timeout=300, **options
    )
    assert "Sanitizer" not in result.stderr
    assert "runtime error" not in result.stderr
    assert result.returncode == status, result.stderr
    return result


def parse(text):
    return list(csv.DictReader(io.StringIO(text)))


def track(source, *words, box=BOX, **options):
    return parse(run("track", source, *(["--box", box] if box else []), *words, **options).stdout)


def refusal(*words, **options):
    """The message of a run that fails."""
    return run(*words, status=1, **options).stderr


def boxes(rows):
    return np.array([[float(row[key]) for key in "xywh"] for row in rows])


def frames_of(rows):
    return [int(row["frame"]) for row in rows]


def iou(a, b):
    low = np.maximum(a[:, :2], b[:, :2])
    high = np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:])
    common = np.clip(high - low, 0, None).prod(axis=1)
    return common / (a[:, 2:].prod(axis=1) + b[:, 2:].prod(axis=1) - common)


def truth(count=FRAMES):
    return np.array([[30 + 3 * i, 40 + i, 40, 32] for i in range(count)], float)


def assert_follows(rows, count=FRAMES):
    assert sorted(frames_of(rows)) == list(range(count))
    assert iou(boxes(rows), truth()[frames_of(rows)]).min() > 0.6


@functools.cache
def pictures():
    """A bright patterned box that moves over a darker pattern, in BGR."""
    random = np.random.default_rng(1)

    def pattern(width, height, low, high):
        coarse = random.integers(low, high, (height // 8, width // 8, 3), np.uint8)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)

    ground, target = pattern(WIDTH, HEIGHT, 20, 120), pattern(40, 32, 90, 250)
    clip = np.repeat(ground[None], FRAMES, axis=0)
    for picture, (x, y, w, h) in zip(clip, truth().astype(int), strict=True):
        picture[y : y + h, x : x + w] = target
    return clip


def write_images(folder, name="{:04}.png", images=None):
    folder.mkdir(parents=True, exist_ok=True)
    for index, image in enumerate(pictures() if images is None else images):
        assert cv2.imwrite(str(folder / name.format(index + 1)), image)
    return folder


def y4m_bytes():
    planes = (cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes() for picture in pictures())
    header = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip C420jpeg\n".encode()
    return header + b"".join(b"FRAME\n" + plane for plane in planes)


def read_y4m(path):
    """The frames of a 4:2:0 file that lockon wrote, in BGR."""
    header, data = path.read_bytes().split(b"\n", 1)
    width, height = (int(tag[1:]) for tag in header.split()[1:3])
    records = np.frombuffer(data, np.uint8).reshape(-1, 6 + width * height * 3 // 2)
    return [cv2.cvtColor(r[6:].reshape(-1, width), cv2.COLOR_YUV2BGR_I420) for r in records]


def as_lockon_sees(source, scratch):
    """The first frame of `source` in BGR, with a small target drawn in its top left corner."""
    run("track", source, "--box", "0,0,4,4", "--end", 0, "--video-out", scratch / "seen.y4m")
    return read_y4m(scratch / "seen.y4m")[0]


def difference(seen, expected):
    """The mean difference below the rows that a label may cover."""
    return np.abs(seen[24:].astype(int) - expected[24:]).mean()


def ffmpeg(*words, **options):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True, **options)


def encode(path, *words):
    raw = ["-f", "rawvideo", "-pix_fmt", "bgr24", "-s", f"{WIDTH}x{HEIGHT}", "-r", 25, "-i", "-"]
    ffmpeg(*raw, "-pix_fmt", "yuv420p", *words, path, input=pictures().tobytes())
    return path


def decode(path):
    capture = cv2.VideoCapture(str(path))
    frames = []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    return frames


HAS_FFMPEG = "ffmpeg  none" not in run("info").stdout
needs_ffmpeg = pytest.mark.skipif(
    not HAS_FFMPEG or not shutil.which("ffmpeg"),
    reason="needs a lockon built with FFmpeg, and the ffmpeg command",
)
