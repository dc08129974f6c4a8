// Each pixel is packed in a word, as the bytes 1, blue, green and red. Sums of its even and its odd
// bytes, in 16 bits each, then count the pixels and add up their colors.

#include "exec/map.h"
#include "exec/words.h"
#include "segment/segment_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

template <int C>
struct Pack {
  LOCKON_INLINE void operator()(const u8* from, u32* to) const {
    if constexpr (C == 1) *to = 1 | (from[0] << 8);
    if constexpr (C > 1) *to = 1 | (from[0] << 8) | (from[1] << 16) | (u32{from[2]} << 24);
  }
};

struct Plan {
  MeanShiftJob job;
  exec::Plane words;
};

/// Over the pixels of a window that are near a color. Positions count from its top left corner.
struct Sums {
  int count;
  int color[3];
  int x;
  int y;
};

#if LOCKON_LANES == 1

/// 1 if the squared distance is at most `limit`, and otherwise 0.
LOCKON_INLINE u32 is_near(u32 a, u32 b, u32 limit) {
  const u32 differences = byte_distances(a, b);
#ifdef __CUDACC__
  // Unseen by the compiler, the products stay products, and keep off the busier logic unit.
  u32 near = __dp4a(differences, differences, ~limit);
  asm("shr.u32 %0, %0, 31;" : "+r"(near));
  return near;
#else
  u32 sum = ~limit;
  for (int shift = 0; shift < 32; shift += 8) sum += square((differences >> shift) & 255);
  return sum >> 31;
#endif
}

/// Neighboring threads read neighboring words along each row.
LOCKON_INLINE Sums sum_window(const u32* corner, s64 pitch, int width, int height, u32 color,
                              u32 limit) {
  Sums sums{};
  for (int y = 0; y < height; ++y, corner += pitch) {
    u32 whole = 0;  // Less the odd bytes, this is the sum of the even ones.
    u32 odd = 0;
    u32 places = 0;
    const auto add = [&](int x) {
      const u32 word = corner[x];
      const u32 near = is_near(word, color, limit);
      whole += near * word;
      odd += near * pick_bytes(word, 0, 0x4341);
      places += near * x;
    };
    int x = 0;
    for (; x + 7 <= width; x += 7) for_slots<7>([&](int i) { add(x + i); });
    for (; x < width; ++x) add(x);
    const u32 even = whole - (odd << 8);
    const int count = static_cast<int>(even & 0xffff);
    sums.count += count;
    sums.color[0] += static_cast<int>(odd & 0xffff);
    sums.color[1] += static_cast<int>(even >> 16);
    sums.color[2] += static_cast<int>(odd >> 16);
    sums.x += static_cast<int>(places);
    sums.y += y * count;
  }
  return sums;
}

#else

constexpr u32 even_bytes = 0x00ff00ff;

LOCKON_INLINE int total(Int values) {
  int sum = 0;
  for (int i = 0; i < lanes; ++i) sum += values[i];
  return sum;
}

/// Each lane goes down one column.
LOCKON_INLINE Sums sum_window(const u32* corner, s64 pitch, int width, int height, u32 color,
                              u32 limit) {
  using Halves = Vector<u16>;
  using Words = Vector<u32>;
  const auto even_center = Halves(Words{} + (color & even_bytes));
  const auto odd_center = Halves(Words{} + ((color >> 8) & even_bytes));
  Int terms[6] = {};
  for (int x = 0; x < width; x += lanes) {
    const Int limits = lane_index() + x < width ? Int{} + static_cast<int>(limit) : Int{} - 1;
    Words even{};
    Words odd{};
    Words running{};  // The sum of the counts so far, which gives the sum of y.
    const u32* from = corner + x;
    for (int y = 0; y < height; ++y, from += pitch) {
      const auto words = load_vector<Halves>(from);
      const Halves low = words & 255;
      const Halves high = words >> 8;
      const auto a = Int(low - even_center);
      const auto b = Int(high - odd_center);
      const Int near = dot_halves(a, a) + dot_halves(b, b) <= limits;
      even = near ? even + Words(low) : even;
      odd = near ? odd + Words(high) : odd;
      running += even;
    }
    const auto count = Int(even & 0xffff);
    terms[0] += count;
    terms[1] += Int(odd & 0xffff);
    terms[2] += Int(even >> 16);
    terms[3] += Int(odd >> 16);
    terms[4] += dot_halves(count, lane_index() + x);
    terms[5] += Int(running & 0xffff);
  }
  const int count = total(terms[0]);
  return {count,
          {total(terms[1]), total(terms[2]), total(terms[3])},
          total(terms[4]),
          (height * count) - total(terms[5])};
}

#endif

LOCKON_INLINE void shift_pixel(const Plan& plan, int start_x, int start_y, int image) {
  const MeanShiftJob& job = plan.job;
  const exec::Plane& words = plan.words;
  int x = start_x;
  int y = start_y;
  u32 color = words.row<u32>(y, image)[x];
  for (int iteration = 0; iteration < job.iterations; ++iteration) {
    const int left = max(x - job.radius, 0);
    const int top = max(y - job.radius, 0);
    const Sums sums = sum_window(
        words.row<u32>(top, image) + left, words.width, min(x + job.radius + 1, words.width) - left,
        min(y + job.radius + 1, words.height) - top, color, job.squared_color_radius);
    if (sums.count == 0) break;
    const double share = 1.0 / sums.count;
    const auto mean = [&](int sum, int origin) {
      return static_cast<int>(rint((sum + (1.0 * origin * sums.count)) * share));
    };
    const int next_x = mean(sums.x, left);
    const int next_y = mean(sums.y, top);
    const int moved = max(next_x - x, x - next_x) + max(next_y - y, y - next_y);
    int change = moved;
    u32 next_color = 1;
    LOCKON_UNROLL
    for (int c = 0; c < 3; ++c) {
      const int value = mean(sums.color[c], 0);
      change += square(value - static_cast<u8>(color >> (8 * (c + 1))));
      next_color |= static_cast<u32>(value) << (8 * (c + 1));
    }
    x = next_x;
    y = next_y;
    color = next_color;
    if (moved == 0 || change <= job.epsilon) break;
  }
  const int channels = job.to.channels;
  u8* to = job.to.row<u8>(start_y, image) + (start_x * channels);
  for (int c = 0; c < min(channels, 3); ++c) to[c] = static_cast<u8>(color >> (8 * (c + 1)));
  if (channels == 4) to[3] = job.from.row<u8>(start_y, image)[(4 * start_x) + 3];
  if (job.positions.data == nullptr) return;
  int* position = job.positions.row<int>(start_y, image) + (2 * start_x);
  position[0] = x;
  position[1] = y;
}

void run_mean_shift(const MeanShiftJob& job, const Stream& stream) {
  Plan plan{job, job.from};
  exec::Plane& words = plan.words;
  words.row_stride = 4LL * words.width;
  words.batch_stride = words.row_stride * words.height;
  // A vector may reach past the last row.
  const exec::Scratch memory((words.batch_stride * words.batch) + sizeof(Int), stream);
  words.data = memory.data();
  with_value<1, 3, 4>(job.from.channels, [&]<int C>(Fixed<C>) {
    map_pixels<In<u8, C>, Out<u32>>(Pack<C>{}, {job.from, words}, 0.2F, stream);
  });
  launch_cells<shift_pixel>(
      plan, {words.width, words.height, words.batch, 50.0F + (10.0F * job.radius)}, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(MeanShiftJob, run_mean_shift)

}  // namespace lockon
