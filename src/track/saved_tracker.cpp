// A saved tracker holds, in this order:
//
//   the signature, and the version (u32)
//   the parameters, then the association options: a count (u32), and each as a name and an f64
//   give_up_after and the last frame's time (f64, NaN for none), and the usual interval (f64)
//   the next id, and the frame's width and height (i32)
//   the bytes in a `History`, a `TargetState` and a model, and the number of targets (u32)
//   each target by rising id: its id (i32), and those three
//   a checksum of all before it (u64)
//
// A change in the meaning of any of these takes a new version, and a reader for the old one.

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "lockon/limits.h"
#include "track/saved_bytes.h"
#include "track/tracker_state.h"

namespace lockon {
namespace {

using track::ByteReader;
using track::ByteWriter;

constexpr std::array<char, 8> signature = {'l', 'o', 'c', 'k', 'o', 'n', '\r', '\n'};
constexpr std::uint32_t version = 1;
constexpr double none = std::numeric_limits<double>::quiet_NaN();

using Sizes = std::array<std::uint32_t, 3>;
Sizes sizes_for(const TrackerParameters& parameters) {
  return {sizeof(track::History), sizeof(track::TargetState),
          static_cast<std::uint32_t>(track::model_bytes(parameters))};
}
std::size_t target_bytes(const Sizes& sizes) {
  return sizeof(int) + sizes[0] + sizes[1] + sizes[2];
}

template <class Options>
void put_named(ByteWriter& out, const Options& options) {
  out.put(static_cast<std::uint32_t>(Options::names().size()));
  for (const std::string_view name : Options::names()) {
    out.put(static_cast<std::uint8_t>(name.size()));
    for (const char letter : name) out.put(letter);
    out.put(options.get(name));
  }
}

/// An option that is not named keeps its default.
template <class Options>
void get_named(ByteReader& in, Options& options) {
  for (auto count = in.get<std::uint32_t>(); count > 0; --count) {
    std::string name(in.get<std::uint8_t>(), '?');
    for (char& letter : name) {
      if (const char read = in.get<char>(); read >= ' ' && read <= '~') letter = read;
    }
    options.set(name, in.get<double>());
  }
}

std::optional<double> get_optional(ByteReader& in) {
  const auto value = in.get<double>();
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

void require(bool sound, std::string_view what) {
  if (!sound) fail("{} is out of range", what);
}

template <class T>
bool within(T value, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  return value >= low && value <= high;
}
bool within(track::Vector2 v, float low, float high) {
  return within(v.x, low, high) && within(v.y, low, high);
}

/// Becomes the next word of the input, checked as the type that it initializes.
struct Word {
  ByteReader* in;

  template <class T>
    requires(std::is_arithmetic_v<T> && sizeof(T) == 4)
  operator T() const {  // NOLINT(google-explicit-constructor): the conversion tells the type.
    const T value = in->get<T>();
    if constexpr (std::is_floating_point_v<T>) {
      require(std::isfinite(value), "a number in a target's state");
    } else {
      require(std::cmp_greater_equal(value, -1), "a count in a target's state");
    }
    return value;
  }
};

/// Reads a struct that holds only floats and ints, at any depth, without naming its members.
template <class Plain>
Plain get_words(ByteReader& in) {
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
    return Plain{(static_cast<void>(Index), Word{&in})...};
#pragma GCC diagnostic pop
  }(std::make_index_sequence<sizeof(Plain) / 4>());
}

void check(const track::TargetState& state) {
  require(track::is_sound(state.pose), "a target's pose");
  require(within(state.velocity, -1e7F, 1e7F), "a target's velocity");
  require(within(state.extent, 0.1F, 1024), "a target's size in its window");
  require(within(state.first_size, 1e-6F, 1e7F), "a target's first size");
  require(within(state.score, 0, 1), "a target's score");
  require(
      within(state.lost_frames, 0, track::most_frames) && within(state.age, 0, track::most_frames),
      "a target's count of frames");
}

void check(const track::History& history) {
  const track::Course& course = history.course;
  require(within(history.first_angle, -4, 4), "a target's first angle");
  require(
      history.lost_seconds >= 0 && history.seconds_since_hit >= 0 && history.seconds_missed >= 0,
      "a target's time lost");
  require(within(history.hits, 0, INT_MAX / 2) && within(history.misses, 0, INT_MAX / 2) &&
              history.detection < limits::targets,
          "a target's count of detections");
  require(within(history.shift, -1e9F, 1e9F) && within(history.stretch, 1e-9F, 1e9F),
          "a target's correction");
  require(within(history.looks_weight, 0, 1e3F) &&
              std::ranges::all_of(history.looks.values, [](float v) { return within(v, 0, 2); }),
          "a target's looks");
  if (history.hits == 0) return;
  require(within(course.center, -1e12F, 1e12F) && within(course.velocity, -1e12F, 1e12F) &&
              within(course.size, 1e-6F, 1e7F) && within(course.center_variance, 0, 1e6F) &&
              within(course.covariance, 0, 1e6F) && within(course.velocity_variance, 0, 1e6F),
          "a target's course");
}

void check_model(std::span<const std::byte> model) {
  unsigned infinite = 0;
  for (std::size_t at = 0; at + sizeof(float) <= model.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, model.data() + at, sizeof value);
    infinite |= std::isfinite(value) ? 0U : 1U;
  }
  require(infinite == 0, "a number in a target's model");
}

/// What lies between the version and the checksum, once both are found good.
ByteReader open(std::span<const std::byte> saved) {
  ByteReader in(saved);
  if (in.get<std::array<char, 8>>() != signature) fail("it was not saved by lockon");
  if (const auto found = in.get<std::uint32_t>(); found != version) {
    fail("it has version {}, and this lockon reads version {}", found, version);
  }
  const ByteReader body(in.take(in.left() - std::min(in.left(), sizeof(std::uint64_t))));
  const auto sum = in.get<std::uint64_t>();
  if (sum != track::checksum(saved.first(saved.size() - sizeof sum))) {
    fail("it is damaged or cut short");
  }
  return body;
}

}  // namespace

std::vector<std::byte> Tracker::save() const {
  State& state = *state_;
  const Sizes sizes = sizes_for(state.options.parameters);
  ByteWriter out;
  out.put(signature);
  out.put(version);
  put_named(out, state.options.parameters);
  put_named(out, state.options.association);
  out.put(state.options.give_up_after.value_or(none));
  out.put(state.clock.last_time.value_or(none));
  out.put(state.clock.interval);
  out.put(static_cast<int>(state.next_id));
  out.put(static_cast<int>(state.frame_size.x));
  out.put(static_cast<int>(state.frame_size.y));
  out.put(sizes);
  out.put(static_cast<std::uint32_t>(state.targets.size()));
  out.bytes.reserve(out.bytes.size() + (state.targets.size() * target_bytes(sizes)) +
                    sizeof(std::uint64_t));
  for (const track::Target& target : state.targets.all()) {
    out.put(target.id);
    out.put(target.history);
    out.put(target.state);
    copy_bytes(target.model, out.extend(sizes[2]), sizes[2], state.resources->batch.stream());
  }
  out.put(track::checksum(out.bytes));
  return std::move(out.bytes);
}

Tracker Tracker::load(std::span<const std::byte> saved, std::optional<Device> device,
                      int threads) try {
  ByteReader in = open(saved);
  TrackerOptions options{.device = device, .threads = threads};
  get_named(in, options.parameters);
  get_named(in, options.association);
  options.give_up_after = get_optional(in);
  Tracker tracker(options);
  State& state = *tracker.state_;

  using Clock = track::FrameClock;
  state.clock = {.last_time = get_optional(in), .interval = in.get<double>()};
  require(std::isfinite(state.clock.last_time.value_or(0)) &&
              (state.clock.interval == 0 ||
               within(state.clock.interval, Clock::shortest, Clock::longest)),
          "the time");
  state.next_id = in.get<int>();
  require(state.next_id >= 0, "the next id");
  state.frame_size = {.x = static_cast<float>(in.get<int>()),
                      .y = static_cast<float>(in.get<int>())};
  const Sizes sizes = sizes_for(options.parameters);
  if (in.get<Sizes>() != sizes) fail("its targets do not have the size that its parameters imply");
  const auto count = in.get<std::uint32_t>();
  // The input holds every model in full, so it cannot ask for more memory than it takes itself.
  require(count <= limits::targets && count * target_bytes(sizes) == in.left(),
          "the number of targets");
  require(within(state.frame_size, count > 0 ? 1 : 0, limits::frame_side), "the frame's size");

  auto& [batch, models] = state.settle(Device::cpu());
  state.device_decided = device.has_value();
  models.reserve(count, batch.stream());
  state.targets.reserve(count);
  for (int last_id = -1; in.left() > 0;) {
    const track::Target target{.id = in.get<int>(),
                               .history = get_words<track::History>(in),
                               .state = get_words<track::TargetState>(in),
                               .model = models.take()};
    require(target.id > last_id && target.id < state.next_id, "a target's id");
    last_id = target.id;
    check(target.history);
    check(target.state);
    const std::span model = in.take(sizes[2]);
    check_model(model);
    copy_bytes(model.data(), target.model, model.size(), batch.stream());
    state.targets.insert(target);
  }
  return tracker;
} catch (const Error& error) {
  fail("cannot load the saved tracker: {}", error.what());
}

}  // namespace lockon
