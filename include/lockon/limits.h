#pragma once

/// Sizes beyond which lockon refuses its input.
namespace lockon::limits {

inline constexpr int frame_side = 32768;  ///< Pixels along either side of a video frame.
inline constexpr int targets = 1000000;   ///< Targets in one tracker.
inline constexpr int classes = 100000;    ///< Classes in exported annotations.
inline constexpr int threads = 1024;      ///< CPU threads in one call.

inline constexpr int image_side = 1 << 24;  ///< Pixels along either side of an operator's image.
inline constexpr int labeled_pixels = 2147483646;  ///< In one image for Canny or segmentation.
inline constexpr int dft_side = 1 << 20;       ///< Values along either side of a Fourier transform.
inline constexpr int mean_shift_radius = 128;  ///< The spatial radius, in pixels.
inline constexpr int mean_shift_iterations = 1000;
inline constexpr int filter_taps = 1 << 20;  ///< Weights of a filter along one axis.

inline constexpr int hog_block = 256;  ///< Pixels along either side of a block.
inline constexpr int hog_bins = 360;
/// (A block's width + its cells across + 2) x its cells down x bins.
inline constexpr int hog_block_sums = 13000;
inline constexpr int hog_length = 1 << 22;   ///< Values in one descriptor.
inline constexpr int hog_windows = 1 << 30;  ///< At one scale, in a whole batch.
inline constexpr int hog_levels = 1000;
inline constexpr int surf_pixels = 1 << 28;        ///< In one image.
inline constexpr int descriptor_length = 1 << 16;  ///< Values in one descriptor.
inline constexpr int disparities = 2048;           ///< In the range of a stereo method.
inline constexpr int stereo_iterations = 1000;     ///< At each level.
inline constexpr int stereo_planes = 64;           ///< Of constant-space belief propagation.

inline constexpr int file_pixels = 1 << 28;  ///< Pixels in a picture that is read from a file.
inline constexpr int image_file_bytes = 2047 << 20;  ///< One image file.
inline constexpr int text_file_bytes = 1 << 30;      ///< A file of boxes, or a list of images.
inline constexpr int line_bytes = 4 << 20;           ///< One line of such a file.

}  // namespace lockon::limits
