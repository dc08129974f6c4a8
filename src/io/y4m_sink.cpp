#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "core/fail.h"
#include "io/file.h"
#include "io/sink.h"

namespace lockon::io {
namespace {

constexpr std::string_view marker = "FRAME\n";

class Y4mSink final : public Sink {
 public:
  Y4mSink(fs::path path, double frame_rate) : path_(std::move(path)), frame_rate_(frame_rate) {}

  void begin(int width, int height, ColorMatrix /*matrix*/) override {
    width_ = width;
    height_ = height;
    record_ = marker;
    record_.resize(marker.size() + (std::size_t{3} * width * height / 2));
    file_.emplace(File::create(path_));
    // This denominator is exact for whole rates and for those of NTSC, such as 30000:1001.
    constexpr std::int64_t seconds = 1001000;
    const std::int64_t frames = std::max(1LL, std::llround(frame_rate_ * seconds));
    const std::int64_t common = std::gcd(frames, seconds);
    append(std::format("YUV4MPEG2 W{} H{} F{}:{} Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", width,
                       height, frames / common, seconds / common));
  }

  Frame canvas() override {
    const char* y = record_.data() + marker.size();
    const std::size_t pixels = std::size_t{1} * width_ * height_;
    return Frame::yuv(ImageView::packed(y, width_, height_, 1),
                      ImageView::packed(y + pixels, width_ / 2, height_ / 2, 1),
                      ImageView::packed(y + pixels + (pixels / 4), width_ / 2, height_ / 2, 1));
  }

  void commit(double /*seconds*/) override { append(record_); }
  void finish() override { file_.reset(); }

 private:
  void append(std::string_view bytes) {
    if (file_ && !file_->write(bytes)) fail("cannot write {}: the pipe is closed", file_->name());
  }

  fs::path path_;
  double frame_rate_;
  int width_ = 0;
  int height_ = 0;
  std::string record_;
  std::optional<File> file_;
};

}  // namespace

std::unique_ptr<Sink> create_y4m(const fs::path& file, double frame_rate) {
  return std::make_unique<Y4mSink>(file, frame_rate);
}

}  // namespace lockon::io
