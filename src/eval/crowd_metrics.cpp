#include "lockon/crowd_metrics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "eval/overlaps.h"

namespace lockon {
namespace {

using eval::Pair;
using eval::reaches;
using Overlaps = std::vector<std::vector<Pair>>;
using Ids = std::pair<int, int>;

Ids ids_of(const CrowdFrame& frame, const Pair& pair) {
  return {frame.truth[pair.truth].id, frame.found[pair.found].id};
}

double ratio(double part, std::int64_t whole) {
  return part / static_cast<double>(std::max<std::int64_t>(1, whole));
}

void count_hota(std::span<const CrowdFrame> frames, const Overlaps& overlaps, CrowdScores& scores) {
  struct Link {
    double together = 0;  ///< Frames, each shared among the boxes that compete in it.
    std::array<int, 19> matches{};
  };
  std::map<Ids, Link> links;
  std::map<int, int> true_lengths;
  std::map<int, int> found_lengths;
  for (std::size_t t = 0; t < frames.size(); ++t) {
    const CrowdFrame& frame = frames[t];
    for (const IdentifiedBox& box : frame.truth) ++true_lengths[box.id];
    for (const IdentifiedBox& box : frame.found) ++found_lengths[box.id];
    std::vector<double> true_sums(frame.truth.size());
    std::vector<double> found_sums(frame.found.size());
    for (const Pair& pair : overlaps[t]) {
      true_sums[pair.truth] += pair.value;
      found_sums[pair.found] += pair.value;
    }
    for (const Pair& pair : overlaps[t]) {
      links[ids_of(frame, pair)].together +=
          pair.value / (true_sums[pair.truth] + found_sums[pair.found] - pair.value);
    }
  }
  const auto jaccard = [&](Ids ids, double common) {
    return common / (true_lengths[ids.first] + found_lengths[ids.second] - common);
  };
  for (std::size_t t = 0; t < frames.size(); ++t) {
    std::vector<Pair> weighted = overlaps[t];
    for (Pair& pair : weighted) {
      const Ids ids = ids_of(frames[t], pair);
      pair.value *= jaccard(ids, links[ids].together);
    }
    for (const int chosen : eval::best_matching(weighted)) {
      const Pair& pair = overlaps[t][chosen];
      for (int step = 0; int& count : links[ids_of(frames[t], pair)].matches) {
        count += int{reaches(pair.value, 0.05 * ++step)};
      }
    }
  }
  for (const auto& [ids, link] : links) {
    for (std::size_t i = 0; i < link.matches.size(); ++i) {
      scores.hota_matches[i] += link.matches[i];
      scores.association[i] += link.matches[i] * jaccard(ids, link.matches[i]);
    }
  }
}

void count_clear(std::span<const CrowdFrame> frames, const Overlaps& overlaps,
                 CrowdScores& scores) {
  struct Partner {
    int id = 0;
    int round = 0;
  };
  std::map<int, Partner> partners;  // The latest of each true id.
  int round = 0;
  for (std::size_t t = 0; t < frames.size(); ++t) {
    // As in the benchmark's own scoring, a frame with nothing to match breaks no run of matches.
    if (frames[t].truth.empty() || frames[t].found.empty()) continue;
    ++round;
    std::vector<Pair> pairs = overlaps[t];
    std::erase_if(pairs, [](const Pair& pair) { return !reaches(pair.value, 0.5); });
    for (Pair& pair : pairs) {
      const auto [truth, found] = ids_of(frames[t], pair);
      const auto last = partners.find(truth);
      if (last != partners.end() && last->second.id == found && last->second.round == round - 1) {
        pair.value += 1000;
      }
    }
    for (const int chosen : eval::best_matching(pairs)) {
      const auto [truth, found] = ids_of(frames[t], pairs[chosen]);
      Partner& partner = partners.try_emplace(truth, Partner{.id = found}).first->second;
      scores.switches += int{partner.id != found};
      partner = {.id = found, .round = round};
      ++scores.matches;
    }
  }
}

void count_identity(std::span<const CrowdFrame> frames, const Overlaps& overlaps,
                    CrowdScores& scores) {
  std::map<Ids, int> shared_frames;
  for (std::size_t t = 0; t < frames.size(); ++t) {
    for (const Pair& pair : overlaps[t]) {
      if (pair.value >= 0.5) ++shared_frames[ids_of(frames[t], pair)];
    }
  }
  const auto number = [](std::map<int, int>& numbers, int id) {
    return numbers.try_emplace(id, static_cast<int>(numbers.size())).first->second;
  };
  std::map<int, int> rows;
  std::map<int, int> columns;
  std::vector<Pair> pairs;
  pairs.reserve(shared_frames.size());
  for (const auto& [ids, count] : shared_frames) {
    pairs.push_back({.truth = number(rows, ids.first),
                     .found = number(columns, ids.second),
                     .value = static_cast<double>(count)});
  }
  for (const int chosen : eval::best_matching(pairs)) {
    scores.identity_matches += static_cast<int>(pairs[chosen].value);
  }
}

}  // namespace

double CrowdScores::hota() const {
  double sum = 0;
  for (std::size_t i = 0; i < association.size(); ++i) {
    sum += std::sqrt(ratio(association[i], true_boxes + found_boxes - hota_matches[i]));
  }
  return ratio(sum, std::ssize(association));
}

double CrowdScores::mota() const {
  return ratio(static_cast<double>(matches - (found_boxes - matches) - switches), true_boxes);
}

double CrowdScores::idf1() const {
  return ratio(2 * static_cast<double>(identity_matches), true_boxes + found_boxes);
}

CrowdScores& CrowdScores::operator+=(const CrowdScores& more) {
  true_boxes += more.true_boxes;
  found_boxes += more.found_boxes;
  matches += more.matches;
  switches += more.switches;
  identity_matches += more.identity_matches;
  for (std::size_t i = 0; i < association.size(); ++i) {
    hota_matches[i] += more.hota_matches[i];
    association[i] += more.association[i];
  }
  return *this;
}

CrowdScores score_crowd(std::span<const CrowdFrame> frames) {
  CrowdScores scores;
  Overlaps overlaps;
  for (const CrowdFrame& frame : frames) {
    scores.true_boxes += std::ssize(frame.truth);
    scores.found_boxes += std::ssize(frame.found);
    overlaps.push_back(eval::overlaps(frame));
  }
  count_hota(frames, overlaps, scores);
  count_clear(frames, overlaps, scores);
  count_identity(frames, overlaps, scores);
  return scores;
}

}  // namespace lockon
