#include <algorithm>
#include <utility>
#include <vector>

#include "core/memory.h"
#include "exec/copy_job.h"
#include "exec/operation.h"
#include "features/match_job.h"
#include "lockon/limits.h"
#include "lockon/matching.h"

namespace lockon {
namespace {

struct Results {
  const Output* sets;
  const Output* indices;
  const Output* distances;
};

ImageView checked_query(exec::Operation& op, const ImageView& query, const MatchOptions& options) {
  const ImageView rows = op.input(query, "query", {Depth::f32, Depth::u8}, {1});
  op.require(options.norm != Norm::hamming || rows.depth == Depth::u8,
             "`query` has depth f32: expected u8 for the Hamming norm");
  op.require(rows.width <= limits::descriptor_length,
             "`query` has descriptors of {} values: expected at most {}", rows.width,
             limits::descriptor_length);
  op.require(options.k.value_or(1) >= 1, "`k` is {}: expected 1 or more", options.k.value_or(1));
  op.require(options.max_distance >= 0, "`max_distance` is {}: expected 0 or more",
             options.max_distance);
  const double ratio = options.ratio.value_or(1);
  op.require(ratio > 0 && ratio <= 1, "`ratio` is {}: expected above 0, and at most 1", ratio);
  op.require(options.k == 1 || (!options.ratio && !options.mutual),
             "`ratio` and `mutual` test the best match: expected `k` to be 1");
  return rows;
}

void check_pair(const exec::Operation& op, const ImageView& query, const ImageView& train) {
  if (query.height == 0 || train.height == 0) return;
  op.require(train.width == query.width && train.depth == query.depth && query.width > 0,
             "`query` has descriptors of {} {} values, and `train` of {} {}: expected the same, "
             "and at least one",
             query.width, name_of(query.depth), train.width, name_of(train.depth));
  op.require(train.batch == query.batch || train.batch == 1,
             "`train` is a batch of {}: expected 1, or {} like `query`", train.batch, query.batch);
}

int longest_list(exec::Operation& op, SearchJob job) {
  job.longest = op.scratch<int>(1);
  op.run(exec::CopyJob{.to = ImageView::packed(job.longest, 1, 1, 1, Depth::s32, 0, op.device())});
  op.run(job);
  int negated = 0;
  copy_bytes(job.longest, &negated, sizeof negated, op.stream());
  return -negated;
}

void search(exec::Operation& op, const ImageView& query, const ImageView& train,
            const ImageView& mask, std::span<const int> set_starts, const Results& results,
            const MatchOptions& options) {
  const auto measured = [&](double length) {
    return options.norm == Norm::l2 ? length * length : length;
  };
  const double farthest = std::numeric_limits<float>::max();
  SearchJob job{.query = query,
                .train = train,
                .batch = query.batch,
                .mask = mask,
                .norm = options.norm,
                .limit = measured(std::min(options.max_distance, farthest))};
  const int width = options.k ? *options.k : longest_list(op, job);
  const ImageShape shape{
      .width = width, .height = query.height, .depth = Depth::s32, .batch = query.batch};
  ReportJob report{.norm = options.norm,
                   .ratio = measured(options.ratio.value_or(0)),
                   .train_count = train.height,
                   .set_starts = op.upload(set_starts),
                   .set_count = static_cast<int>(set_starts.size())};
  if (results.sets != nullptr) report.sets = op.output(*results.sets, "sets", shape);
  report.indices = op.output(*results.indices, "indices", shape);
  report.distances = op.output(*results.distances, "distances", shape.with_pixels(1, Depth::f32));

  const auto find = [&](SearchJob& each, int k) {
    each.k = k;
    each.lists = op.scratch<Neighbor>(std::size_t{1} * k * each.query.height * each.batch);
    if (k > 0) op.run(each);
    return each.lists;
  };
  report.list_length = std::min(options.ratio ? 2 : width, train.height);
  SearchJob forward = job;
  // The second best counts in the ratio test however far it is.
  if (options.ratio) forward.limit = measured(farthest);
  report.lists = find(forward, report.list_length);
  report.limit = job.limit;
  if (options.mutual && !query.empty()) {
    std::swap(job.query, job.train);
    job.mask_transposed = true;
    report.reverse = find(job, 1);
  }
  op.run(report);
  op.finish();
}

ImageShape mask_shape(const ImageView& query, int train_rows) {
  return {.width = train_rows, .height = query.height, .batch = query.batch};
}

}  // namespace

void match(const ImageView& query, const ImageView& train, const Output& indices,
           const Output& distances, const MatchOptions& options, const ImageView& mask,
           const Stream& stream) {
  exec::Operation op("match", stream);
  const ImageView queries = checked_query(op, query, options);
  const ImageView rows = op.input(train, "train", {Depth::f32, Depth::u8}, {1});
  check_pair(op, queries, rows);
  search(op, queries, rows, op.mask(mask, mask_shape(queries, rows.height)), {},
         {.indices = &indices, .distances = &distances}, options);
}

void match_collection(const ImageView& query, std::span<const ImageView> collection,
                      const Output& sets, const Output& indices, const Output& distances,
                      const MatchOptions& options, std::span<const ImageView> masks,
                      const Stream& stream) {
  exec::Operation op("match_collection", stream);
  const ImageView queries = checked_query(op, query, options);
  op.require(masks.empty() || masks.size() == collection.size(),
             "there are {} masks: expected none, or one for each of {} sets", masks.size(),
             collection.size());
  std::vector<int> starts;
  int total = 0;
  for (const ImageView& set : collection) {
    op.place(set, "collection");
    op.require(set.channels == 1 && set.batch == 1, "set {} is not a table of one channel",
               starts.size());
    check_pair(op, queries, set);
    starts.push_back(std::exchange(total, total + set.height));
    op.require(total <= limits::image_side, "the sets have over {} descriptors",
               limits::image_side);
  }
  const ImageView train =
      op.scratch({.width = queries.width, .height = total, .depth = queries.depth});
  const ImageView mask =
      masks.empty() ? ImageView{} : op.scratch({.width = total, .height = queries.height});
  for (std::size_t i = 0; i < collection.size() && !queries.empty(); ++i) {
    const int rows = collection[i].height;
    if (rows == 0) continue;
    copy(collection[i], train.region(0, starts[i], train.width, rows), op.stream());
    if (masks.empty()) continue;
    const ImageView part = mask.region(starts[i], 0, rows, mask.height);
    op.require(masks[i].shape() == part.shape(), "mask {} is {} x {} {}: expected {} x {} u8", i,
               masks[i].width, masks[i].height, name_of(masks[i].depth), rows, mask.height);
    copy(masks[i], part, op.stream());
  }
  search(op, queries, train, mask, starts,
         {.sets = &sets, .indices = &indices, .distances = &distances}, options);
}

}  // namespace lockon
