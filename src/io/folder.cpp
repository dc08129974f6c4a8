#include "io/folder.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>

#include "core/fail.h"
#include "io/file.h"
#include "io/text.h"

namespace lockon::io {
namespace {

bool has_extension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
  return std::ranges::find(extensions, extension_of(file)) != extensions.end();
}

}  // namespace

std::vector<fs::path> list_folder(const fs::path& folder,
                                  const std::function<bool(const fs::directory_entry&)>& wanted) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    if (!at->path().filename().native().starts_with('.') && wanted(*at)) paths.push_back(*at);
  }
  if (error) fail("cannot read the folder {}: {}", folder.string(), error.message());
  std::ranges::sort(paths, natural_less, &fs::path::native);
  return paths;
}

bool is_builtin_image(const fs::path& file) {
  return has_extension(file, {".jpg", ".jpeg", ".png", ".pgm", ".ppm", ".pnm"});
}

bool is_image(const fs::path& file) {
  return is_builtin_image(file) || has_extension(file, {".bmp", ".tif", ".tiff", ".webp"});
}

bool is_video(const fs::path& file) {
  return has_extension(file, {".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",
                              ".mts", ".ts", ".webm", ".wmv", ".y4m"});
}

std::vector<fs::path> images_in(const fs::path& folder) {
  std::error_code error;
  const auto wanted = [&](const fs::directory_entry& entry) {
    return is_image(entry.path()) && !entry.is_directory(error);
  };
  for (const char* name : {"img", "img1", "color"}) {
    if (!fs::is_directory(folder / name, error)) continue;
    if (auto images = list_folder(folder / name, wanted); !images.empty()) return images;
  }
  return list_folder(folder, wanted);
}

std::vector<fs::path> images_listed_in(const fs::path& list) {
  std::vector<fs::path> images;
  for_each_line(list, [&](std::string_view line, int /*number*/) {
    line = trim(line);
    if (line.size() >= 2 && line.front() == '"' && line.back() == '"') {
      line = line.substr(1, line.size() - 2);
    }
    std::error_code error;
    std::string name(line);
    std::ranges::replace(name, '\\', '/');
    const std::array<fs::path, 3> places = {list.parent_path() / line, list.parent_path() / name,
                                            name};
    const auto* found = std::ranges::find_if(
        places, [&](const fs::path& place) { return fs::is_regular_file(place, error); });
    if (found != places.end()) {
      images.push_back(*found);
    } else if (!line.starts_with('#')) {
      fail("there is no image {}: expected a path on each line, absolute or from the list's folder",
           excerpt(line));
    }
  });
  return images;
}

}  // namespace lockon::io
