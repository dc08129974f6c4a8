"""A real X server, with a real mouse and keyboard."""

import contextlib
import os
import shutil
import struct
import subprocess
import time

import numpy as np
import pytest
from support import HEIGHT, WIDTH, run

needs_screen = pytest.mark.skipif(
    "window  none" in run("info").stdout or not (shutil.which("Xvfb") and shutil.which("xdotool")),
    reason="needs a lockon built with SDL2, Xvfb and xdotool",
)
NO_DISPLAY = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")
}
ZOOM = 640 // WIDTH


def eventually(probe):
    deadline = time.monotonic() + 60
    while not (result := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Screen:
    def __init__(self, folder, display):
        self.folder = folder
        # X11's and OpenGL's libraries keep what they allocate.
        self.environment = NO_DISPLAY | {
            "DISPLAY": f":{display}",
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
            "LSAN_OPTIONS": "detect_leaks=0",
        }
        self.window = None

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    @contextlib.contextmanager
    def running(self, command, **options):
        with subprocess.Popen(command, env=self.environment, text=True, **options) as process:
            try:
                yield process
                assert process.wait(60) == 0
            finally:
                process.kill()

    def find(self, title):
        return eventually(lambda: self.do("search", "--onlyvisible", "--name", title)).split()[0]

    def expect(self, title):
        """Waits for a window whose title matches, and aims the mouse and the keys at it."""
        self.window = self.find(title)
        self.do("windowraise", self.window, "windowfocus", self.window)

    def move(self, x, y):
        self.do("mousemove", "--window", self.window, x * ZOOM, y * ZOOM)

    def click(self, x, y, button=1):
        self.move(x, y)
        self.do("click", button)

    def drag(self, x, y, width, height):
        self.move(x, y)
        self.do("mousedown", 1)
        self.move(x + width, y + height)
        self.do("mouseup", 1)

    def shot(self, window=None):
        """What a window shows, in BGR."""
        place = self.do("getwindowgeometry", "--shell", window or self.window)
        _, x, y, w, h, _ = (int(line.split("=")[1]) for line in place.split())
        data = (self.folder / "Xvfb_screen0").read_bytes()
        width, height = struct.unpack_from(">2I", data, 16)
        pixels = np.frombuffer(data[-4 * width * height :], np.uint8).reshape(height, width, 4)
        return pixels[y : y + h, x : x + w, :3]

    def picture(self):
        """The window, in the pixels of the clip."""
        picture = self.shot()[ZOOM // 2 :: ZOOM, ZOOM // 2 :: ZOOM].astype(int)
        assert picture.shape == (HEIGHT, WIDTH, 3)
        return picture


@contextlib.contextmanager
def virtual_screen(folder):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-fbdir", folder]
    with subprocess.Popen(
        [*command, "-nolisten", "tcp", "-noreset"], stdout=subprocess.PIPE
    ) as server:
        try:
            yield Screen(folder, int(server.stdout.readline()))
        finally:
            server.terminate()
