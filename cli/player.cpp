#include "player.h"

#include <format>
#include <utility>

#include "commands.h"
#include "debug_picture.h"
#include "lockon/error.h"

namespace lockon::cli {

using namespace std::chrono_literals;

const std::string_view Player::help =
    "drag: add a target | click, then drag: correct it | right click: drop it | space: pause | "
    "right arrow: step | d: debug view | q: quit";

Player::Player(Options options) : options_(std::move(options)) {}

bool Player::present(TrackedFrame& result, Tracker& tracker) {
  result_ = &result;
  tracker_ = &tracker;
  step_ = false;
  update_seconds_ =
      std::lerp(update_seconds_, result.update_seconds, update_seconds_ > 0 ? 0.1 : 1);
  const double time = result.video.frame.time.value_or(0);
  const std::chrono::duration<double> interval(
      options_.live ? 0 : std::min(std::abs(time - std::exchange(last_time_, time)), 1.0));
  due_ = std::max(due_ + std::chrono::duration_cast<Clock::duration>(interval), Clock::now());
  for (bool changed = true; !quit_ && !options_.stop.stop_requested();) {
    if (std::exchange(changed, false)) draw();
    // A box that is being drawn belongs to the frame under it.
    const bool held = !step_ && (options_.paused || (drag_start_ && !options_.live));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(due_ - Clock::now());
    std::optional<Event> event = window_.next_event(held ? 50ms : std::clamp(left, 0ms, 50ms));
    if (!event && !held && left <= 0ms) break;
    for (; event; event = step_ ? std::nullopt : window_.next_event(0ms)) changed |= handle(*event);
    if (step_) break;
  }
  return !quit_;
}

bool Player::handle(const Event& event) {
  using enum Event::Kind;
  switch (event.kind) {
    case key:
      press_key(event.key);
      break;
    case press:
      drag_start_ = mouse_ = event.at;
      break;
    case move:
      mouse_ = event.at;
      return drag_start_.has_value();
    case release:
      finish_drag(event.at);
      break;
    case right_click:
      drop(target_at(event.at));
      break;
    case close:
      quit_ = !debug_window_;
      debug_window_.reset();
      break;
    case exposed:
      break;
  }
  if (options_.editable) result_->tracks = tracker_->tracks();
  return true;
}

void Player::press_key(char key) {
  if (key == ' ') options_.paused = !options_.paused;
  if (key == Event::right_arrow || key == 'n') step_ = options_.paused = true;
  if (key == Event::erase) drop(selected_);
  if (key == 'd' && debug_window_) {
    debug_window_.reset();
  } else if (key == 'd' && options_.editable) {
    debug_window_.emplace();
  }
  if (key == 'q') quit_ = true;
  if (key == Event::escape) {
    quit_ = !selected_ && !drag_start_;
    selected_.reset();
    drag_start_.reset();
  }
}

void Player::finish_drag(Point at) {
  const std::optional<Point> from = std::exchange(drag_start_, std::nullopt);
  if (!from) return;
  const Box box = box_between(*from, at);
  std::optional<int> id = std::exchange(selected_, std::nullopt);
  constexpr float slip = 3;  // Of a hand that clicks.
  if (box.width < slip && box.height < slip) {
    selected_ = target_at(at);
    return;
  }
  if (!options_.editable) return;
  if (options_.one_target && !result_->tracks.empty()) id = result_->tracks.front().id;
  try {
    if (id && tracker_->contains(*id)) {
      tracker_->correct(*id, result_->video.frame, box);
    } else {
      tracker_->add(result_->video.frame, box);
    }
  } catch (const Error& error) {
    say(error.what());
  }
}

/// The smallest target there, which is the only way to reach one that lies inside another.
std::optional<int> Player::target_at(Point at) const {
  const Track* found = nullptr;
  for (const Track& track : result_->tracks) {
    const Box& box = track.box;
    const bool inside =
        at.x >= box.x && at.y >= box.y && at.x <= box.x + box.width && at.y <= box.y + box.height;
    if (inside && (found == nullptr || box.area() < found->box.area())) found = &track;
  }
  return found != nullptr ? std::optional(found->id) : std::nullopt;
}

void Player::drop(std::optional<int> id) {
  if (options_.editable && id && tracker_->contains(*id)) tracker_->remove(*id);
}

void Player::draw() {
  const std::span<const Track> tracks = result_->tracks;
  const auto selected = std::ranges::find(tracks, selected_, &Track::id);
  std::optional<Box> marked;
  if (selected == tracks.end()) {
    selected_.reset();
  } else {
    marked = selected->box;
  }
  if (drag_start_) marked = box_between(*drag_start_, mouse_);
  const auto lost = std::ranges::count(tracks, true, &Track::lost);
  std::string title =
      std::format("lockon | frame {} | {} tracking, {} lost | {:.2f} ms an update",
                  result_->video.index, std::ssize(tracks) - lost, lost, 1000 * update_seconds_);
  if (options_.paused) title += " | paused";
  if (selected_) title += std::format(" | #{} selected", *selected_);
  if (tracks.empty() && options_.editable) title += " | drag a box around a target";
  window_.show(title, result_->video.frame, tracks, marked);
  if (debug_window_ && !tracks.empty()) draw_debug_view(selected_.value_or(tracks.front().id));
}

void Player::draw_debug_view(int id) {
  const Image picture = debug_picture(tracker_->inspect(id, result_->video.frame), true, true);
  debug_window_->show(std::format("hypotheses of #{}", id), picture);
}

}  // namespace lockon::cli
