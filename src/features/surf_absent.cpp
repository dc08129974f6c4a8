#include "core/fail.h"
#include "lockon/surf.h"

namespace lockon {
namespace {

[[noreturn]] void refuse() {
  fail("SURF was left out of this build: set LOCKON_SURF=ON to have it");
}

}  // namespace

void surf(const ImageView& /*image*/, const Output& /*keypoints*/, const Output& /*descriptors*/,
          const SurfOptions& /*options*/, const ImageView& /*mask*/, const Stream& /*stream*/) {
  refuse();
}

void surf_detect(const ImageView& /*image*/, const Output& /*keypoints*/,
                 const SurfOptions& /*options*/, const ImageView& /*mask*/,
                 const Stream& /*stream*/) {
  refuse();
}

void surf_describe(const ImageView& /*image*/, const ImageView& /*given*/,
                   const Output& /*keypoints*/, const Output& /*descriptors*/,
                   const SurfOptions& /*options*/, const Stream& /*stream*/) {
  refuse();
}

bool built_with_surf() { return false; }

}  // namespace lockon
