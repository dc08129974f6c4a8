"""Measures the quality of stereo, SURF and HOG on public data, beside OpenCV.

DATA holds stereo/{tsukuba,teddy,aloe} from Middlebury, features/{graf,boat} from the Oxford affine
set, and crowds/*/video.mp4.
"""

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

# The files, the disparities to search, and the steps of the truth in one pixel.
PAIRS = {
    "tsukuba": ("im2.png im6.png disp2.png", 16, 16),
    "teddy": ("im2.png im6.png disp2.png", 64, 4),
    "aloe": ("aloeL.jpg aloeR.jpg aloeGT.png", 256, 1),
}


def gray(path: Path) -> Any:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def stereo(lockon: Any, data: Path) -> None:
    print("Per cent of pixels that are unknown or more than 1 off")
    for name, (files, count, unit) in PAIRS.items():
        left, right, truth = [gray(data / "stereo" / name / file) for file in files.split()]
        results = {
            "StereoBM": cv2.StereoBM.create(count, 11).compute(left, right) / 16,
            "StereoSGBM": cv2.StereoSGBM.create(0, count, 5, 200, 800).compute(left, right) / 16,
            "bm": lockon.stereo_bm(left, right, count, 11),
            "bp": lockon.stereo_bp(left, right, count),
            "csbp": (rough := lockon.stereo_csbp(left, right, count)),
            "refined": lockon.refine_disparity(rough, left, count),
        }
        known = truth > 0
        known[:, :count] = False
        good = {key: (abs(each - truth / unit) <= 1)[known].mean() for key, each in results.items()}
        print(f"  {name:8}", *(f"{key} {100 - 100 * share:.1f}" for key, share in good.items()))


def surf(lockon: Any, data: Path) -> None:
    print("Matches after a ratio test of 0.7, and the per cent within 3 pixels")
    for folder in sorted((data / "features").iterdir()):
        for view, threshold in [(2, 100), (2, 400), (3, 400)]:
            first, second = [
                lockon.surf(gray(folder / f"img{i}.png"), threshold) for i in (1, view)
            ]
            indices = lockon.match(first[1], second[1], ratio=0.7)[0][:, 0]
            homography = np.loadtxt(folder / f"H1to{view}.txt")
            places = cv2.perspectiveTransform(first[0][None, indices >= 0, :2], homography)[0]
            good = np.hypot(*(places - second[0][indices[indices >= 0], :2]).T) < 3
            print(f"  {folder.name} 1 to {view}, over {threshold}: {len(good)}, {good.mean():.1%}")


def hog(lockon: Any, data: Path) -> None:
    print("OpenCV's detections that one of ours overlaps by an IoU of 0.5, in every 20th frame")
    peer = cv2.HOGDescriptor()
    peer.setSVMDetector(weights := np.asarray(peer.getDefaultPeopleDetector()))
    for video in sorted(data.glob("crowds/*/video.mp4")):
        found, ours, errors = [], 0, []
        for index, frame in enumerate(lockon.VideoReader(video)):
            if index % 20:
                continue
            image = frame.to_array()
            boxes = lockon.hog_detect(image, weights)[0]
            ours += len(boxes)
            for box in np.reshape(peer.detectMultiScale(image)[0], (-1, 4)):
                sides = np.minimum(boxes[:, :2] + boxes[:, 2:], box[:2] + box[2:])
                common = (sides - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(1)
                found.append((3 * common >= boxes[:, 2:].prod(1) + box[2:].prod()).any())
            image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
            errors.append(
                abs(lockon.hog(image, stride=32).ravel() - peer.compute(image, (32, 32))).max()
            )
        print(f"  {video.parent.name}: {sum(found)} of {len(found)}, among our {ours};", end=" ")
        print(f"gray descriptors differ by {max(errors):.1e} at most")


def main() -> None:
    parts = {"stereo": stereo, "surf": surf, "hog": hog}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--build", type=Path, help="a build folder, if lockon is not installed")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    if options.build:
        sys.path.insert(0, str(options.build / "python"))
    for name in options.only:
        parts[name](importlib.import_module("lockon"), options.data)


if __name__ == "__main__":
    main()
