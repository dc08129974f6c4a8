#include "lockon/pixel.h"

#include <numbers>

#include "exec/copy_job.h"
#include "exec/operation.h"
#include "pixel/pixel_job.h"

namespace lockon {
namespace {

using exec::Writes;
using Kind = ArithmeticJob::Kind;

/// Fills in the operands of `job`, an image first, and returns that image's shape.
template <class Job>
ImageShape take_operands(exec::Operation& op, const ImageOrScalar& a, const ImageOrScalar& b,
                         Job& job) {
  op.require(!a.is_scalar || !b.is_scalar, "`a` and `b` are both numbers: expected an image");
  const ImageView first = a.is_scalar ? op.input(b.image, "b") : op.input(a.image, "a");
  job.a = first;
  job.scalar = a.is_scalar ? a.scalar : b.scalar;
  if (!a.is_scalar && !b.is_scalar) job.b = op.input_of(b.image, "b", first.shape());
  return first.shape();
}

void arithmetic(const char* name, Kind kind, const ImageOrScalar& a, const ImageOrScalar& b,
                const Output& out, const Stream& stream, double scale = 1,
                Comparison comparison = {}) {
  exec::Operation op(name, stream);
  ArithmeticJob job{
      .kind = kind, .scalar_first = a.is_scalar, .scale = scale, .comparison = comparison};
  ImageShape shape = take_operands(op, a, b, job);
  if (kind == Kind::compare) shape.depth = Depth::u8;
  job.to = op.output(out, "out", shape, Writes::in_place);
  op.run(job);
  op.finish();
}

void run_bits(exec::Operation& op, BitsJob job, const ImageShape& shape, const Output& out,
              const ImageView& mask) {
  job.mask = op.mask(mask, shape);
  job.to = op.output(out, "out", shape, mask.data != nullptr ? Writes::masked : Writes::in_place);
  op.run(job);
  op.finish();
}

void bitwise(const char* name, BitsJob::Terms terms, const ImageOrScalar& a, const ImageOrScalar& b,
             const Output& out, const ImageView& mask, const Stream& stream) {
  exec::Operation op(name, stream);
  BitsJob job{.terms = terms};
  const ImageShape shape = take_operands(op, a, b, job);
  run_bits(op, job, shape, out, mask);
}

void of_one_image(const char* name, BitsJob::Terms terms, const ImageView& image, const Output& out,
                  const ImageView& mask, const Stream& stream) {
  exec::Operation op(name, stream);
  run_bits(op, {.terms = terms, .a = op.input(image, "image")}, image.shape(), out, mask);
}

struct Named {
  const Output* out;
  const char* name;
};

void polar(const char* name, bool to_polar, const ImageView& first, const ImageView& second,
           std::array<Named, 2> outputs, AngleUnit unit, const Stream& stream) {
  exec::Operation op(name, stream);
  const ImageShape shape = first.shape();
  PolarJob job{.from = {op.input(first, to_polar ? "x" : "magnitude", {Depth::f32}),
                        op.input_of(second, to_polar ? "y" : "angle", shape)},
               .turn = unit == AngleUnit::degrees ? 360 : 2 * std::numbers::pi_v<float>,
               .to_polar = to_polar};
  for (int i = 0; i < 2; ++i) {
    const auto [out, out_name] = outputs.at(i);
    if (out != nullptr) job.to[i] = op.output(*out, out_name, shape, Writes::in_place);
  }
  op.run(job);
  op.finish();
}

}  // namespace

void fill(const ImageView& image, const Scalar& value, const ImageView& mask,
          const Stream& stream) {
  exec::Operation op("fill", stream);
  op.place(image, "image");
  BitsJob job{.terms = {.b = true}, .mask = op.mask(mask, image.shape()), .scalar = value};
  job.a = job.to = op.output(image, "image", image.shape(),
                             mask.data != nullptr ? Writes::masked : Writes::in_place);
  op.run(job);
  op.finish();
}

void copy_masked(const ImageView& image, const Output& out, const ImageView& mask,
                 const Stream& stream) {
  if (mask.data != nullptr || !mask.empty())
    return of_one_image("copy_masked", {.a = true}, image, out, mask, stream);
  exec::Operation op("copy_masked", stream);
  op.run(exec::CopyJob{.from = op.strided_input(image, "image"),
                       .to = op.output(out, "out", image.shape(), Writes::in_place)});
  op.finish();
}

void convert(const ImageView& image, const Output& out, Depth depth, double scale, double shift,
             const Stream& stream) {
  exec::Operation op("convert", stream);
  const ImageView from = op.input(image, "image");
  const ImageShape shape = from.shape().with_pixels(from.channels, depth);
  op.run(ConvertJob{.from = from,
                    .to = op.output(out, "out", shape, Writes::in_place),
                    .scale = scale,
                    .shift = shift});
  op.finish();
}

void add(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out, const Stream& stream) {
  arithmetic("add", Kind::add, a, b, out, stream);
}

void subtract(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
              const Stream& stream) {
  arithmetic("subtract", Kind::subtract, a, b, out, stream);
}

void multiply(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out, double scale,
              const Stream& stream) {
  arithmetic("multiply", Kind::multiply, a, b, out, stream, scale);
}

void divide(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out, double scale,
            const Stream& stream) {
  arithmetic("divide", Kind::divide, a, b, out, stream, scale);
}

void absdiff(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             const Stream& stream) {
  arithmetic("absdiff", Kind::absdiff, a, b, out, stream);
}

void minimum(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             const Stream& stream) {
  arithmetic("minimum", Kind::minimum, a, b, out, stream);
}

void maximum(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             const Stream& stream) {
  arithmetic("maximum", Kind::maximum, a, b, out, stream);
}

void compare(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             Comparison comparison, const Stream& stream) {
  arithmetic("compare", Kind::compare, a, b, out, stream, 1, comparison);
}

void bitwise_and(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
                 const ImageView& mask, const Stream& stream) {
  bitwise("bitwise_and", {.both = true}, a, b, out, mask, stream);
}

void bitwise_or(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
                const ImageView& mask, const Stream& stream) {
  bitwise("bitwise_or", {.a = true, .b = true, .both = true}, a, b, out, mask, stream);
}

void bitwise_xor(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
                 const ImageView& mask, const Stream& stream) {
  bitwise("bitwise_xor", {.a = true, .b = true}, a, b, out, mask, stream);
}

void bitwise_not(const ImageView& image, const Output& out, const ImageView& mask,
                 const Stream& stream) {
  of_one_image("bitwise_not", {.one = true, .a = true}, image, out, mask, stream);
}

void threshold(const ImageView& image, const Output& out, double level, double max_value,
               Threshold kind, const Stream& stream) {
  exec::Operation op("threshold", stream);
  op.require(!__builtin_isnan(level), "`level` is NaN: expected a number");
  const ImageView from = op.input(image, "image");
  op.run(ThresholdJob{.from = from,
                      .to = op.output(out, "out", from.shape(), Writes::in_place),
                      .level = level,
                      .max_value = max_value,
                      .kind = kind});
  op.finish();
}

// NOLINTBEGIN(modernize-use-designated-initializers): an output and its name.
void magnitude(const ImageView& x, const ImageView& y, const Output& out, const Stream& stream) {
  polar("magnitude", true, x, y, {{{&out, "out"}, {}}}, {}, stream);
}

void phase(const ImageView& x, const ImageView& y, const Output& out, AngleUnit unit,
           const Stream& stream) {
  polar("phase", true, x, y, {{{}, {&out, "out"}}}, unit, stream);
}

void cartesian_to_polar(const ImageView& x, const ImageView& y, const Output& out_magnitude,
                        const Output& out_angle, AngleUnit unit, const Stream& stream) {
  polar("cartesian_to_polar", true, x, y, {{{&out_magnitude, "out[0]"}, {&out_angle, "out[1]"}}},
        unit, stream);
}

void polar_to_cartesian(const ImageView& magnitude, const ImageView& angle, const Output& out_x,
                        const Output& out_y, AngleUnit unit, const Stream& stream) {
  polar("polar_to_cartesian", false, magnitude, angle, {{{&out_x, "out[0]"}, {&out_y, "out[1]"}}},
        unit, stream);
}
// NOLINTEND(modernize-use-designated-initializers)

void split(const ImageView& image, std::span<const Output> out, const Stream& stream) {
  exec::Operation op("split", stream);
  const ImageView whole = op.input(image, "image");
  op.require(std::ssize(out) == whole.channels, "`out` has {} images: expected {}", out.size(),
             whole.channels);
  constexpr const char* names[] = {"out[0]", "out[1]", "out[2]", "out[3]"};
  exec::ChannelsJob job{.whole = whole, .split = true};
  for (int c = 0; c < whole.channels; ++c) {
    job.parts[c] = op.output(out[c], names[c], whole.shape().with_pixels(1, whole.depth));
  }
  op.run(job);
  op.finish();
}

void merge(std::span<const ImageView> channels, const Output& out, const Stream& stream) {
  exec::Operation op("merge", stream);
  op.require(!channels.empty() && channels.size() <= 4, "`channels` has {} images: expected 1 to 4",
             channels.size());
  const int count = static_cast<int>(channels.size());
  const ImageShape shape = channels[0].shape().with_pixels(1, channels[0].depth);
  constexpr const char* names[] = {"channels[0]", "channels[1]", "channels[2]", "channels[3]"};
  exec::ChannelsJob job{.split = false};
  for (int c = 0; c < count; ++c) job.parts[c] = op.input_of(channels[c], names[c], shape);
  job.whole = op.output(out, "out", shape.with_pixels(count, shape.depth));
  op.run(job);
  op.finish();
}

}  // namespace lockon
