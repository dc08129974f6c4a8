import cv2
import numpy as np
import pytest
from support import parse, refusal, run

Q = np.array([[1, 0, 0, -60], [0, 1, 0, -40], [0, 0, 0, 500], [0, 0, 8, 0.0]])


def texture(shape, sigma):
    noise = cv2.GaussianBlur(np.random.default_rng(1).normal(0, 150 * sigma, shape), (0, 0), sigma)
    return np.uint8(np.clip(128 + noise, 0, 255))


def save(path, image):
    cv2.imwrite(str(path), image)
    return path


@pytest.fixture
def pair(tmp_path):
    wall = texture((80, 130, 3), 1)
    return save(tmp_path / "left.png", wall[:, :120]), save(tmp_path / "right.png", wall[:, 10:])


def read_ply(path):
    header, data = path.read_bytes().split(b"end_header\n", 1)
    vertices = np.frombuffer(data, [("place", "<f4", 3), ("rgb", "u1", 3)])
    assert f"element vertex {len(vertices)}\n".encode() in header
    return vertices


@pytest.mark.parametrize("method", ["bm", "bp", "csbp"])
def test_stereo(pair, tmp_path, method):
    picture, floats = tmp_path / "depth.png", tmp_path / "depth.pfm"
    run(
        "stereo",
        *pair,
        "--method",
        method,
        "--disparities",
        20,
        "--refine",
        "-o",
        picture,
        "-o",
        floats,
    )
    assert abs(cv2.imread(str(floats), cv2.IMREAD_UNCHANGED)[10:-10, 30:-10] - 10).max() < 0.2
    assert cv2.imread(str(picture))[40, 60, 1] == 255


def test_stereo_of_dim_16_bit_pictures(pair, tmp_path):
    for path in pair:
        save(path, cv2.imread(str(path), 0).astype(np.uint16))
    run("stereo", *pair, "-o", tmp_path / "depth.pfm")
    assert np.median(cv2.imread(str(tmp_path / "depth.pfm"), cv2.IMREAD_UNCHANGED)) == 10


@pytest.mark.parametrize("name", ["q.txt", "q.yml", "q.xml", "q.json"])
def test_point_clouds(pair, tmp_path, name):
    if name == "q.txt":
        np.savetxt(tmp_path / name, Q)
    else:
        storage = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
        for key, matrix in [("R", np.eye(3)), ("Q", Q), ("T", np.eye(4))]:
            storage.write(key, matrix)
        storage.release()
    cloud, floats = tmp_path / "cloud.ply", tmp_path / "depth.pfm"
    run("stereo", *pair, "--method", "bm", "--q", tmp_path / name, "-o", cloud, "-o", floats)
    disparity = cv2.imread(str(floats), cv2.IMREAD_UNCHANGED)
    known, vertices = np.isfinite(disparity), read_ply(cloud)
    np.testing.assert_allclose(vertices["place"], cv2.reprojectImageTo3D(disparity, Q)[known], 1e-5)
    assert (vertices["rgb"] == cv2.imread(str(pair[0]))[known, ::-1]).all()


def test_point_cloud_from_focal_length(pair, tmp_path):
    run("stereo", *pair, "--focal", 500, "--baseline", 0.1, "-o", tmp_path / "cloud.ply")
    assert np.median(read_ply(tmp_path / "cloud.ply")["place"][:, 2]) == pytest.approx(5)


def test_stereo_refusals(pair, tmp_path):
    small = save(tmp_path / "small.png", np.zeros((5, 7), np.uint8))
    assert "120 x 80 and `right` is 7 x 5" in refusal(
        "stereo", pair[0], small, "-o", tmp_path / "a.png"
    )
    assert "would overwrite" in refusal("stereo", *pair, "-o", pair[1])
    assert "--focal" in refusal("stereo", *pair, "-o", tmp_path / "a.ply")
    np.savetxt(tmp_path / "q.txt", np.eye(3))
    assert "9 numbers" in refusal(
        "stereo", *pair, "--q", tmp_path / "q.txt", "-o", tmp_path / "a.ply"
    )


@pytest.mark.skipif("surf    none" in run("info").stdout, reason="needs a build with SURF")
def test_match(tmp_path):
    image = texture((160, 200), 3)
    first, second = save(tmp_path / "a.png", image), save(tmp_path / "b.png", np.rot90(image))
    rows = parse(run("match", first, second, "--mutual", "-o", tmp_path / "both.png").stdout)
    x1, y1, x2, y2, _ = np.array([list(row.values()) for row in rows], float).T
    assert len(rows) > 50
    assert np.median(np.hypot(x2 - y1, y2 - (199 - x1))) < 0.05
    drawn = cv2.imread(str(tmp_path / "both.png"))
    assert drawn.shape == (200, 360, 3)
    assert (np.ptp(drawn[np.int32(y2), np.int32(x2) + 200], axis=1) > 0).all()
    flat = save(tmp_path / "flat.png", np.zeros((9, 9), np.uint8))
    assert run("match", first, flat).stdout == "x1,y1,x2,y2,distance\n"


def ring(x, y, radius):
    image = np.full((120, 200, 3), 60, np.uint8)
    return cv2.circle(image, (x, y), radius, (220, 220, 220), radius // 4, cv2.LINE_AA)


@pytest.fixture
def detector(tmp_path):
    if not hasattr(cv2, "HOGDescriptor"):
        pytest.skip("needs a cv2 with HOG")
    hog = cv2.HOGDescriptor((32, 32), (16, 16), (8, 8), (8, 8), 9, 1, -1, 0, 0.2, True)
    weights = hog.compute(ring(16, 16, 11)[:32, :32].copy())
    weights -= weights.mean()
    np.savetxt(tmp_path / "ring.txt", np.append(weights, -0.55 * (weights @ weights)))
    return "--weights", tmp_path / "ring.txt", "--window", "32x32", "--stride", 4


def test_detect_in_a_picture(detector, tmp_path):
    picture = save(tmp_path / "ring.png", ring(90, 60, 22))
    rows = run(
        "detect", picture, *detector, "--margin", 5, "--enlarge", 0.75, "-o", tmp_path / "found.png"
    )
    ((frame, _, *box, _, _, _, _),) = np.loadtxt(rows.stdout.splitlines(), delimiter=",", ndmin=2)
    assert frame == 1
    np.testing.assert_allclose(box, [68, 38, 44, 44], atol=4)
    assert cv2.imread(str(tmp_path / "found.png"))[60, round(box[0]), 1] > 230


def test_detect_then_track(detector, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    for i in range(9):
        save(frames / f"{i}.png", ring(60 + 3 * i, 60, 22))
    found = tmp_path / "found.txt"
    run(
        "detect", frames, *detector, "--every", 2, "-o", found, "--video-out", tmp_path / "seen.y4m"
    )
    assert np.loadtxt(found, delimiter=",")[:, 0].tolist() == [1, 3, 5, 7, 9]
    assert (tmp_path / "seen.y4m").read_bytes().count(b"FRAME\n") == 5
    rows = parse(run("track", frames, "--detections", found).stdout)
    assert [row["id"] for row in rows] == ["0"] * 9
    assert abs(float(rows[-1]["x"]) + float(rows[-1]["w"]) / 2 - 84) < 4


def test_detect_refusals_leave_the_files(detector, tmp_path):
    picture, rows = save(tmp_path / "ring.png", ring(90, 60, 22)), tmp_path / "rows.txt"
    rows.write_text("kept")
    assert "325 `weights`: expected 3780" in refusal("detect", picture, *detector[:2], "-o", rows)
    assert rows.read_text() == "kept"
    assert "also an input" in refusal("detect", picture, *detector, "-o", picture)
    assert "would overwrite" in refusal("detect", picture, *detector, "-o", detector[1])
    rows.write_text("0.5\n0.25x\n")
    assert "line 2" in refusal("detect", picture, "--weights", rows)
