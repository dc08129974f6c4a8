import cv2
import lockon
import numpy as np
import pytest
from clips import BOX, COUNT, assert_on_target
from support import pictures

CLIP = pictures()[:COUNT]


def session(module, maker):
    tracker = eval(f"module.{maker}()", {"module": module})
    return tracker.init(CLIP[0], BOX), [tracker.update(frame) for frame in CLIP[1:]]


def types(value):
    return (type(value), *map(types, value)) if isinstance(value, tuple | list) else type(value)


@pytest.mark.parametrize(
    "maker",
    [
        "TrackerKCF_create",
        "TrackerKCF.create",
        "TrackerCSRT_create",
        "TrackerCSRT.create",
        "legacy.TrackerKCF_create",
        "legacy.TrackerCSRT.create",
        "legacy.TrackerMOSSE_create",
    ],
)
def test_results_have_the_types_of_opencvs(maker):
    ours = session(lockon.cv2, maker)
    assert all(ok for ok, _ in ours[1])
    assert_on_target([BOX] + [box for _, box in ours[1]])
    if not hasattr(cv2, "legacy"):
        pytest.skip("this OpenCV has no trackers to compare with")
    assert types(ours) == types(session(cv2, maker))


def test_a_tracker_starts_again_with_no_trace():
    used, fresh = lockon.cv2.TrackerKCF_create(), lockon.cv2.TrackerKCF_create()
    used.init(CLIP[3], (100, 60, 50, 50))
    used.update(CLIP[4])
    for tracker in (used, fresh):
        tracker.init(CLIP[0], BOX)
    assert [used.update(frame) for frame in CLIP[1:]] == [fresh.update(frame) for frame in CLIP[1:]]
    assert used.getTrackingScore() == fresh.getTrackingScore() > 0


def test_multi_tracker():
    multi = lockon.cv2.legacy.MultiTracker_create()
    for box in (BOX, (120, 70, 32, 32)):
        assert multi.add(lockon.cv2.legacy.TrackerCSRT_create(), CLIP[0], box)
    ok, boxes = multi.update(CLIP[1])
    assert (ok, boxes.dtype) == (True, np.float64)
    np.testing.assert_allclose(boxes, [(33, 41, 40, 32), (120, 70, 32, 32)], atol=2)


def test_other_names_are_opencvs():
    from lockon import cv2 as ours

    assert (ours.VideoCapture, ours.__version__) == (cv2.VideoCapture, cv2.__version__)
    with pytest.raises(AttributeError, match="no_such_thing"):
        _ = ours.no_such_thing
    with pytest.warns(UserWarning, match="ignores OpenCV's tracker parameters"):
        ours.TrackerKCF_create(object())
