#include "eval/report.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "lockon/eval.h"

namespace lockon {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json describe(const LostCount& count) { return {{"frames", count.frames}, {"lost", count.lost}}; }

Json describe(const SequenceResult& result) {
  const Scores& scores = result.scores;
  return {{"name", result.name},
          {"frames", result.frames},
          {"auc", scores.auc()},
          {"precision", scores.precision()},
          {"ms", result.update_ms},
          {"hidden", describe(scores.hidden)},
          {"off_target", describe(scores.off_target)},
          {"on_target", describe(scores.on_target)},
          {"success_curve", scores.success_curve}};
}

std::string percent(const LostCount& count) {
  const std::optional<double> share = count.share();
  return share ? std::format("{:.1f}%", 100 * *share) : "-";
}

}  // namespace

std::string eval::printable(std::string_view name) {
  auto text = Json::parse(dump(name)).get<std::string>();
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

std::string to_table(const Evaluation& evaluation) {
  std::size_t width = std::string_view("sequence").size();
  for (const SequenceResult& result : evaluation.sequences)
    width = std::max(width, result.name.size());
  std::string table =
      std::format("{:{}}  frames    AUC  precision       ms  lost: hidden  off target  on target\n",
                  "sequence", width);
  const auto add_row = [&](const SequenceResult& result) {
    const Scores& scores = result.scores;
    table += std::format("{:{}}  {:6}  {:.3f}  {:9.3f}  {:7.3f}  {:>12}  {:>10}  {:>9}\n",
                         eval::printable(result.name), width, result.frames, scores.auc(),
                         scores.precision(), result.update_ms, percent(scores.hidden),
                         percent(scores.off_target), percent(scores.on_target));
  };
  std::ranges::for_each(evaluation.sequences, add_row);
  if (evaluation.sequences.size() > 1) add_row(evaluation.overall());
  return table;
}

std::string to_json(const Evaluation& evaluation) {
  Json json = describe(evaluation.overall());
  json.erase("name");
  json["sequences"] = Json::array();
  for (const SequenceResult& result : evaluation.sequences)
    json["sequences"].push_back(describe(result));
  json["failures"] = evaluation.failures;
  return dump(json) + '\n';
}

}  // namespace lockon
