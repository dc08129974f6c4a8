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

Json describe(const Scores& scores) {
  return {{"auc", scores.auc()},
          {"precision", scores.precision()},
          {"hidden", describe(scores.hidden)},
          {"off_target", describe(scores.off_target)},
          {"on_target", describe(scores.on_target)},
          {"success_curve", scores.success_curve}};
}

Json describe(const CrowdScores& scores) {
  return {{"hota", scores.hota()},
          {"mota", scores.mota()},
          {"idf1", scores.idf1()},
          {"switches", scores.switches},
          {"missed", scores.true_boxes - scores.matches},
          {"false", scores.found_boxes - scores.matches}};
}

Json describe(const SequenceResult& result, bool has_single_targets) {
  Json json = {{"name", result.name}, {"frames", result.frames}, {"ms", result.update_ms}};
  if (has_single_targets) json.update(describe(result.scores));
  if (result.crowd) json.update(describe(*result.crowd));
  return json;
}

std::string percent(const LostCount& count) {
  const std::optional<double> share = count.share();
  return share ? std::format("{:.1f}%", 100 * *share) : "-";
}

std::string cells(const SequenceResult& result) {
  if (const auto& crowd = result.crowd) {
    return std::format("{:6.3f}  {:6.3f}  {:6.3f}  {:8}  {:7.3f}", crowd->hota(), crowd->mota(),
                       crowd->idf1(), crowd->switches, result.update_ms);
  }
  const Scores& scores = result.scores;
  return std::format("{:.3f}  {:9.3f}  {:7.3f}  {:>12}  {:>10}  {:>9}", scores.auc(),
                     scores.precision(), result.update_ms, percent(scores.hidden),
                     percent(scores.off_target), percent(scores.on_target));
}

/// Of sequences that are all of one kind.
std::string table(const Evaluation& evaluation, std::string_view heads) {
  if (evaluation.sequences.empty()) return {};
  std::vector<SequenceResult> rows = evaluation.sequences;
  if (rows.size() > 1) rows.push_back(evaluation.overall());
  std::size_t width = std::string_view("sequence").size();
  for (const SequenceResult& row : rows) width = std::max(width, row.name.size());
  std::string text = std::format("{:{}}  frames  {}\n", "sequence", width, heads);
  for (const SequenceResult& row : rows) {
    text +=
        std::format("{:{}}  {:6}  {}\n", eval::printable(row.name), width, row.frames, cells(row));
  }
  return text;
}

}  // namespace

std::string eval::printable(std::string_view name) {
  auto text = Json::parse(dump(name)).get<std::string>();
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

std::string eval::xml_text(std::string_view name) {
  std::string text;
  for (const char c : printable(name)) {
    text +=
        std::string_view("&<>\"").contains(c) ? std::format("&#{};", int{c}) : std::string(1, c);
  }
  return text;
}

std::string eval::json_text(std::string_view name) { return dump(name); }

std::string to_table(const Evaluation& evaluation) {
  const std::string singles = table(
      evaluation.only(false), "  AUC  precision       ms  lost: hidden  off target  on target");
  const std::string crowds =
      table(evaluation.only(true), "  HOTA    MOTA    IDF1  switches       ms");
  return singles + (singles.empty() || crowds.empty() ? "" : "\n") + crowds;
}

std::string to_json(const Evaluation& evaluation) {
  Json json = describe(evaluation.overall(), !evaluation.only(false).sequences.empty());
  json.erase("name");
  json["sequences"] = Json::array();
  for (const SequenceResult& result : evaluation.sequences) {
    json["sequences"].push_back(describe(result, !result.crowd));
  }
  json["failures"] = evaluation.failures;
  return dump(json) + '\n';
}

}  // namespace lockon
