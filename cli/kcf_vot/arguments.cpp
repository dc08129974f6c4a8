#include "kcf_vot/arguments.h"

#include <getopt.h>

#include <array>

#include "core/fail.h"
#include "io/address.h"
#include "io/text.h"
#include "lockon/box_file.h"

namespace lockon::cli::kcf_vot {
namespace {

int whole_number(std::string_view text, std::string_view option) {
  const std::optional<int> number = io::parse<int>(text);
  if (!number || *number < 0)
    fail("{} has {}: expected a whole number from 0", option, io::excerpt(text));
  return *number;
}

std::pair<int, int> parse_fit(std::string_view text) {
  const std::size_t cross = text.find('x');
  const int width = whole_number(text.substr(0, cross), "--fit");
  return {width,
          cross == std::string_view::npos ? width : whole_number(text.substr(cross + 1), "--fit")};
}

void take(Arguments& arguments, int letter, std::optional<std::string_view> value) {
  switch (letter) {
    case 'b':
      if (value) arguments.box = upright(parse_region(*value));
      arguments.draw_box = !value;
      break;
    case 'B':
      arguments.box_output = value;
      break;
    case 'd':
      arguments.debug = true;
      break;
    case 'f':
      arguments.fit = parse_fit(value.value_or("0"));
      break;
    case 'o':
      arguments.output = value;
      break;
    case 'O':
      arguments.video_output = value.value_or("output.avi");
      break;
    case 'p':
      if (value && !value->starts_with('p') && !value->starts_with('r')) {
        fail("--visual_debug has {}: expected p or r", io::excerpt(*value));
      }
      arguments.visual_debug = value.value_or("p").front();
      break;
    case 'v':
      arguments.delay_ms = whole_number(value.value_or("1"), "--visualize");
      break;
    default:
      arguments.help = true;
  }
}

}  // namespace

const char* const usage =
    R"(Usage: kcf_vot [options] [DIR | VIDEO | CAMERA_NUMBER | REGION IMAGES [OUTPUT]]

Tracks one target with lockon's classic preset. DIR, or else the current folder, holds images.txt
and groundtruth.txt or region.txt. VIDEO takes its boxes from a .txt of the same name.

  -f, --fit[=W[xH]]          Resample the window to this size; alone, to a power of two
  -v, --visualize[=MS]       Show the video, waiting MS after each frame (0: for a key)
  -o, --output FILE          Where the boxes go (default: output.txt)
  -O, --video_out[=FILE]     Write the video with the box (default: output.avi)
  -b, --box[=X,Y,W,H]        The first box; alone, draw it with the mouse
  -B, --box_out FILE         Append the boxes that are drawn
  -d, --debug                Print what each stage found
  -p, --visual_debug[=p|r]   Show the patch or the response of each hypothesis
  -h, --help

A value in brackets follows its letter without a space: -f128, -v40.
Keys: i draws a new box, o stops tracking, q quits.
)";

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread exists yet.
Arguments parse_arguments(int count, char** words) {
  const auto named = [](const char* name, int value, int letter) {
    return option{.name = name, .has_arg = value, .val = letter};
  };
  const std::array options = {named("box", optional_argument, 'b'),
                              named("box_out", required_argument, 'B'),
                              named("debug", no_argument, 'd'),
                              named("fit", optional_argument, 'f'),
                              named("help", no_argument, 'h'),
                              named("output", required_argument, 'o'),
                              named("video_out", optional_argument, 'O'),
                              named("visual_debug", optional_argument, 'p'),
                              named("visualize", optional_argument, 'v'),
                              option{}};
  Arguments arguments;
  opterr = 0;
  for (int letter = 0; (letter = getopt_long(count, words, ":b::B:df::ho:O::p::v::", options.data(),
                                             nullptr)) != -1;) {
    if (letter == '?' || letter == ':') {
      const std::string word = optopt != 0 ? std::format("-{:c}", optopt) : words[optind - 1];
      fail("the option {} {} (see --help)", io::without_secrets(word),
           letter == '?' ? "is unknown" : "needs a value");
    }
    take(arguments, letter,
         optarg != nullptr ? std::optional<std::string_view>(optarg) : std::nullopt);
  }
  arguments.inputs.assign(words + optind, words + count);
  if (arguments.inputs.size() > 3) fail("there are too many arguments (see --help)");
  return arguments;
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace lockon::cli::kcf_vot
