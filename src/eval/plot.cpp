#include <format>
#include <span>
#include <string>

#include "eval/report.h"
#include "lockon/eval.h"

namespace lockon {
namespace {

constexpr double plot_width = 360;
constexpr double plot_height = 300;

struct Panel {
  std::string_view title;
  std::string_view measure;
  std::string_view x_label;
  double x_end;
  std::span<const double> (*curve)(const Scores&);
  double (Scores::*summary)() const;
};

std::string label(double x, double y, std::string_view anchor, std::string_view text,
                  std::string_view attributes = {}) {
  return std::format("<text x='{}' y='{}' text-anchor='{}' {}>{}</text>\n", x, y, anchor,
                     attributes, text);
}

/// One curve, which shows its name under the mouse.
std::string line(const Panel& panel, const SequenceResult& result, std::string_view style) {
  const std::span<const double> curve = panel.curve(result.scores);
  std::string points;
  for (double step = 0; const double value : curve) {
    points +=
        std::format("{:.1f},{:.1f} ", plot_width * step++ / static_cast<double>(curve.size() - 1),
                    plot_height * (1 - value));
  }
  return std::format("<polyline points='{}' fill='none' {}><title>{}: {:.3f}</title></polyline>\n",
                     points, style, eval::xml_text(result.name), (result.scores.*panel.summary)());
}

std::string draw(const Panel& panel, const Evaluation& evaluation, int left) {
  std::string svg = std::format("<g transform='translate({},60)'>\n", left);
  for (int tick = 0; tick <= 5; ++tick) {
    const double x = plot_width * tick / 5;
    const double y = plot_height * (5 - tick) / 5;
    svg += std::format("<path d='M{},0V{}M0,{}H{}' stroke='#e2e2e2'/>\n", x, plot_height, y,
                       plot_width);
    svg += label(x, plot_height + 18, "middle", std::format("{:g}", panel.x_end * tick / 5));
    svg += label(-8, y + 4, "end", std::format("{:g}", tick / 5.0));
  }
  for (const SequenceResult& result : evaluation.sequences) {
    svg += line(panel, result, "stroke='#9db4cc' stroke-opacity='0.7'");
  }
  const SequenceResult all = evaluation.overall();
  svg += line(panel, all, "stroke='#0b5cad' stroke-width='3'");
  svg +=
      label(0, -32, "start",
            std::format("{}: {} {:.3f}", panel.title, panel.measure, (all.scores.*panel.summary)()),
            "font-size='16' font-weight='bold'");
  const std::size_t count = evaluation.sequences.size();
  svg += label(0, -13, "start",
               count == 1 ? eval::xml_text(evaluation.sequences[0].name)
                          : std::format("{} sequences; the thick line is their mean", count));
  svg += label(plot_width / 2, plot_height + 40, "middle", panel.x_label);
  svg += label(-plot_height / 2, -42, "middle", "Share of frames", "transform='rotate(-90)'");
  return svg + "</g>\n";
}

}  // namespace

std::string to_svg(const Evaluation& all) {
  const Evaluation evaluation = all.only(false);
  const Panel success = {
      .title = "Success",
      .measure = "AUC",
      .x_label = "IoU above",
      .x_end = 1,
      .curve = [](const Scores& s) -> std::span<const double> { return s.success_curve; },
      .summary = &Scores::auc};
  const Panel precision = {
      .title = "Precision",
      .measure = "at 20 pixels",
      .x_label = "Center within (pixels)",
      .x_end = 50,
      .curve = [](const Scores& s) -> std::span<const double> { return s.precision_curve; },
      .summary = &Scores::precision};
  return "<svg xmlns='http://www.w3.org/2000/svg' width='900' height='420' viewBox='0 0 900 420' "
         "font-family='sans-serif' font-size='13' fill='#222'>\n"
         "<rect width='900' height='420' fill='white'/>\n" +
         draw(success, evaluation, 65) + draw(precision, evaluation, 515) + "</svg>\n";
}

}  // namespace lockon
