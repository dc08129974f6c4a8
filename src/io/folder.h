#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace lockon::io {

namespace fs = std::filesystem;

/// The entries of `folder` that are not hidden and pass `wanted`, in natural order.
std::vector<fs::path> list_folder(const fs::path& folder,
                                  const std::function<bool(const fs::directory_entry&)>& wanted);

/// Whether the extension is that of an image that lockon reads without FFmpeg.
bool is_builtin_image(const fs::path& file);
/// Whether the extension is that of any image.
bool is_image(const fs::path& file);
/// Whether the extension is a usual one for a video.
bool is_video(const fs::path& file);

/// The frames of a folder: the images in its subfolder "img", "img1" or "color", where benchmarks
/// keep them, or else its own.
std::vector<fs::path> images_in(const fs::path& folder);
/// The images that a text file names, one a line, from the file's own folder or else from the
/// working folder.
std::vector<fs::path> images_listed_in(const fs::path& list);

}  // namespace lockon::io
