#include <CLI/CLI.hpp>
#include <exception>
#include <new>

#include "commands.h"
#include "feature_commands.h"
#include "image_commands.h"
#include "interrupt.h"
#include "io/address.h"
#include "io/text.h"
#include "lockon/limits.h"

namespace lockon::cli {
namespace {

/// A whole number in base 10. CLI11 alone would read "010" as 8.
CLI::Validator decimal() {
  return {[](std::string& text) {
            if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
              return "expected a whole number from 0, not '" + text + "'";
            }
            text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
            return std::string();
          },
          ""};
}

/// An option whose target stays unset unless it is given.
template <class T>
CLI::Option* add_optional(CLI::App& command, const std::string& name, std::optional<T>& target,
                          const std::string& help) {
  using Parsed = std::conditional_t<std::is_arithmetic_v<T>, T, std::string>;
  return command.add_option_function<Parsed>(
      name, [&target](const Parsed& value) { target = value; }, help);
}

void add_tracker_options(CLI::App& command, TrackerArguments& arguments) {
  add_optional(command, "--preset", arguments.preset, "robust (default), classic or fast")
      ->type_name("NAME");
  command.add_option("--device", arguments.device, "auto (default), cpu, cuda or cuda:N")
      ->type_name("NAME");
  command.add_option("--threads", arguments.threads, "CPU threads (default: one for each core)")
      ->transform(decimal())
      ->check(CLI::Range(0, limits::threads).description(""))
      ->type_name("N");
  command
      .add_option("--detect-every", arguments.detect_every, "Use detections in frames 0, N, 2N ...")
      ->transform(decimal())
      ->type_name("N");
  add_optional(command, "--give-up", arguments.give_up, "Drop a target that is lost for this long")
      ->type_name("SECONDS");
  command.add_option("--set", arguments.settings, "Change a parameter, such as start_score=0.4")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
}

CLI::App* add_track(CLI::App& app, TrackArguments& arguments) {
  CLI::App& command = *app.add_subcommand("track", "Follow targets through a video");
  command.footer("Example: lockon track clip.mp4 --box 70,51,107,87 --video-out tracked.mp4");
  command
      .add_option_function<std::string>(
          "INPUT", [&](const std::string& name) { arguments.input = name; },
          "A video, a folder of images, a .txt list of images, a URL, a camera's number, or - for "
          "Y4M")
      ->required()
      ->type_name("");
  command
      .add_option("--box", arguments.boxes, "A target in the first frame tracked; may be repeated")
      ->allow_extra_args(false)
      ->type_name("X,Y,W,H");
  add_optional(command, "--boxes", arguments.boxes_file,
               "Rows of frame,id,x,y,w,h that start and correct targets")
      ->type_name("FILE");
  add_optional(command, "--detections", arguments.detections,
               "A MOTChallenge file of detections that start, correct and end targets")
      ->type_name("FILE");
  add_tracker_options(command, arguments.tracker);
  command.add_option("--start", arguments.video.start, "The lowest frame to track, counted from 0")
      ->transform(decimal())
      ->type_name("FRAME");
  add_optional(command, "--end", arguments.video.end, "The highest frame to track")
      ->transform(decimal())
      ->type_name("FRAME");
  command.add_flag("--reverse", arguments.video.reverse, "Track from --end back to --start");
  command.add_flag("--between-keyframes", arguments.between_keyframes,
                   "Track both ways between a target's boxes, and fuse the two");
  command
      .add_option("--reconnect", arguments.video.reconnect,
                  "How long to retry a stream that stops (default: 30)")
      ->type_name("SECONDS");
  command.add_option("--fps", arguments.video.frame_rate, "The frame rate of images (default: 30)")
      ->type_name("RATE");
  command.add_flag("--ignore-damage", arguments.video.ignore_damage,
                   "Go on through a damaged video");
  command
      .add_option_function<std::string>(
          "-o,--output", [&](const std::string& name) { arguments.output = name; },
          "Where to write the rows (default: standard output)")
      ->type_name("FILE");
  add_optional(command, "--format", arguments.format,
               "csv (default), jsonl, vot, mot, cvat, coco or yolo")
      ->type_name("NAME");
  command
      .add_option("--label", arguments.labels, "The name of class 0, 1 ... for cvat, coco and yolo")
      ->allow_extra_args(false)
      ->type_name("NAME");
  command.add_flag("--show", arguments.show, "Play it in a window, and draw boxes with the mouse");
  add_optional(command, "--video-out", arguments.video_output,
               "Write the video with the tracks drawn on it")
      ->type_name("FILE");
  return &command;
}

CLI::App* add_eval(CLI::App& app, EvalArguments& arguments) {
  CLI::App& command = *app.add_subcommand("eval", "Score the tracker against ground truth");
  command
      .add_option_function<std::vector<std::string>>(
          "DIR", [&](const auto& names) { arguments.folders.assign(names.begin(), names.end()); },
          "A sequence or a folder of them: lockon, OTB, VOT, GOT-10k, LaSOT or MOTChallenge")
      ->required()
      ->type_name("");
  add_tracker_options(command, arguments.tracker);
  command.add_flag("--reverse", arguments.reverse, "Play each sequence backward");
  command.add_flag("--json", arguments.json, "Print JSON instead of a table");
  add_optional(command, "--plot", arguments.plot, "Draw the success and precision curves")
      ->type_name("FILE.svg");
  return &command;
}

void add_device_options(CLI::App& command, DeviceArguments& where) {
  command.add_option("--device", where.device, "auto (default), cpu, cuda or cuda:N")
      ->type_name("NAME");
  command.add_option("--threads", where.threads, "CPU threads (default: one for each core)")
      ->transform(decimal())
      ->type_name("N");
}

CLI::Option* add_picture(CLI::App& command, const std::string& name, std::filesystem::path& target,
                         const std::string& help) {
  const auto set = [&target](const std::string& value) { target = value; };
  return command.add_option_function<std::string>(name, set, help)->required()->type_name("FILE");
}

CLI::App* add_find(CLI::App& app, FindArguments& arguments) {
  CLI::App& command = *app.add_subcommand("find", "Find a template in a picture");
  command.footer("Example: lockon find shelf.jpg logo.png --threshold 0.8 -o found.png");
  add_picture(command, "IMAGE", arguments.image, "A JPEG, PNG, PGM or PPM picture");
  add_picture(command, "TEMPLATE", arguments.pattern, "What to look for, at the same scale");
  add_optional(command, "-o,--output", arguments.output, "Write IMAGE with the matches drawn on it")
      ->type_name("FILE");
  add_optional(command, "--scores", arguments.scores,
               "Write each place's score, white for the best")
      ->type_name("FILE");
  command.add_option("--method", arguments.method, "The score (default: ccoeff_normed)")
      ->check(CLI::IsMember({"ccoeff_normed", "ccorr_normed", "sqdiff_normed"}))
      ->type_name("NAME");
  add_optional(command, "--count", arguments.count, "At most N matches (default: 1)")
      ->transform(decimal())
      ->type_name("N");
  command
      .add_option_function<double>(
          "--threshold", [&](double score) { arguments.threshold = score; },
          "All matches that score this well or better")
      ->type_name("SCORE");
  add_device_options(command, arguments.where);
  return &command;
}

CLI::App* add_segment(CLI::App& app, SegmentArguments& arguments) {
  CLI::App& command = *app.add_subcommand("segment", "Divide a picture into regions by mean shift");
  command.footer("Example: lockon segment photo.jpg -o regions.png --min-size 200 --outline");
  add_picture(command, "IMAGE", arguments.image, "A JPEG, PNG, PGM or PPM picture");
  add_picture(command, "-o,--output", arguments.output, "The regions, each in its mean color");
  const auto add_count = [&](const std::string& name, int& target, const std::string& help) {
    return command.add_option(name, target, help)->transform(decimal())->type_name("N");
  };
  add_count("--spatial-radius", arguments.options.spatial_radius, "In pixels (default: 10)");
  command.add_option("--color-radius", arguments.options.color_radius, "Out of 255 (default: 20)")
      ->type_name("R");
  add_count("--iterations", arguments.options.iterations, "The most for each pixel (default: 5)");
  CLI::Option* size =
      add_count("--min-size", arguments.min_size, "Of a region (default: 50 pixels)");
  CLI::Option* outline =
      command.add_flag("--outline", arguments.outline, "Draw the borders in white");
  command
      .add_flag("--filter-only", arguments.filter_only, "Smooth the colors, and join no regions")
      ->excludes(size, outline);
  add_device_options(command, arguments.where);
  return &command;
}

CLI::Option* add_whole(CLI::App& command, const std::string& name, int& target,
                       const std::string& help) {
  return command.add_option(name, target, help)->transform(decimal())->type_name("N");
}

CLI::App* add_stereo(CLI::App& app, StereoArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("stereo", "Measure depth in a rectified pair of pictures");
  command.footer(
      "Example: lockon stereo left.png right.png --disparities 128 -o depth.png -o depth.pfm");
  add_picture(command, "LEFT", arguments.left, "A JPEG, PNG, PGM or PPM picture");
  add_picture(command, "RIGHT", arguments.right, "The same scene from further right");
  command
      .add_option("-o,--output", arguments.outputs,
                  "A colored picture, a .pfm of disparities or a .ply point cloud; may be repeated")
      ->required()
      ->allow_extra_args(false)
      ->type_name("FILE");
  command
      .add_option(
          "--method", arguments.method,
          "Block matching, or belief propagation in full or in constant space (default: csbp)")
      ->check(CLI::IsMember({"bm", "bp", "csbp"}))
      ->type_name("NAME");
  add_whole(command, "--disparities", arguments.disparities,
            "The range to search, in pixels (default: 64)");
  add_optional(command, "--block", arguments.block, "The side of bm's window (default: 21)")
      ->transform(decimal())
      ->type_name("N");
  command.add_flag("--refine", arguments.refine, "Move the edges of depth to those of LEFT");
  CLI::Option* q =
      add_optional(command, "--q", arguments.q, "The Q matrix of cv2.stereoRectify, for .ply")
          ->type_name("FILE");
  CLI::Option* focal =
      add_optional(command, "--focal", arguments.focal, "The focal length, in place of --q")
          ->excludes(q)
          ->type_name("PIXELS");
  command
      .add_option("--baseline", arguments.baseline, "The distance between the cameras (default: 1)")
      ->needs(focal)
      ->type_name("LENGTH");
  add_device_options(command, arguments.where);
  return &command;
}

CLI::App* add_match(CLI::App& app, MatchArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("match", "Find the same points in two pictures, with SURF");
  command.footer("Example: lockon match one.jpg two.jpg -o matches.png > matches.csv");
  add_picture(command, "FIRST", arguments.images[0], "A JPEG, PNG, PGM or PPM picture");
  add_picture(command, "SECOND", arguments.images[1], "Another view, of any size");
  add_optional(command, "-o,--output", arguments.output, "Write both, with a line for each match")
      ->type_name("FILE");
  command
      .add_option("--threshold", arguments.surf.threshold, "Lower finds more points (default: 400)")
      ->type_name("RESPONSE");
  add_optional(command, "--limit", arguments.surf.limit, "Keep each picture's N strongest points")
      ->transform(decimal())
      ->type_name("N");
  command
      .add_option("--ratio", arguments.ratio,
                  "Of a match's distance to the second best, at most (default: 0.7)")
      ->type_name("SHARE");
  command.add_flag("--mutual", arguments.mutual, "Keep only matches that are best both ways");
  command.add_flag("--upright", arguments.surf.upright, "The pictures are not turned");
  command.add_flag("--extended", arguments.surf.extended, "Use descriptors of 128 values");
  add_device_options(command, arguments.where);
  return &command;
}

/// "64x128", or one number for both.
void add_size(CLI::App& command, const std::string& name,
              const std::function<void(std::array<int, 2>)>& set, const std::string& help) {
  const auto read = [=](const std::string& text) {
    const std::size_t mark = text.find_first_of("xX,");
    const auto width = io::parse<int>(text.substr(0, mark));
    const auto height = io::parse<int>(text.substr(mark + 1));
    if (!width || !height || *width < 0 || *height < 0)
      throw CLI::ValidationError(name, "expected WIDTHxHEIGHT, not '" + text + "'");
    set({*width, *height});
  };
  command.add_option_function<std::string>(name, read, help)->type_name("WxH");
}

CLI::App* add_detect(CLI::App& app, DetectArguments& arguments) {
  CLI::App& command = *app.add_subcommand("detect", "Find objects with HOG and your linear SVM");
  command.footer("Example: lockon detect street.mp4 --weights people.txt -o detections.txt");
  HogDetectOptions& options = arguments.options;
  HogOptions& hog = options.hog;
  add_picture(command, "INPUT", arguments.input, "A picture, or anything that lockon track reads");
  add_picture(command, "--weights", arguments.weights,
              "The SVM's weights and then its bias, as text");
  add_picture(command, "-o,--output", arguments.output,
              "The MOTChallenge rows (default: standard output), or a picture with the boxes")
      ->required(false);
  add_optional(command, "--video-out", arguments.video_output,
               "Write the video with the boxes drawn on it")
      ->type_name("FILE");
  add_whole(command, "--every", arguments.every, "Search frames 0, N, 2N ... only");
  command
      .add_option("--enlarge", arguments.enlarge,
                  "Resize first, for objects smaller than the window")
      ->type_name("FACTOR");
  add_size(
      command, "--margin", [&](auto size) { arguments.margin = size; },
      "The window's border around an object, to cut from each box");
  command.add_option("--threshold", options.threshold, "The least score of a hit (default: 0)")
      ->type_name("SCORE");
  command.add_option("--scale", options.scale, "From one size to the next (default: 1.05)")
      ->type_name("FACTOR");
  add_whole(command, "--levels", options.levels, "The most sizes (default: 64)");
  add_whole(command, "--group-threshold", options.group_threshold,
            "A box needs more hits than this; 0 lists every hit (default: 2)");
  add_size(
      command, "--stride", [&](auto size) { hog.stride = size; }, "Between windows (default: 8)");
  add_size(
      command, "--padding", [&](auto size) { hog.padding = size; },
      "Around the picture (default: 0)");
  add_size(
      command, "--window", [&](auto size) { hog.window = size; },
      "As the weights were trained (default: 64x128)");
  add_size(command, "--block", [&](auto size) { hog.block = size; }, "Likewise (default: 16)");
  add_size(
      command, "--block-stride", [&](auto size) { hog.block_stride = size; },
      "Likewise (default: 8)");
  add_size(command, "--cell", [&](auto size) { hog.cell = size; }, "Likewise (default: 8)");
  add_whole(command, "--bins", hog.bins, "Likewise (default: 9)");
  command.add_flag("--signed", hog.signed_gradient, "The bins span 360 degrees");
  command.add_flag("!--no-gamma", hog.gamma, "The weights are for pixels without a square root");
  add_device_options(command, arguments.where);
  return &command;
}

int run(int count, char** words) {
  CLI::App app("Tracks objects in video, on the CPU or a GPU.", "lockon");
  app.set_version_flag("--version", "lockon " LOCKON_VERSION);
  app.require_subcommand(0, 1);
  TrackArguments track_arguments;
  EvalArguments eval_arguments;
  const CLI::App* track_command = add_track(app, track_arguments);
  const CLI::App* eval_command = add_eval(app, eval_arguments);
  FindArguments find_arguments;
  SegmentArguments segment_arguments;
  const CLI::App* find_command = add_find(app, find_arguments);
  const CLI::App* segment_command = add_segment(app, segment_arguments);
  StereoArguments stereo_arguments;
  MatchArguments match_arguments;
  DetectArguments detect_arguments;
  const CLI::App* stereo_command = add_stereo(app, stereo_arguments);
  const CLI::App* match_command = add_match(app, match_arguments);
  const CLI::App* detect_command = add_detect(app, detect_arguments);
  const CLI::App* info_command =
      app.add_subcommand("info", "Show what this build and machine can do");
  constexpr int usage_error = 2;
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    say(io::without_secrets(error.what()) + " (see --help)");
    return usage_error;
  }
  if (info_command->parsed()) return info();
  if (find_command->parsed()) return find(find_arguments);
  if (segment_command->parsed()) return segment(segment_arguments);
  if (stereo_command->parsed()) return stereo(stereo_arguments);
  if (match_command->parsed()) return match(match_arguments);
  if (detect_command->parsed()) {
    const int status = detect(detect_arguments, catch_interrupts());
    end_if_interrupted();
    return status;
  }
  if (!track_command->parsed() && !eval_command->parsed()) {
    std::cerr << app.help();
    return usage_error;
  }
  const std::stop_token stop = catch_interrupts();
  const int status =
      track_command->parsed() ? track(track_arguments, stop) : eval(eval_arguments, stop);
  end_if_interrupted();
  return status;
}

}  // namespace
}  // namespace lockon::cli

int main(int count, char** words) {
  try {
    return lockon::cli::run(count, words);
  } catch (const std::bad_alloc&) {
    lockon::cli::say("out of memory");
  } catch (const std::exception& error) {
    lockon::cli::say(error.what());
  }
  return 1;
}
