import lockon
import numpy as np
import pytest
from support import pictures

sv = pytest.importorskip("supervision")


def test_detections_go_in_and_tracks_come_out():
    found = sv.Detections(
        xyxy=np.array([[120.0, 70, 150, 100], [30, 40, 70, 72]]),
        confidence=np.array([0.01, 0.9]),
        class_id=np.array([2, 5]),
    )
    result = lockon.Tracker().update(pictures()[0], detections=found).to_supervision()
    np.testing.assert_allclose(result.xyxy, found.xyxy[1:])
    assert (result.tracker_id.tolist(), result.class_id.tolist()) == ([0], [5])
    assert result.data["detection_index"].tolist() == [1]
    assert lockon.Detections.from_supervision(result).boxes.tolist() == [[30, 40, 40, 32]]


def test_its_annotators_draw_tracks_that_have_no_class():
    tracker = lockon.Tracker()
    assert (
        len(tracker.update(pictures()[0], detections=sv.Detections.empty()).to_supervision()) == 0
    )
    bare = sv.Detections(xyxy=np.array([[30.0, 40, 70, 72]]))
    result = tracker.update(pictures()[0], detections=bare).to_supervision()
    for annotator in (sv.BoxAnnotator(), sv.LabelAnnotator()):
        assert (annotator.annotate(pictures()[0].copy(), result) != pictures()[0]).any()
    sv.TraceAnnotator().annotate(pictures()[0].copy(), result)
