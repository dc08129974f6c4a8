#pragma once

// Inputs that are not files: stream URLs and cameras.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lockon::io {

bool is_url(const std::filesystem::path& input);
/// The device that `input` stands for, if it is one or is a number that names no file.
std::optional<std::filesystem::path> camera_device(const std::filesystem::path& input);
/// `text` with stars for the user, password and query of any URL in it.
std::string without_secrets(std::string_view text);

}  // namespace lockon::io
