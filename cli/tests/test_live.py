"""Streams that the tests serve on loopback, and cameras that are not there."""

import contextlib
import http.server
import signal
import socket
import subprocess
import threading
import time

import numpy as np
import pytest
from support import (
    BOX,
    FRAMES,
    assert_follows,
    command,
    encode,
    frames_of,
    needs_ffmpeg,
    parse,
    refusal,
    run,
    track,
    y4m_bytes,
)

pytestmark = needs_ffmpeg
HEADER, *PICTURES = y4m_bytes().split(b"FRAME\n")


@contextlib.contextmanager
def serving(*answers):
    """A URL. Each connection gets the next answer: a whole file, or a function that sends parts."""
    left = list(answers)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if not left:
                return self.send_error(404)
            answer = left.pop(0)
            self.send_response(200)
            if isinstance(answer, bytes):
                self.send_header("Content-Length", len(answer))
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                return answer(self.wfile.write) if callable(answer) else self.wfile.write(answer)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/camera"
        server.shutdown()


def paced(frames, pause=0.04):
    def answer(send):
        send(HEADER)
        for index in frames:
            send(b"FRAME\n" + PICTURES[index])
            time.sleep(pause)

    return answer


def test_a_file_at_a_url_is_read_whole(tmp_path):
    with serving(encode(tmp_path / "a.mp4", "-movflags", "faststart").read_bytes()) as url:
        assert track(url) == track(tmp_path / "a.mp4")


def test_a_coded_stream_is_tracked(tmp_path):
    data = encode(tmp_path / "a.ts", "-c:v", "libx264", "-tune", "zerolatency").read_bytes()

    def answer(send):
        for part in np.array_split(np.frombuffer(data, np.uint8), FRAMES):
            send(part.tobytes())
            time.sleep(0.04)

    with serving(answer) as url:
        rows = track(url, "--reconnect", 0)
    assert frames_of(rows)[0] == 0
    assert frames_of(rows)[-1] == FRAMES - 1
    assert np.allclose([float(row["time"]) for row in rows], np.array(frames_of(rows)) / 25)


def test_the_newest_frame_wins_over_those_that_waited():
    sent = threading.Event()

    def answer(send):
        paced(range(FRAMES), 0.01)(send)
        time.sleep(0.5)
        sent.set()

    # More rows than a pipe holds, so that the first frame lasts until they are read.
    crowd = ["--box", BOX] * 1000
    with serving(answer) as url:
        words = command(
            "track", url, *crowd, "--preset", "fast", "--format", "jsonl", "--reconnect", 0
        )
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
            assert sent.wait(60)
            process.stdout.buffer.peek(1)
            time.sleep(0.5)
            frames = {line.split(",")[0] for line in process.stdout}
    assert frames == {'{"frame":0', f'{{"frame":{FRAMES - 1}'}


def test_a_stream_that_drops_is_retried_and_keeps_its_target():
    with serving(paced(range(15)), lambda _: None, paced(range(15, FRAMES))) as url:
        secret = url.replace("//", "//anna:swordfish@") + "?token=opensesame"
        result = run("track", secret, "--box", BOX, "--reconnect", 1, status=1)
    rows = parse(result.stdout)
    assert frames_of(rows)[-1] == FRAMES - 1
    assert float(rows[-1]["x"]) == pytest.approx(117, abs=4)
    assert {row["id"] for row in rows} == {"0"}
    assert (np.diff([float(row["time"]) for row in rows]) > 0).all()
    for message in ("stopped after frame 14", "is back", "did not come back"):
        assert message in result.stderr
    assert "swordfish" not in result.stderr
    assert "opensesame" not in result.stderr


def test_end_and_an_interrupt_stop_a_stream_that_is_silent():
    done = threading.Event()

    def answer(send):
        paced(range(10))(send)
        done.wait(60)

    with serving(answer, answer) as url:
        assert_follows(track(url, "--end", 0), 1)
        with subprocess.Popen(
            command("track", url, "--box", BOX), stdout=subprocess.PIPE
        ) as process:
            while not process.stdout.readline().startswith(b"9,"):
                assert process.poll() is None
            process.terminate()
            assert process.wait(4) == -signal.SIGTERM
        done.set()


@pytest.mark.parametrize(
    "form",
    [
        "rtsp://anna:sword@fish@{}/a",
        "http://anna:swordfish@{}/a.y4m",
        "http://{}/a?user=anna&password=sword@fish",
        "rtsp://{}/user=anna_password=swordfish_channel=1",
    ],
)
def test_no_message_shows_a_password(form):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = form.format(f"127.0.0.1:{closed.getsockname()[1]}")
        messages = refusal("track", url, "--box", BOX) + run("track", "a", url, status=2).stderr
    assert "refused" in messages
    assert "sword" not in messages
    assert "fish" not in messages


def test_a_stream_cannot_open_a_local_file(tmp_path):
    local = encode(tmp_path / "a.ts")
    text = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nfile:{local}\n#EXT-X-ENDLIST\n"
    with serving(text.encode()) as url:
        assert "cannot read" in refusal("track", url + ".m3u8", "--box", BOX)


def test_a_stream_is_read_once_and_forward():
    with serving(paced(range(9)), paced(range(9))) as url:
        assert "save it" in refusal("track", url, "--box", BOX, "--reverse")
        assert "save it" in refusal("track", url, "--box", BOX, "--between-keyframes")


def test_a_missing_camera_is_named_with_what_to_do():
    assert "no camera 9999 (/dev/video9999 does not exist): plug" in refusal("track", 9999)
    assert "cannot read the camera /dev/null" in refusal("track", "/dev/null", "--box", BOX)
