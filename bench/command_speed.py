"""Times `lockon track` beside FFmpeg's decoding alone: command_speed.py LOCKON VIDEO X,Y,W,H"""

import resource
import subprocess
import sys
import time

import numpy as np

REPEATS = 7


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str]) -> tuple[float, float, float]:
    """The seconds until the second line, which follows the header, until the end, and of CPU."""
    began, used = time.perf_counter(), cpu_seconds()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        process.stdout.readline()
        first = time.perf_counter() - began
        process.stdout.read()
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed")
    return first, time.perf_counter() - began, cpu_seconds() - used


if __name__ == "__main__":
    lockon, video, box = sys.argv[1:]
    commands = {"ffmpeg": ["ffmpeg", "-v", "error", "-i", video, "-f", "null", "-"]}
    for preset in ("robust", "classic", "fast"):
        commands[preset] = [lockon, "track", video, "--box", box, "--preset", preset]
    runs = [[timed(command) for command in commands.values()] for _ in range(REPEATS)]
    decoding, *tracking = np.min(runs, axis=0)
    print(f"ffmpeg: {decoding[1]:.2f} s")
    for preset, (first, wall, cpu) in zip(list(commands)[1:], tracking, strict=True):
        print(
            f"{preset}: first row in {first * 1e3:.0f} ms; {decoding[1] / wall:.0%} of FFmpeg's "
            f"speed, and {decoding[2] / cpu:.0%} by CPU time"
        )
