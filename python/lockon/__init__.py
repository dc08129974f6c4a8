"""Follows objects through video, on a CPU or an NVIDIA GPU, with no trained model.

for tracks in lockon.track("clip.mp4", boxes=[(205, 151, 17, 50)]):
    print(tracks.frame_index, tracks.boxes)
"""

from lockon import _core, cv2
from lockon._annotation import AnnotationWriter, track_between_keyframes
from lockon._batch import batch
from lockon._batch_job import Job, Result
from lockon._core import Error, Stream, built_with_cuda, copy, read_image, write_image
from lockon._detections import Detections
from lockon._frame import Frame
from lockon._images import (
    box_filter,
    convert_color,
    gaussian_blur,
    pad,
    remap,
    resize,
    scharr,
    separable_filter,
    sobel,
    warp_affine,
)
from lockon._operands import set_threads, threads
from lockon._pixels import fill, copy_masked, convert, add, subtract, absdiff, minimum, maximum, multiply, divide, compare, bitwise_and, bitwise_or, bitwise_xor, bitwise_not, threshold, magnitude, phase, cartesian_to_polar, polar_to_cartesian, split, merge
from lockon._reductions import sum, count_non_zero, min_max, column_sums, integral, squared_integral
from lockon._spectra import dft, inverse_dft, inverse_real_dft, fast_dft_size, multiply_spectra, divide_spectra, squared_magnitude, squared_norm, sum_channels, gaussian_correlation, convolve, match_template
from lockon._images import canny, corner_harris, corner_min_eigenvalue, mean_shift_filter, mean_shift_modes, mean_shift_segment
from lockon._options import parameters
from lockon._run import Run, track
from lockon._tracker import Tracker, update_all
from lockon._tracks import Track, Tracks, draw_tracks
from lockon._video import VideoReader, VideoWriter

__version__: str = _core.version

__all__ = [
    "canny",
    "corner_harris",
    "corner_min_eigenvalue",
    "mean_shift_filter",
    "mean_shift_modes",
    "mean_shift_segment",
    "dft",
    "inverse_dft",
    "inverse_real_dft",
    "fast_dft_size",
    "multiply_spectra",
    "divide_spectra",
    "squared_magnitude",
    "squared_norm",
    "sum_channels",
    "gaussian_correlation",
    "convolve",
    "match_template",
    "sum",
    "count_non_zero",
    "min_max",
    "column_sums",
    "integral",
    "squared_integral",
    "fill",
    "copy_masked",
    "convert",
    "add",
    "subtract",
    "absdiff",
    "minimum",
    "maximum",
    "multiply",
    "divide",
    "compare",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "bitwise_not",
    "threshold",
    "magnitude",
    "phase",
    "cartesian_to_polar",
    "polar_to_cartesian",
    "split",
    "merge",
    "AnnotationWriter",
    "Detections",
    "Error",
    "Frame",
    "Job",
    "Result",
    "Run",
    "Stream",
    "Track",
    "Tracker",
    "Tracks",
    "VideoReader",
    "VideoWriter",
    "batch",
    "box_filter",
    "built_with_cuda",
    "convert_color",
    "copy",
    "cv2",
    "draw_tracks",
    "gaussian_blur",
    "pad",
    "parameters",
    "read_image",
    "remap",
    "resize",
    "scharr",
    "separable_filter",
    "set_threads",
    "sobel",
    "threads",
    "track",
    "track_between_keyframes",
    "update_all",
    "warp_affine",
    "write_image",
]
