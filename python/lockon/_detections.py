"""What a detector found in one frame."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lockon._boxes import numbers, whole_numbers
from lockon._core import Error

# The library's Detection.
_ROW = np.dtype([("box", "f4", 4), ("score", "f4"), ("class_id", "i4")])


class Detections:
    """What a detector found in one frame. Each argument is a list, or an array on any device.

    Args:
        xyxy: N x 4: left, top, right, bottom, in pixels.
        xywh: Instead of `xyxy`: left, top, width, height.
        scores: The detector's confidence in each; by default 1.
        classes: Whole numbers from 0. A target takes detections of its own class only.
    """

    __slots__ = ("_table",)

    def __init__(
        self,
        *,
        xyxy: ArrayLike | None = None,
        xywh: ArrayLike | None = None,
        scores: ArrayLike | None = None,
        classes: ArrayLike | None = None,
    ) -> None:
        if xyxy is not None and xywh is not None:
            raise TypeError("Detections takes xyxy or xywh, not both")
        name, given = ("xyxy", xyxy) if xywh is None else ("xywh", xywh)
        boxes = numbers(() if given is None else given, name, "N x 4 numbers")
        if boxes.shape not in ((0,), (4,)) and boxes.shape[1:] != (4,):
            raise Error(f"{name} has shape {boxes.shape}: expected N x 4")
        boxes = boxes.reshape(-1, 4)
        if name == "xyxy":
            boxes[:, 2:] -= boxes[:, :2]
        if (boxes[:, 2:] < 0).any():
            row = np.nonzero(boxes[:, 2:] < 0)[0][0]
            hint = ": are they xywh?" if name == "xyxy" else ""
            raise Error(f"row {row} of {name} has a negative width or height{hint}")
        self._table = np.empty(len(boxes), _ROW)
        self._table["box"] = boxes
        self._table["score"] = (
            1 if scores is None else self._column(numbers(scores, "scores", "numbers"), "scores")
        )
        self._table["class_id"] = (
            -1 if classes is None else self._column(whole_numbers(classes, "classes"), "classes")
        )

    def _column(self, values: NDArray[Any], name: str) -> NDArray[Any]:
        if values.size != len(self):
            raise Error(
                f"{name} has shape {values.shape}: expected one for each of {len(self)} boxes"
            )
        return values.reshape(-1)

    @classmethod
    def from_supervision(cls, detections: Any) -> Self:
        """The boxes, confidences and classes of a `supervision.Detections`."""
        return cls(xyxy=detections.xyxy, scores=detections.confidence, classes=detections.class_id)

    @property
    def boxes(self) -> NDArray[np.float32]:
        """N x 4: x, y, w, h."""
        return self._table["box"]

    @property
    def scores(self) -> NDArray[np.float32]:
        return self._table["score"]

    @property
    def classes(self) -> NDArray[np.int32]:
        """-1 where there is none."""
        return self._table["class_id"]

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<lockon.Detections: {len(self)}>"


def detection_rows(detections: Any) -> bytes | None:
    """The library's form of lockon's or supervision's detections."""
    if detections is None:
        return None
    if not isinstance(detections, Detections):
        if not all(hasattr(detections, name) for name in ("xyxy", "confidence", "class_id")):
            raise TypeError(
                f"detections is a {type(detections).__name__}: expected "
                "lockon.Detections(xyxy=..., scores=...) or a supervision.Detections"
            )
        detections = Detections.from_supervision(detections)
    return bytes(detections._table.data)
