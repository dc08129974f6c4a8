"""lockon for the VOT toolkit, over TraX: python -m lockon.vot [--preset P] [NAME=VALUE...]"""

import argparse
from typing import Any

import numpy as np
import trax
from numpy.typing import ArrayLike

from lockon import _core
from lockon._tracker import Tracker


def _start_region(region: Any) -> ArrayLike | None:
    """A box or four corners; None for a mask with nothing in it."""
    if region.type == trax.Region.RECTANGLE:
        return np.array(region.bounds())
    if region.type == trax.Region.POLYGON:
        points = np.array([region[index] for index in range(region.size())])
        if len(points) == 4:
            return points
        low, high = points.min(axis=0), points.max(axis=0)
    else:
        points = np.argwhere(region.array())[:, ::-1] + region.offset()
        if len(points) == 0:
            return None
        low, high = points.min(axis=0), points.max(axis=0) + 1
    return np.concatenate([low, high - low])


def serve(report_lost: bool = False, **options: Any) -> None:
    """Answers the toolkit until it quits. `options` are those of `lockon.Tracker`.

    A lost target gets its best guess with a confidence of 0, which suits the short-term
    challenges. With `report_lost` it gets an empty region, which suits VOTS.
    """
    tracker, count = Tracker(**options), 0
    regions = [trax.Region.RECTANGLE, trax.Region.POLYGON, trax.Region.MASK]
    with trax.Server(regions, [trax.Image.PATH], tracker_name="lockon", multiobject=True) as server:
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            frame = _core.read_image(request.image[trax.ImageChannel.COLOR].path())
            if request.type == trax.TraxStatus.INITIALIZE:
                tracker, count = Tracker(**options), 0
            else:
                tracker.update(frame)
            for region, _ in request.objects or []:
                if (start := _start_region(region)) is not None:
                    tracker.add(frame, start, id=count)
                count += 1
            replies = [(trax.Rectangle.create(), {"confidence": 0.0})] * count
            for track in tracker.tracks:
                if not (track.lost and report_lost):
                    confidence = 0.0 if track.lost else track.score
                    box = trax.Rectangle.create(*track.box)
                    replies[track.id] = (box, {"confidence": confidence})
            server.status(replies)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lockon.vot", description=__doc__)
    parser.add_argument("--preset", default="robust")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--report-lost", action="store_true", help="an empty region when lost")
    parser.add_argument("parameters", nargs="*", metavar="NAME=VALUE")
    options = vars(parser.parse_intermixed_args())
    for setting in options.pop("parameters"):
        name, _, value = setting.partition("=")
        try:
            options[name] = float(value)
        except ValueError:
            parser.error(f"{setting!r} is not NAME=NUMBER")
    serve(**options)


if __name__ == "__main__":
    main()
