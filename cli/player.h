#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string_view>

#include "lockon/video_tracker.h"
#include "window.h"

namespace lockon::cli {

/// The window of `lockon track --show`: plays results at the video's pace, and lets the user add,
/// correct and drop targets.
class Player {
 public:
  struct Options {
    bool paused = false;
    bool live = false;        ///< Frames come at their own pace, so none is held back.
    bool editable = true;     ///< False for results that were made beforehand.
    bool one_target = false;  ///< A new box corrects the target that there is.
    std::stop_token stop;
  };
  static const std::string_view help;

  explicit Player(Options options);

  /// Shows `result` until the next frame is due. The user's edits change `tracker` and
  /// `result.tracks`. Returns false if the user has quit.
  bool present(TrackedFrame& result, Tracker& tracker);

 private:
  using Clock = std::chrono::steady_clock;

  /// Returns whether the picture has changed.
  bool handle(const Event& event);
  void press_key(char key);
  void finish_drag(Point at);
  [[nodiscard]] std::optional<int> target_at(Point at) const;
  void drop(std::optional<int> id);
  void draw();
  void draw_debug_view(int id);

  Options options_;
  Window window_;
  std::optional<Window> debug_window_;
  TrackedFrame* result_ = nullptr;  // These two are set during `present`.
  Tracker* tracker_ = nullptr;
  bool step_ = false;
  bool quit_ = false;
  std::optional<int> selected_;
  std::optional<Point> drag_start_;
  Point mouse_;
  Clock::time_point due_;  // When the frame before was to be shown,
  double last_time_ = 0;   // and its time in the video.
  double update_seconds_ = 0;
};

}  // namespace lockon::cli
