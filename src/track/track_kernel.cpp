#include "track/stages/color_model.h"
#include "track/stages/levels.h"
#include "track/stages/regularized_filter.h"

#define X(i) (c.job->parameters.x[i])
namespace lockon::LOCKON_TARGET {
namespace {

struct Peak {
  Vector cells;
  float value;
  float filter;
  float color;
  float rival;
};

struct Context {
  Job* job;
  Model model;
  Workspace work;
  Canvas canvas;
  Window mapped;
};

LOCKON_STAGE void paint(Crew crew, Context& c, const Pose& pose) {
  crew.team().once([&] { place_canvas(c.canvas, c.job->source, window_of(pose, c.job->state.extent), c.work.samples.grid); });
  paint_canvas(crew, c.canvas, c.job->source, c.job->parameters.window.taps);
}

LOCKON_INLINE Pose hypothesis(const Pose& base, const HypothesisParameters& h, float scale, float angle) {
  return {base.center, base.size * powf(h.scale_step, scale - to_float(h.scales / 2)),
          base.angle + (angle - to_float(h.angles / 2)) * h.angle_step * (pi / 180)};
}

struct Found { Pose pose; Peak peak; };

LOCKON_STAGE Found locate(Crew crew, Context& c, Pose base, float prior) {
  const TrackerParameters& p = c.job->parameters;
  const HypothesisParameters h = p.hypotheses;
  const Vector extent = c.job->state.extent;
  const Samples samples = h.scales == 1 ? c.work.samples : c.work.scaled;
  const Grid grid = samples.grid;
  const int total = hypothesis_count(p);
  auto* windows = crew.team().scratch<Window>(total);
  crew.team().for_items(total, [&](int i) { windows[i] = window_of(hypothesis(base, h, to_float(i % h.scales), to_float(i / h.scales)), extent); });
  paint(crew, c, base);
  if (p.color.weight > 0) {
    c.mapped = window_of(base, extent);
    map_colors(crew, c.canvas, c.mapped, c.model, c.work, p, true);
    crew.for_each_team(1, [&](Team team, int) { respond_colors(team, c.work, extent * X(20)); });
  }
  auto* peaks = reinterpret_cast<Peak*>(c.work.findings);
  const int angles = c.job->wide ? h.angles : 1, scales = c.job->wide ? h.scales : 1;
  const int count = angles * scales;
  auto* turned = crew.team().scratch<Window>(h.angles);
  crew.team().for_items(h.angles, [&](int i) { turned[i] = windows[i * h.scales + h.scales / 2]; });
  for (int first = 0; first < total; first += count) {
    if (first % h.scales == 0) extract_features(crew, c.canvas, turned + first / h.scales, c.work.samples, angles);
    transform_features(crew, c.work.samples, angles, {h.scale_step, first % h.scales - h.scales / 2, scales}, X(9), samples);
    sum_cross_power(crew, samples, count, c.model.spectra);
    crew.for_each_team(count, [&](Team team, int i) {
      const ComplexPlane r = scratch_plane(team, grid.cells());
      ComplexPlane from = plane_of(samples[i].sums, grid, 0);
      if (p.filter.kind != FilterKind::regularized) {
        respond_kernel(team, samples, samples[i], p.filter, c.model, r);
        from = r;
      }
      team.for_each(grid.columns, grid.rows, [&](int y, int x) {
        const Float sign = to_float(1 - 2 * ((lane_index() + x + y) & 1)) * (1 / to_float(grid.cells()));
        r.set(y * grid.rows + x, from.get(y * grid.rows + x) * sign);
      });
      inverse_fft(team, r, r, grid.rows, grid.columns);
      const float weight = p.color.weight * mix(1.0F, c.job->state.color_quality * 2, X(21));
      team.for_each(grid.rows, grid.columns, [&](int y, int x) {
        const int k = y * grid.columns + x;
        Float value = load(r.re + k);
        if (weight > 0) value = value * (1 + X(22) * (load(c.work.color_response + k) - 0.5F)) + load(c.work.color_response + k) * weight;
        const Float d = (square(ramp(x) - to_float(grid.columns / 2)) + square(to_float(y - grid.rows / 2))) * (4 / to_float(grid.cells()));
        store(r.im + k, value * (1 - prior * d));
      });
      const int best = team.arg_max(r.im, grid.cells());
      const int y = best / grid.columns, x = best % grid.columns;
      const auto at = [&](int dx, int dy) { const float v = r.im[(y + dy + grid.rows) % grid.rows * grid.columns + (x + dx + grid.columns) % grid.columns];
         return X(23) > 0 ? logf(max(v + X(23) * r.im[best], 1e-3F)) : v; };
      Peak peak;
      const Vector d{vertex(at(-1, 0), at(0, 0), at(1, 0)), vertex(at(0, -1), at(0, 0), at(0, 1))};
      peak.cells = Vector{to_float(x - grid.columns / 2), to_float(y - grid.rows / 2)} + d;
      const auto raw = [&](int dx, int dy) { return r.re[(y + dy + grid.rows) % grid.rows * grid.columns + (x + dx + grid.columns) % grid.columns]; };
      const float lift = (d.x * (raw(1, 0) - raw(-1, 0)) + d.y * (raw(0, 1) - raw(0, -1))) / 4;
      peak.value = r.im[best] + lift;
      peak.filter = r.re[best] + lift;
      peak.color = weight > 0 ? c.work.color_response[best] : 0;
      team.for_each(grid.rows, grid.columns, [&](int yy, int xx) {
        const int k = yy * grid.columns + xx;
        store(r.im + k, square(ramp(xx) - to_float(x)) + square(to_float(yy - y)) > 9.5F ? load(r.im + k) : 0.0F);
      });
      peak.rival = r.im[team.arg_max(r.im, grid.cells())];
      team.once([&] { peaks[first + i] = peak; });
    });
  }
  const auto worth = [&](int i) { return peaks[i].value * powf(h.scale_step, -X(24) * abs(to_float(i % h.scales - h.scales / 2))) * (1 - X(25) * abs(to_float(i / h.scales - h.angles / 2))); };
  int best = total / 2;
  for (int i = 0; i < total; ++i) if (worth(i) > worth(best)) best = i;
  const int s = best % h.scales, a = best / h.scales;
  float scale = to_float(s), angle = to_float(a);
  if (s > 0 && s + 1 < h.scales) scale += vertex(worth(best - 1), worth(best), worth(best + 1));
  if (a > 0 && a + 1 < h.angles) angle += vertex(worth(best - h.scales), worth(best), worth(best + h.scales));
  Found found{hypothesis(base, h, scale, angle), peaks[best]};
  found.pose.center = windows[best].at(found.peak.cells);
  return found;
}

LOCKON_INLINE Vector shape_extent(const Context& c) {
  const Vector e = c.job->state.extent;
  const float k = powf(e.x / e.y, X(30) / 2);
  return {min(X(31) * k, X(32)), min(X(31) / k, X(32))};
}

LOCKON_INLINE Pose reshaped(Pose pose, float scale, float aspect, float angle) {
  return {pose.center, pose.size * Vector{expf(scale + aspect), expf(scale - aspect)}, pose.angle + angle};
}

struct Match { float recent; float first; };
LOCKON_STAGE Match compare(Team team, Context& c, int i) {
  const Samples samples = c.work.shape_samples;
  const float* z = samples[i].channels;
  float zz = 0, tt = 0, ff = 0, zt = 0, zf = 0;
  const float ww = team.sum<1>(256, [&](int k) { return Tuple<Float, 1>{{square(load(c.model.shape_taper + k))}}; })[0];
  Float acc[5] = {};
  for (int ch = 0; ch < 2 * samples.planes(); ++ch) {
    const int o = ch * shape_grid.pitch();
    const auto m = team.sum<3>(256, [&](int k) { const Float w = load(c.model.shape_taper + k);
      const Float a = load(z + o + k) * w, t = load(c.model.shape_template + o + k), f = load(c.model.first_template + o + k);
      acc[0] += a * a; acc[1] += t * t; acc[2] += f * f; acc[3] += a * t; acc[4] += a * f;
      return Tuple<Float, 3>{{w * a, w * t, w * f}}; });
    const float q = X(33) / ww;
    zz -= m[0] * m[0] * q; tt -= m[1] * m[1] * q; ff -= m[2] * m[2] * q; zt -= m[0] * m[1] * q; zf -= m[0] * m[2] * q;
  }
  for (int l = 0; l < lanes; ++l) { zz += lane(acc[0], l); tt += lane(acc[1], l); ff += lane(acc[2], l); zt += lane(acc[3], l); zf += lane(acc[4], l); }
  return {zt / sqrt(max(zz * tt, 1e-6F)), zf / sqrt(max(zz * ff, 1e-6F))};
}

LOCKON_STAGE Match fit_shape(Crew crew, Context& c, Pose& pose) {
  auto* windows = crew.team().scratch<Window>(shape_trials);
  const float steps[3] = {X(34), X(35), X(36)};
  crew.team().for_items(shape_trials, [&](int i) {
    float d[3] = {};
    if (i > 0) d[(i - 1) / 2] = steps[(i - 1) / 2] * (i % 2 == 1 ? -1 : 1);
    windows[i] = window_of(reshaped(pose, d[0], d[1], d[2]), shape_extent(c));
  });
  extract_features(crew, c.canvas, windows, c.work.shape_samples, shape_trials);
  Match m[shape_trials];
  for (int i = 0; i < shape_trials; ++i) m[i] = compare(crew.team(), c, i);
  const float anchor = X(37) * square(max(m[0].first, 0.0F) / max(m[0].recent, 0.05F));
  float d[3];
  for (int k = 0; k < 3; ++k) {
    const auto v = [&](int i) { return m[i].recent + anchor * m[i].first; };
    const float before = v(1 + 2 * k), after = v(2 + 2 * k);
    const float curvature = max(2 * v(0) - before - after, 0.0F) + X(41 + k);
    d[k] = clamp((after - before) / (2 * curvature), -X(44), X(44)) * steps[k] * X(38 + k);
  }
  pose = reshaped(pose, d[0], d[1], d[2]);
  return m[0];
}

LOCKON_STAGE void learn(Crew crew, Context& c, float strength) {
  const TrackerParameters& p = c.job->parameters;
  const TargetState& state = c.job->state;
  const bool first = c.job->start;
  auto* window = crew.team().scratch<Window>(2);
  crew.team().once([&] { window[0] = window_of(state.pose, state.extent); window[1] = window_of(state.pose, shape_extent(c)); });
  if (p.shape.enabled) {
    extract_features(crew, c.canvas, window + 1, c.work.shape_samples, 1);
    const float rate = max(X(45), X(46) / to_float(state.age + 1)) * strength;
    crew.for_each(channel_count(p.features), 256, [&](int ch, int k) {
      const int i = ch * shape_grid.pitch() + k;
      const Float z = load(c.work.shape_samples[0].channels + i) * load(c.model.shape_taper + k);
      store(c.model.first_template + i, first ? z : mix(load(c.model.first_template + i), z, X(47) * strength));
      store(c.model.shape_template + i, first ? z : mix(load(c.model.shape_template + i), z, rate));
    });
  }
  if (p.color.weight > 0) {
    if (first) { c.mapped = window[0]; map_colors(crew, c.canvas, c.mapped, c.model, c.work, p, false); }
    const Vector d = state.pose.center - c.mapped.center;
    const Vector a = c.mapped.across, b = c.mapped.down;
    const Vector at{(d.x * a.x + d.y * a.y) / square(length(a)), (d.x * b.x + d.y * b.y) / square(length(b))};
    learn_colors(crew.team(), c.work, c.model, at, {state.pose.size.x / length(a), state.pose.size.y / length(b)}, p, first ? 1 : X(26) * strength);
  }
  extract_features(crew, c.canvas, window, c.work.samples, 1);
  transform_features(crew, c.work.samples, 1, {}, X(8), c.work.samples);
  if (p.filter.kind == FilterKind::regularized) {
    learn_regularized(crew, c.work.samples, p, c.model, c.work.spare, first ? 0 : p.filter.inertia / strength, to_int(first ? X(5) : X(4)));
  } else {
    learn_kernel(crew, c.work.samples, p.filter, c.model, first ? 1 : p.filter.learning_rate * strength);
  }
}

LOCKON_STAGE void start(Crew crew, Context& c) {
  const TrackerParameters& p = c.job->parameters;
  TargetState& state = c.job->state;
  const Grid grid = c.work.samples.grid;
  crew.team().once([&] {
    const Vector size = state.pose.size;
    const float k = clamp(powf(size.x / size.y, p.window.squareness / 2), 1 / X(6), X(6));
    const float ratio = clamp(p.window.least_side / mean_side(size), 1 + p.window.padding, (1 + p.window.padding) * X(7));
    state.extent = {to_float(grid.columns) * k / ratio, to_float(grid.rows) / k / ratio};
    state.first_size = size; state.box = state.pose; state.color_quality = 0.5F;
  });
  const Vector extent = state.extent;
  crew.for_each(grid.rows, grid.columns, [&](int y, int x) {
    const Float u = from_middle(x, grid.columns), v = row_from_middle(y, grid.rows);
    const int i = y * grid.columns + x;
    if (p.filter.kind == FilterKind::regularized) {
      const auto edge = [&](Float t, float e) { return clamp((e * X(27) / 2 + X(29) - abs(t)) / X(28) + 0.5F, 0.0F, 1.0F); };
      store(c.model.support + i, edge(u, extent.x) * edge(v, extent.y));
    }
  });
  if (p.shape.enabled) crew.for_each(16, 16, [&](int y, int x) {
    const Vector e = shape_extent(c) * X(49);
    store(c.model.shape_taper + y * 16 + x, taper(from_middle(x, 16), min(e.x, 16.0F), X(48)) * taper(row_from_middle(y, 16), min(e.y, 16.0F), X(48)));
  });
  crew.for_each_team(1, [&](Team team, int) {
    const ComplexPlane label = scratch_plane(team, grid.cells());
    const float sigma = p.filter.label_sigma * mean_side(extent);
    team.for_each(grid.rows, grid.columns, [&](int y, int x) {
      const Float d = square(min(ramp(x), to_float(grid.columns) - ramp(x))) + square(to_float(min(y, grid.rows - y)));
      label.set(y * grid.columns + x, {exp(d * (-0.5F / square(sigma))), Float{}});
    });
    fft(team, label, label, grid.rows, grid.columns);
    team.for_each(grid.cells(), [&](int k) { store(c.model.label + k, load(label.re + k)); });
  });
  paint(crew, c, state.pose);
  learn(crew, c, 1);
}

#include "track/follow.inc"

LOCKON_INLINE void track_target(Crew crew, Job& job, std::byte* workspace) {
  Context& c = *crew.team().scratch<Context>(1);
  if (job.start && job.source.unknown_levels) {
    const Levels levels = measure_levels(crew.team(), job.source);
    crew.team().once([&] { job.state.levels = levels; });
  }
  crew.team().once([&] {
    Arena model(reinterpret_cast<float*>(job.model));
    Arena work(reinterpret_cast<float*>(workspace));
    c.job = &job;
    c.model = lay_out_model(model, job.parameters);
    c.work = lay_out_workspace(work, job.parameters, job.wide);
    c.canvas.gray.data = c.work.gray_canvas;
    c.canvas.color.data = c.work.color_canvas;
    if (job.source.unknown_levels) apply_levels(job.source, job.state.levels);
  });
  if (job.start) {
    start(crew, c);
  } else {
    follow(crew, c);
  }
  crew.once([&] { *job.result = job.state; });
}

}  // namespace
}  // namespace lockon::LOCKON_TARGET

namespace lockon {
LOCKON_KERNEL(track::Job, track_target)
}  // namespace lockon
