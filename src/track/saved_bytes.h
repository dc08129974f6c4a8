#pragma once

// The plain values that a saved tracker is made of. They are little-endian and unpadded.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "core/fail.h"

namespace lockon::track {

static_assert(std::endian::native == std::endian::little);

/// Each step is one to one, so a change within any 8 aligned bytes always changes the result.
inline std::uint64_t checksum(std::span<const std::byte> bytes) {
  std::uint64_t sum = bytes.size();
  const auto add = [&](std::size_t at, std::size_t count) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, count);
    sum = std::rotl((sum ^ word) * 0x9E3779B97F4A7C15U, 29);
  };
  std::size_t at = 0;
  for (; at + sizeof sum <= bytes.size(); at += sizeof sum) add(at, sizeof sum);
  if (at < bytes.size()) add(at, bytes.size() - at);
  return sum;
}

class ByteWriter {
 public:
  /// Appends `count` bytes for the caller to fill.
  std::byte* extend(std::size_t count) {
    bytes.resize(bytes.size() + count);
    return bytes.data() + bytes.size() - count;
  }
  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::memcpy(extend(sizeof value), &value, sizeof value);
  }

  std::vector<std::byte> bytes;
};

class ByteReader {
 public:
  explicit ByteReader(std::span<const std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::size_t left() const { return bytes_.size(); }
  std::span<const std::byte> take(std::size_t count) {
    if (count > left()) fail("it is cut short");
    const std::span taken = bytes_.first(count);
    bytes_ = bytes_.subspan(count);
    return taken;
  }
  template <class T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  std::span<const std::byte> bytes_;
};

}  // namespace lockon::track
