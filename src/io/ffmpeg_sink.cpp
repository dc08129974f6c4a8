#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.h"
#include "io/ffmpeg.h"
#include "io/sink.h"

namespace lockon::io {
namespace {

/// H.264 where the container takes it, since that plays everywhere; otherwise its usual codec.
const AVCodec* choose_encoder(const AVOutputFormat& format) {
  const AVCodec* x264 = av().avcodec_find_encoder_by_name("libx264");
  const std::string_view name = format.name;
  if (av().avformat_query_codec(&format, AV_CODEC_ID_H264, FF_COMPLIANCE_NORMAL) == 1 ||
      name == "mpegts") {
    return x264 != nullptr ? x264 : av().avcodec_find_encoder(AV_CODEC_ID_MPEG4);
  }
  return av().avcodec_find_encoder(format.video_codec);
}

class FfmpegSink final : public Sink {
 public:
  FfmpegSink(const std::filesystem::path& path, double frame_rate, int threads)
      : name_(path.string()), frame_rate_(frame_rate), threads_(threads) {
    if (const std::string why = why_no_ffmpeg(); !why.empty())
      fail("cannot write {}: {}", name_, why);
    const AVOutputFormat* format = av().av_guess_format(nullptr, name_.c_str(), nullptr);
    if (format != nullptr && (format->flags & AVFMT_NOFILE) == 0) codec_ = choose_encoder(*format);
    if (codec_ == nullptr || codec_->type != AVMEDIA_TYPE_VIDEO || codec_->id == AV_CODEC_ID_GIF ||
        codec_->id == AV_CODEC_ID_PNG) {
      fail("cannot write {}: expected a name that ends in .mp4, .mkv, .mov, .avi, .webm or .y4m",
           name_);
    }
    AVFormatContext* file = nullptr;
    check(av().avformat_alloc_output_context2(&file, format, nullptr, ("file:" + name_).c_str()));
    file_.reset(file);
    packet_ = own(av().av_packet_alloc());
    picture_ = own(av().av_frame_alloc());
  }

  void begin(int width, int height, ColorMatrix matrix) override {
    matrix_ = matrix;
    open_encoder(width, height);
    picture_->width = width;
    picture_->height = height;
    picture_->format = encoder_->pix_fmt;
    picture_->colorspace = encoder_->colorspace;
    picture_->color_range = encoder_->color_range;
    picture_->quality = encoder_->global_quality;
    check(av().av_frame_get_buffer(picture_.get(), 0));

    stream_ = av().avformat_new_stream(file_.get(), nullptr);
    if (stream_ == nullptr) throw std::bad_alloc();
    check(av().avcodec_parameters_from_context(stream_->codecpar, encoder_.get()));
    stream_->time_base = encoder_->time_base;
    stream_->avg_frame_rate = encoder_->framerate;
    check(av().avio_open(&file_->pb, file_->url, AVIO_FLAG_WRITE));
    check(av().avformat_write_header(file_.get(), nullptr));
  }

  Frame canvas() override {
    // The encoder may still hold the last frame's pixels.
    check(av().av_frame_make_writable(picture_.get()));
    const auto plane = [this](int index, int shrink) {
      return ImageView::packed(picture_->data[index], picture_->width / shrink,
                               picture_->height / shrink, 1, Depth::u8, picture_->linesize[index]);
    };
    return Frame::yuv(plane(0, 1), plane(1, 2), plane(2, 2), matrix_);
  }

  void commit(double seconds) override {
    const std::int64_t tick = std::llround(seconds / av_q2d(encoder_->time_base));
    last_tick_ = keeps_times_ ? std::max(tick, last_tick_ + 1) : last_tick_ + 1;
    picture_->pts = last_tick_;
    encode(picture_.get());
  }

  void finish() override {
    encode(nullptr);
    check(av().av_write_trailer(file_.get()));
    check(av().avio_closep(&file_->pb));
  }

 private:
  void check(int status) const {
    if (status < 0) fail("cannot write {}: {}", name_, av_message(status));
  }

  void open_encoder(int width, int height) {
    encoder_ = own(av().avcodec_alloc_context3(codec_));
    encoder_->width = width;
    encoder_->height = height;
    encoder_->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder_->color_range = AVCOL_RANGE_MPEG;
    constexpr std::array spaces = {AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL};
    encoder_->colorspace = spaces[std::to_underlying(matrix_)];
    encoder_->thread_count = std::min(threads_, 16);
    encoder_->framerate = av().av_d2q(frame_rate_, 65535);
    const bool h264 = codec_->id == AV_CODEC_ID_H264;
    const bool vp9 = codec_->id == AV_CODEC_ID_VP9;
    // AVI and the older codecs know only evenly spaced frames.
    keeps_times_ = (h264 || vp9) && std::string_view(file_->oformat->name) != "avi";
    encoder_->time_base = keeps_times_ ? AVRational{1, 90000} : av_inv_q(encoder_->framerate);
    if ((file_->oformat->flags & AVFMT_GLOBALHEADER) != 0) {
      encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    const auto set = [this](const char* name, const char* value) {
      av().av_opt_set(encoder_.get(), name, value, AV_OPT_SEARCH_CHILDREN);
    };
    if (h264) {
      set("preset", "veryfast");
      set("crf", "20");
    } else if (vp9) {
      set("deadline", "realtime");
      set("cpu-used", "7");
      set("crf", "28");
      set("b", "0");
    } else {
      encoder_->flags |= AV_CODEC_FLAG_QSCALE;
      encoder_->global_quality = 3 * FF_QP2LAMBDA;
    }
    check(av().avcodec_open2(encoder_.get(), codec_, nullptr));
  }

  /// Encodes `picture`, or with null whatever the encoder has held back.
  void encode(const AVFrame* picture) {
    check(av().avcodec_send_frame(encoder_.get(), picture));
    while (true) {
      const int status = av().avcodec_receive_packet(encoder_.get(), packet_.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      check(status);
      // Without a duration, players drop the last frame of an MP4.
      packet_->duration = std::llround(1 / (frame_rate_ * av_q2d(encoder_->time_base)));
      av().av_packet_rescale_ts(packet_.get(), encoder_->time_base, stream_->time_base);
      packet_->stream_index = stream_->index;
      check(av().av_interleaved_write_frame(file_.get(), packet_.get()));
    }
  }

  std::string name_;
  double frame_rate_;
  int threads_;
  const AVCodec* codec_ = nullptr;
  AvPointer<AVFormatContext> file_;
  AvPointer<AVCodecContext> encoder_;
  AvPointer<AVPacket> packet_;
  AvPointer<AVFrame> picture_;
  AVStream* stream_ = nullptr;
  ColorMatrix matrix_ = ColorMatrix::bt601;
  bool keeps_times_ = false;
  std::int64_t last_tick_ = -1;
};

}  // namespace

std::unique_ptr<Sink> create_with_ffmpeg(const std::filesystem::path& file, double frame_rate,
                                         int threads) {
  return std::make_unique<FfmpegSink>(file, frame_rate, threads);
}

}  // namespace lockon::io
