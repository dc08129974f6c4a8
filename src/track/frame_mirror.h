#pragma once

#include "core/memory.h"
#include "track/source.h"

namespace lockon::track {

/// Lets work on one device read frames that are on another.
class FrameMirror {
 public:
  /// Copies what `source` points to, which is on `from`, and returns its like on the device of
  /// `stream`. The copy is valid for work that is queued on `stream` until the next call.
  Source bring(Source source, Device from, const Stream& stream);

  /// The queue on which frames are read from GPU `device` for work elsewhere.
  const Stream& reader(Device device);

 private:
  Buffer memory_;
  Stream reader_;
};

}  // namespace lockon::track
