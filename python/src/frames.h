#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "arrays.h"
#include "lockon/frame.h"

namespace lockon::python {

/// A `lockon.Frame`, an array or a PIL image as a `Frame`, valid for as long as this lives. To be
/// read, a type that frames cannot have is converted to float32.
class BorrowedFrame {
 public:
  /// `order` applies to a bare array. `time`, if set, replaces the frame's own.
  BorrowedFrame(nb::handle source, PixelFormat order, std::optional<double> time, Access access,
                const ChooseStream& choose);

  [[nodiscard]] const Frame& frame() const { return frame_; }

 private:
  std::vector<Array> arrays_;
  Frame frame_;
};

/// Reads "bgr" or "rgb".
PixelFormat parse_order(std::string_view name);

/// For work that needs its frames on the CPU.
Stream refuse_gpu(Device device, const Stream* current);

/// A `lockon.Frame` over `frame`, which is on the CPU and kept alive by `memory`.
nb::object to_python(const Frame& frame, std::shared_ptr<const void> memory);

/// `Frame.to_array`.
nb::object frame_to_array(nb::handle source, std::string_view order);

}  // namespace lockon::python
