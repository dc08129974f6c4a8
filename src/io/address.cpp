#include "io/address.h"

#include <algorithm>

namespace lockon::io {

namespace fs = std::filesystem;

bool is_url(const fs::path& input) {
  const std::string_view text = input.native();
  const std::size_t end = text.find("://");
  return end != std::string_view::npos && end > 0 && !text.substr(0, end).contains('/');
}

std::optional<fs::path> camera_device(const fs::path& input) {
  std::error_code error;
  if (fs::is_character_file(input, error)) return input;
  const std::string& text = input.native();
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) return {};
  if (fs::exists(input, error)) return {};
  return "/dev/video" + text;
}

std::string without_secrets(std::string_view text) {
  const std::size_t scheme = text.find("://");
  if (scheme == std::string_view::npos) return std::string(text);
  std::string shown(text.substr(0, scheme + 3));
  std::string_view rest = text.substr(shown.size());
  // People leave '@', '/' and even spaces in a password as they are, so the last '@' ends it.
  const std::size_t at = rest.rfind('@');
  if (at != std::string_view::npos) {
    shown += "***";
    // An '@' after a '?' may as well lie within a query, and then nothing is safe to show.
    if (rest.find('?') < at)
      return shown + std::string(rest.substr(std::min(rest.find(' ', at), rest.size())));
    rest.remove_prefix(at);
  }
  // Cameras also take a password as NAME=VALUE, in the query or the path.
  const std::size_t end = std::min(rest.find(' '), rest.size());
  const std::size_t query = rest.substr(0, end).find_first_of("?=");
  if (query == std::string_view::npos)
    return shown.append(rest.substr(0, end)) + without_secrets(rest.substr(end));
  return shown.append(rest.substr(0, query + 1)) + "***" + without_secrets(rest.substr(end));
}

}  // namespace lockon::io
