#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/fail.h"
#include "io/ffmpeg.h"
#include "io/ffmpeg_demuxer.h"
#include "io/source.h"
#include "lockon/limits.h"

namespace lockon::io {
namespace {

/// A video file. A frame's index is the number of frames decoded before it, since no container's
/// timestamps or tables give that for certain.
class FfmpegSource final : public Source {
 public:
  FfmpegSource(const std::filesystem::path& path, VideoOptions options)
      : options_(std::move(options)),
        demuxer_(path, options_.stop),
        frame_rate_(demuxer_.frame_rate() > 0 ? demuxer_.frame_rate() : options_.frame_rate),
        strict_(!options_.ignore_damage && !demuxer_.is_live()) {
    if (options_.reverse && !std::filesystem::is_regular_file(path)) {
      fail("cannot read {} backward: save it to a file first", demuxer_.name());
    }
    open_decoder();
  }

  [[nodiscard]] Facts facts() const override {
    return {.frame_rate = frame_rate_,
            .frames = demuxer_.estimated_frames(),
            .live = demuxer_.is_live()};
  }

  std::optional<VideoFrame> read() override {
    AvPointer<AVFrame> picture = sought_ ? std::move(sought_) : decode();
    if (!picture) return {};
    const double time = count(*picture);
    VideoFrame result = viewer_.view(std::move(picture), demuxer_.stream());
    result.index = next_ - 1;
    result.frame.time = time;
    return result;
  }

  int seek(int index) override {
    if (index < next_) go_back(index);
    while (next_ < index) {
      const AvPointer<AVFrame> picture = decode();
      if (!picture) break;
      count(*picture);
    }
    return next_;
  }

 private:
  struct Stamp {
    std::int64_t timestamp = AV_NOPTS_VALUE;
    double seconds = 0;
  };

  void open_decoder() {
    const AVStream& stream = demuxer_.stream();
    const AVCodec* codec = av().avcodec_find_decoder(stream.codecpar->codec_id);
    if (codec == nullptr) {
      fail("cannot read {}: this FFmpeg has no decoder for {}", demuxer_.name(),
           av().avcodec_get_name(stream.codecpar->codec_id));
    }
    decoder_ = own(av().avcodec_alloc_context3(codec));
    int status = av().avcodec_parameters_to_context(decoder_.get(), stream.codecpar);
    decoder_->pkt_timebase = stream.time_base;
    decoder_->thread_count = std::min(options_.threads, 16);
    // Each thread that takes whole frames would add a frame of delay.
    if (demuxer_.is_live()) decoder_->thread_type = FF_THREAD_SLICE;
    decoder_->max_pixels = limits::file_pixels;
    // By default a decoder hides damage behind a guess at the picture.
    // That of TIFF would take any tag that it does not know for damage.
    if (strict_ && codec->id != AV_CODEC_ID_TIFF) decoder_->err_recognition |= AV_EF_EXPLODE;
    if (status >= 0) status = av().avcodec_open2(decoder_.get(), codec, nullptr);
    if (status < 0) fail("cannot decode {}: {}", demuxer_.name(), av_message(status));
    draining_ = false;
  }

  [[noreturn]] void fail_damaged(std::string_view why) const {
    fail("{} is damaged at frame {}: {}", demuxer_.name(), next_, why);
  }

  /// The next picture, or null at the end.
  AvPointer<AVFrame> decode() {
    AvPointer<AVFrame> picture = own(av().av_frame_alloc());
    // While draining, each thread of the decoder may still have an error to report.
    for (int failures = 0; failures < 64 && !options_.stop.stop_requested();) {
      int status = av().avcodec_receive_frame(decoder_.get(), picture.get());
      if (status == 0) {
        if (strict_) check_whole(*picture);
        return picture;
      }
      if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && draining_)) break;
      if (status == AVERROR(EAGAIN)) {
        const AVPacket* packet = demuxer_.next(strict_);
        draining_ = packet == nullptr;
        status = av().avcodec_send_packet(decoder_.get(), packet);
      }
      if (status < 0 && strict_) fail_damaged(av_message(status));
      failures += int{draining_};
    }
    if (!demuxer_.damage().empty()) fail_damaged(demuxer_.damage());
    return nullptr;
  }

  void check_whole(const AVFrame& picture) const {
    if (picture.decode_error_flags != 0 || (picture.flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      fail_damaged("part of the picture does not decode");
    }
    if (!demuxer_.damage().empty() && picture.pts > demuxer_.last_decode_time()) {
      fail_damaged(demuxer_.damage());
    }
  }

  /// Takes `picture` as frame `next_`, and returns its time.
  double count(const AVFrame& picture) {
    const int index = next_++;
    if (index < std::ssize(stamps_)) return stamps_[index].seconds;
    const std::int64_t timestamp = picture.best_effort_timestamp;
    const bool known = timestamp != AV_NOPTS_VALUE;
    const bool rises = known && last_.timestamp != AV_NOPTS_VALUE && timestamp > last_.timestamp;
    double seconds = index == 0 ? 0 : last_.seconds + (1 / frame_rate_);
    if (rises) {
      const double ticks = static_cast<double>(timestamp) - static_cast<double>(origin_.timestamp);
      seconds = origin_.seconds + (ticks * av_q2d(demuxer_.stream().time_base));
    } else {
      // The clock is missing or has jumped back, as in joined recordings, so it starts anew here.
      origin_ = {.timestamp = timestamp, .seconds = seconds};
      seekable_ = index == 0 && known;
    }
    last_ = {.timestamp = timestamp, .seconds = seconds};
    if (options_.reverse) stamps_.push_back(last_);
    return seconds;
  }

  /// Returns to frame `index`, or to the start if timestamps cannot find it.
  void go_back(int index) {
    // These frames were whole the first time, and entering between them gives false alarms.
    strict_ = false;
    // A seek may land after its aim, or on a keyframe that the wanted frame comes before.
    for (std::int64_t lead = 0; seekable_ && lead < index; lead = (4 * lead) + 16) {
      if (!demuxer_.seek(stamps_[index - lead].timestamp)) break;
      open_decoder();
      const std::int64_t wanted = stamps_[index].timestamp;
      sought_ = decode();
      while (sought_ && sought_->best_effort_timestamp < wanted) sought_ = decode();
      if (sought_ && sought_->best_effort_timestamp == wanted) {
        next_ = index;
        return;
      }
    }
    sought_.reset();
    demuxer_.open();
    open_decoder();
    next_ = 0;
  }

  VideoOptions options_;
  Demuxer demuxer_;
  double frame_rate_;
  bool strict_;
  AvPointer<AVCodecContext> decoder_;
  bool draining_ = false;
  PictureViewer viewer_;
  int next_ = 0;
  AvPointer<AVFrame> sought_;  // Frame `next_`, if a seek has decoded it.
  Stamp origin_;               // A frame from which the clock has run without a break.
  Stamp last_;
  bool seekable_ = false;      // Whether a timestamp identifies a frame.
  std::vector<Stamp> stamps_;  // Of each frame seen, when reading backward.
};

}  // namespace

std::unique_ptr<Source> open_with_ffmpeg(const std::filesystem::path& file,
                                         const VideoOptions& options) {
  return std::make_unique<FfmpegSource>(file, options);
}

}  // namespace lockon::io
