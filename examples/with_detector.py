"""Tracks what a neural detector finds, running it on every fifth frame only.

    pip install torch torchvision timm transformers
    python examples/with_detector.py street.mp4 --video-out tracked.mp4

The model is any object detector of the Hugging Face hub, or a folder that holds one.
"""

import argparse

import lockon
import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection


class Detector:
    def __init__(self, name: str) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.processor = AutoImageProcessor.from_pretrained(name)
        self.model = AutoModelForObjectDetection.from_pretrained(name).to(self.device)

    def __call__(self, frame: lockon.Frame) -> lockon.Detections:
        inputs = self.processor(images=frame.to_array("rgb"), return_tensors="pt")
        with torch.inference_mode():
            outputs = self.model(**inputs.to(self.device))
        # Weak detections start no target, but keep a half-hidden one alive.
        (found,) = self.processor.post_process_object_detection(
            outputs, threshold=0.1, target_sizes=[(frame.height, frame.width)]
        )
        return lockon.Detections(
            xyxy=found["boxes"], scores=found["scores"], classes=found["labels"]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("video")
    parser.add_argument("--model", default="facebook/detr-resnet-50")
    parser.add_argument("--detect-every", type=int, default=5)
    parser.add_argument("--end", type=int, help="the last frame to track")
    parser.add_argument("--video-out")
    arguments = parser.parse_args()

    detector = Detector(arguments.model)
    names = detector.model.config.id2label
    for tracks in lockon.track(
        arguments.video,
        detections=detector,
        detect_every=arguments.detect_every,
        end=arguments.end,
        video_out=arguments.video_out,
    ):
        for track in tracks[~tracks.lost]:
            print(tracks.frame_index, track.id, names[track.class_id], *map(round, track.box))


if __name__ == "__main__":
    main()
