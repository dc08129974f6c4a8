#include "io/ffmpeg.h"

#include <dlfcn.h>

#include <array>

#include "core/fail.h"

namespace lockon {
namespace io {
namespace {

/// Each library's interface is stable only within the major version that lockon was built for.
void* load(std::string_view name, int major) {
  const std::string file = std::format("lib{}.so.{}", name, major);
  void* library = dlopen(std::format("{}/{}", LOCKON_FFMPEG_FOLDER, file).c_str(), RTLD_LAZY);
  if (library == nullptr) library = dlopen(file.c_str(), RTLD_LAZY);
  if (library == nullptr) {
    fail(
        "FFmpeg's libraries did not load ({}): install ffmpeg, or build lockon again for the "
        "version that you have",
        dlerror());  // NOLINT(concurrency-mt-unsafe): glibc keeps a message for each thread.
  }
  return library;
}

Ffmpeg load_all() {
  // A look-up in libavformat also searches libavcodec and libavutil, which it needs.
  const std::array libraries = {load("avformat", LIBAVFORMAT_VERSION_MAJOR),
                                load("swscale", LIBSWSCALE_VERSION_MAJOR)};
  const auto find = [&](const char* name) {
    for (void* library : libraries) {
      if (void* function = dlsym(library, name)) return function;
    }
    fail("this FFmpeg lacks {}: build lockon again for it", name);
  };
  Ffmpeg functions{};
#define LOCKON_FIND(name) functions.name = reinterpret_cast<decltype(&::name)>(find(#name));
  LOCKON_FFMPEG_FUNCTIONS(LOCKON_FIND)
#undef LOCKON_FIND
  // Failures reach the caller as errors, and the rest of FFmpeg's log is chatter.
  functions.av_log_set_level(AV_LOG_FATAL);
  return functions;
}

}  // namespace

const Ffmpeg& av() {
  static const Ffmpeg functions = load_all();
  return functions;
}

std::string av_message(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av().av_strerror(code, text.data(), text.size());
  return text.data();
}

void AvFree::operator()(AVFormatContext* file) const {
  if (file->iformat != nullptr) {
    av().avformat_close_input(&file);
  } else {
    av().avio_closep(&file->pb);
    av().avformat_free_context(file);
  }
}

}  // namespace io

std::string why_no_ffmpeg() {
  try {
    io::av();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

std::string ffmpeg_version() { return io::av().av_version_info(); }

}  // namespace lockon
