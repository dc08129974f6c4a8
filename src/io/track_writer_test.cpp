#include "lockon/track_writer.h"

#include "io/test_files.h"

namespace lockon::io {
namespace {

const std::array<Track, 2> tracks = {{
    {.id = 0,
     .box = {1.5, -0.0001, 30, 40.1256},
     .corners = {{{1, 2}, {3, 4}, {5, 6}, {7, 8}}},
     .angle = -12.5,
     .score = 0.75},
    {.id = 3, .box = {100, 200, 10, 20}, .score = 0, .lost = true},
}};

TEST(FormatTracks, WritesEachFormat) {
  const auto first = std::span(tracks).first(1);
  EXPECT_EQ(format_tracks(TrackFormat::csv, 9, 0.3, tracks),
            "9,0.3,0,1.5,0,30,40.126,-12.5,0.75,tracking\n9,0.3,3,100,200,10,20,0,0,lost\n");
  EXPECT_EQ(format_tracks(TrackFormat::mot, 9, 0.3, tracks),
            "10,1,1.5,0,30,40.126,0.75,-1,-1,-1\n");
  EXPECT_EQ(format_tracks(TrackFormat::vot, 9, 0.3, first), "1.5,0,30,40.126\n");
  EXPECT_EQ(format_tracks(TrackFormat::jsonl, 9, 0.3, first),
            R"({"frame":9,"time":0.3,"id":0,"x":1.5,"y":0,"w":30,"h":40.126,"angle":-12.5,)"
            R"("score":0.75,"state":"tracking","corners":[[1,2],[3,4],[5,6],[7,8]]})"
            "\n");
}

TEST(FormatTracks, KeepsOneVotRowForEachFrame) {
  EXPECT_EQ(format_tracks(TrackFormat::vot, 0, 0, {}), "nan,nan,nan,nan\n");
  EXPECT_THAT([] { format_tracks(TrackFormat::vot, 0, 0, tracks); }, FailsWith("one target"));
}

}  // namespace
}  // namespace lockon::io
