// The video calls of a build without FFmpeg.

#include "core/fail.h"
#include "io/address.h"
#include "io/sink.h"
#include "io/source.h"

namespace lockon {

std::string why_no_ffmpeg() { return "this lockon was built without FFmpeg"; }

std::string ffmpeg_version() { fail("{}", why_no_ffmpeg()); }

std::unique_ptr<io::Source> io::open_with_ffmpeg(const std::filesystem::path& file,
                                                 const VideoOptions& /*options*/) {
  fail("cannot read {}: {}. It reads Y4M, and folders of JPEG, PNG, PGM or PPM images",
       io::without_secrets(file.native()), why_no_ffmpeg());
}

std::unique_ptr<io::Sink> io::create_with_ffmpeg(const std::filesystem::path& file,
                                                 double /*frame_rate*/, int /*threads*/) {
  fail("cannot write {}: {}. It writes .y4m files", file.string(), why_no_ffmpeg());
}

}  // namespace lockon
