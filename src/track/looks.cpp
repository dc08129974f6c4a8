#include "track/looks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "exec/dispatch.h"
#include "exec/thread_pool.h"

namespace lockon::track {
namespace {

void hold_at_least(Buffer& buffer, std::size_t bytes, Device device) {
  if (buffer.size() < bytes) buffer = Buffer::host_visible(device, std::bit_ceil(bytes));
}

template <class T>
const T* make_visible(const std::vector<T>& values, Buffer& buffer, Device device) {
  hold_at_least(buffer, values.size() * sizeof(T), device);
  std::memcpy(buffer.data(), values.data(), values.size() * sizeof(T));
  return buffer.data<T>();
}

}  // namespace

Looks roots_of(const Looks& looks) {
  Looks roots;
  for (int i = 0; i < Looks::bins; ++i) roots.values[i] = std::sqrt(looks.values[i]);
  return roots;
}

float unlikeness(const Looks& a, const Looks& b) {
  constexpr int width = 8;  // Separate sums make the loop a vector one.
  static_assert(Looks::bins % width == 0);
  std::array<float, width> sums{};
  for (int i = 0; i < Looks::bins; i += width) {
    for (int k = 0; k < width; ++k) sums[k] += a.values[i + k] * b.values[i + k];
  }
  return std::sqrt(std::max(0.0F, 1 - std::reduce(sums.begin(), sums.end())));
}

void blend(Looks& looks, const Looks& roots, float rate) {
  for (int i = 0; i < Looks::bins; ++i) {
    // The floor keeps a color that is seen no more from fading into slow, subnormal numbers.
    const float seen = (roots.values[i] * roots.values[i]) + 1e-12F;
    looks.values[i] = ((1 - rate) * looks.values[i]) + (rate * seen);
  }
}

void LooksBatch::clear() {
  sources_.clear();
  sightings_.clear();
}

std::size_t LooksBatch::add(const Source& source, std::span<const Detection> detections) {
  const std::size_t first = sightings_.size();
  for (const Detection& detection : detections) {
    sightings_.push_back({.box = detection.box, .source = static_cast<int>(sources_.size())});
  }
  sources_.push_back(source);
  return first;
}

void LooksBatch::run(const Stream& stream, int threads) {
  if (sightings_.empty()) return;
  const Device device = stream.device();
  hold_at_least(roots_, sightings_.size() * sizeof(Looks), device);
  const Source* sources = make_visible(sources_, visible_sources_, device);
  const Sighting* sightings = make_visible(sightings_, visible_sightings_, device);
  const int count = static_cast<int>(sightings_.size());
  const int part = device.is_cuda() ? count : 64;
  exec::parallel_for((count + part - 1) / part, threads, [&](int index) {
    const int first = index * part;
    exec::run(LooksJob{.sources = sources,
                       .sightings = sightings + first,
                       .roots = roots_.data<Looks>() + first,
                       .count = std::min(part, count - first)},
              stream);
  });
}

}  // namespace lockon::track
