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
  // Failures reach the caller as errors, and the rest of FFmpeg's log is chatter, which may
  // hold a URL's password.
  functions.av_log_set_level(AV_LOG_PANIC);
  return functions;
}

}  // namespace

const Ffmpeg& av() {
  static const Ffmpeg functions = load_all();
  return functions;
}

const AVInputFormat* camera_format() {
  static const AVInputFormat* const format = [] {
    // Its major version has always been that of libavformat.
    void* add_devices = dlsym(load("avdevice", LIBAVFORMAT_VERSION_MAJOR), "avdevice_register_all");
    if (add_devices != nullptr) reinterpret_cast<void (*)()>(add_devices)();
    return av().av_find_input_format("v4l2");
  }();
  if (format == nullptr) fail("this FFmpeg cannot read cameras: it lacks Video4Linux");
  return format;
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
