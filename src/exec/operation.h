#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "core/fail.h"
#include "exec/dispatch.h"
#include "exec/scratch.h"
#include "lockon/output.h"

namespace lockon::exec {

/// The depths or the channel counts that an argument may have. Empty means any.
using Depths = std::initializer_list<Depth>;
using Channels = std::initializer_list<int>;

/// What an operator needs of an output's memory.
enum class Writes : std::uint8_t {
  apart,     ///< It must not overlap an input.
  in_place,  ///< It may also be exactly an input.
  masked,    ///< Likewise, and some pixels keep their values, which are 0 in new memory.
};

/// The arguments of one call of an operator:
///
///     Operation op("blur", stream);
///     const ImageView from = op.input(image, "image", {Depth::u8, Depth::f32});
///     op.require(size > 0, "`size` is {}: expected 1 or more", size);
///     op.run(BlurJob{.from = from, .to = op.output(out, "out", from.shape()), .size = size});
///     op.finish();
///
/// The views that it returns have packed rows, so that kernels need know no other kind: any other
/// passes through scratch. Use those views, since an output may replace the image that was passed.
class Operation {
 public:
  Operation(const char* name, const Stream& stream);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation();

  /// The first input decides the device.
  ImageView input(const ImageView& image, const char* name, Depths depths = {},
                  Channels channels = {});
  /// The same as it lies, for a kernel that takes any strides.
  ImageView strided_input(const ImageView& image, const char* name, Depths depths = {},
                          Channels channels = {});
  /// Decides the device, for an operator whose first image is not an input.
  void place(const ImageView& image, const char* name) { check(image, name); }
  /// An input of exactly `shape`, or a single image of it that serves the whole batch.
  ImageView input_of(const ImageView& image, const char* name, const ImageShape& shape);
  /// One u8 for each pixel of `shape`. A view with no data means no mask, and is returned as it is.
  ImageView mask(const ImageView& mask, const ImageShape& shape);
  /// Follows all inputs.
  ImageView output(const Output& out, const char* name, const ImageShape& shape,
                   Writes writes = Writes::apart);

  /// Uninitialized memory that lasts as long as the operation.
  ImageView scratch(const ImageShape& shape);
  template <class T>
  T* scratch(std::size_t count) {
    return static_cast<T*>(scratch_bytes(count * sizeof(T)));
  }
  /// `values` where kernels can read them. They need not outlive the operation.
  template <class T>
  const T* upload(std::span<const T> values) {
    return static_cast<const T*>(upload_bytes(values.data(), values.size_bytes()));
  }

  /// Throws, with the operator's name before the message, unless `condition` holds.
  template <class... Args>
  void require(bool condition, std::format_string<Args...> format, Args&&... args) const {
    if (!condition) refuse(format.get(), std::make_format_args(args...));
  }

  /// The stream of the work. Pass it to the operators that this one is made of.
  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Device device() const { return stream_.device(); }

  template <class Job>
  void run(const Job& job) const {
    exec::run(job, stream_);
  }
  /// Completes the outputs, and waits for a GPU if the caller gave no stream.
  void finish();

 private:
  struct Argument {
    const char* name;
    ImageView given;
    void* staged;  // Scratch to copy to `given` at the end.
  };
  static constexpr int most_arguments = 8;
  static constexpr int most_scratch = 24;

  [[noreturn]] void refuse(std::string_view format, std::format_args args) const;
  void check(const ImageView& image, const char* name);
  void check_shape(const ImageView& image, const char* name, const ImageShape& shape) const;
  void* scratch_bytes(std::size_t bytes);
  const void* upload_bytes(const void* values, std::size_t bytes);

  const char* name_;
  Stream stream_;
  const char* first_ = nullptr;  // The argument that decided the device.
  bool wait_ = false;
  int argument_count_ = 0;
  int output_count_ = 0;
  int scratch_count_ = 0;
  std::array<std::optional<Argument>, most_arguments> arguments_;
  std::array<Image, 4> replaced_;
  std::array<std::optional<Scratch>, most_scratch> scratch_;
};

/// Whether two views may share a byte. Regions side by side, and channels of one image, do not.
bool overlap(const ImageView& a, const ImageView& b);

}  // namespace lockon::exec
