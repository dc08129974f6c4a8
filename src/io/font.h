#pragma once

#include <array>
#include <string_view>

/// The few characters that labels need.
namespace lockon::io::font {

inline constexpr int width = 5;
inline constexpr int height = 7;

inline constexpr std::string_view characters = "0123456789.#acgiklnorst";
inline constexpr int per_band = 12;
// clang-format off
inline constexpr std::array<std::string_view, 14> bands = {
    ".###. ..#.. .###. ####. #..#. ##### .###. ##### .###. .###. ..... .....",
    "#...# .##.. #...# ....# #..#. #.... #.... ....# #...# #...# ..... .#.#.",
    "#...# #.#.. ....# ....# #..#. #.... #.... ...#. #...# #...# ..... #####",
    "#...# ..#.. ..##. .###. ##### ####. ####. ...#. .###. .#### ..... .#.#.",
    "#...# ..#.. .#... ....# ...#. ....# #...# ..#.. #...# ....# ..... #####",
    "#...# ..#.. #.... ....# ...#. ....# #...# ..#.. #...# ....# ..... .#.#.",
    ".###. ##### ##### ####. ...#. ####. .###. ..#.. .###. .###. ..#.. .....",

    "..... ..... ..... ..#.. #.... .##.. ..... ..... ..... ..... .#...",
    "..... ..... .#### ..... #.... ..#.. ..... ..... ..... ..... .#...",
    ".#### .#### #...# .##.. #...# ..#.. ####. .###. #.### .#### ####.",
    "#...# #.... #...# ..#.. #..#. ..#.. #...# #...# ##... #.... .#...",
    "#...# #.... .#### ..#.. ###.. ..#.. #...# #...# #.... .###. .#...",
    "#..## #.... ....# ..#.. #..#. ..#.. #...# #...# #.... ....# .#...",
    ".##.# .#### .###. .###. #...# ...## #...# .###. #.... ####. ..###"};
// clang-format on

/// Whether a pixel of `character` is set. Unknown characters are blank.
constexpr bool has_ink(char character, int x, int y) {
  const std::size_t index = characters.find(character);
  return index != std::string_view::npos &&
         bands[(index / per_band * height) + y][(index % per_band * (width + 1)) + x] == '#';
}

}  // namespace lockon::io::font
