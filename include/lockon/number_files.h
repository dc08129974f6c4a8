#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "lockon/image.h"

// The files of stereo and detection that are not pictures. Images may be on any device.

namespace lockon {

/// Writes one channel of f32 as a portable float map, which OpenCV's imread reads.
void write_pfm(const std::filesystem::path& file, const ImageView& image);

/// Writes the finite `points`, which are f32 X, Y and Z, as a binary PLY point cloud. `colors` is
/// u8, gray or BGR, of the same size.
void write_ply(const std::filesystem::path& file, const ImageView& points, const ImageView& colors);

/// Reads the 4 x 4 matrix for `reproject_to_3d`: a table of 16 numbers, or the entry Q in a file
/// from OpenCV's FileStorage.
std::array<double, 16> read_q_matrix(const std::filesystem::path& file);

/// Reads the weights for `hog_detect`: a table of numbers, row by row.
std::vector<float> read_weights(const std::filesystem::path& file);

}  // namespace lockon
