#pragma once

namespace lockon::track {

/// A prototype in Lab for each of the eleven basic color terms (Berlin and Kay 1969), muted as
/// things look in video: black, gray, white, red, orange, yellow, green, blue, purple, pink and
/// brown.
struct ColorTerms {
  float lab[11][3] = {{9, 0, 0},     {53, 0, 0},   {92, 0, 0},    {41, 56, 36},
                      {62, 31, 57},  {79, -8, 65}, {52, -35, 32}, {43, 9, -42},
                      {39, 35, -31}, {69, 31, 1},  {38, 12, 21}};
};

}  // namespace lockon::track
