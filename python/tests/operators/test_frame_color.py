import cv2
import lockon
import numpy as np
from harness import assert_near, assert_same
from libraries import to_numpy

SHARES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}


def to_rgb(y, u, v, matrix, full, bits):
    """ITU-T H.273, in double precision."""
    unit, (red, blue) = 2.0 ** (bits - 8), SHARES[matrix]
    y = y / (2**bits - 1) if full else (y / unit - 16) / 219
    u, v = ((c - 128 * unit) / (2**bits - 1 if full else 224 * unit) for c in (u, v))
    r, b = y + 2 * (1 - red) * v, y + 2 * (1 - blue) * u
    rgb = np.dstack([r, (y - red * r - blue * b) / (1 - red - blue), b])
    return np.clip(np.rint(255 * rgb), 0, 255).astype(np.uint8)


def test_any_yuv_frame(on):
    for _ in on.rounds(40):
        size = on.between(9, 40), on.pick([64, 130, on.between(9, 99)])
        steps, bits = (on.pick([1, 2, 4]), on.pick([1, 2, 2, 4])), on.pick([8, 10, 16])
        up = on.between(0, 1)
        chroma = [(side + up * (step - 1)) // step for side, step in zip(size, steps, strict=True)]
        y, u, v = (
            on.random.integers(0, 2**bits, shape, np.uint8 if bits == 8 else np.uint16)
            for shape in (size, chroma, chroma)
        )
        nearest = np.ix_(
            *(np.minimum(np.arange(size[i]) // steps[i], chroma[i] - 1) for i in (0, 1))
        )
        matrix, full = on.pick(SHARES), on.between(0, 1)
        expected = to_rgb(y, u[nearest], v[nearest], matrix, full, bits)
        order = on.pick("CF")
        planes = (on.xp.asarray(plane, order=order) for plane in (y, u, v))
        frame = lockon.Frame.yuv(*planes, matrix=matrix, range=["limited", "full"][full], bits=bits)
        assert_near(to_numpy(frame.to_array("rgb")), expected, (size, steps, bits))


def test_other_frames_agree_with_opencv(on):
    image = on.scene(3, (32, 48))
    surface = lockon.convert_color(image, "bgr", "nv12")
    found = to_numpy(lockon.Frame.nv12(on.xp.asarray(surface)).to_array())
    assert_near(found, cv2.cvtColor(surface, cv2.COLOR_YUV2BGR_NV12))
    for format, array, code in [
        ("bgr", image, cv2.COLOR_BGR2RGB),
        ("rgb", on.image("uint16", 4), cv2.COLOR_RGBA2RGB),
        ("gray", on.image("uint8", 1), cv2.COLOR_GRAY2RGB),
    ]:
        found = to_numpy(lockon.Frame(on.xp.asarray(array), format).to_array("rgb"))
        assert_same(found, cv2.cvtColor(array, code))
