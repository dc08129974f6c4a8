// Built against the installed lockon by test_consumers.py.

#include <gtest/gtest.h>
#include <lockon/opencv.h>

#include <array>

namespace lockon {
namespace {

TEST(OpenCv, ARegionOfEachDepthIsViewedBothWaysWithNoCopy) {
  for (const int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F}) {
    const cv::Mat region = cv::Mat(9, 11, CV_MAKETYPE(depth, 3))(cv::Rect(2, 1, 5, 4));
    const ImageView view = view_of(region);
    EXPECT_EQ(size_of(view.depth), static_cast<int>(region.elemSize1()));
    EXPECT_EQ(view.at(4, 3), region.ptr(3, 4));
    const cv::Mat back = mat_of(view);
    EXPECT_EQ(back.type(), region.type());
    EXPECT_EQ(back.size(), region.size());
    EXPECT_EQ(back.ptr(3, 4), region.ptr(3, 4));
  }
  EXPECT_TRUE(mat_of(view_of(cv::Mat())).empty());
}

TEST(OpenCv, AGpuMatIsOnItsGpu) {
  std::array<unsigned char, 64> memory{};  // It is described, and never read.
  const ImageView view = view_of(cv::cuda::GpuMat(4, 5, CV_8UC3, memory.data(), 16), 1);
  EXPECT_EQ(view.device, Device::cuda(1));
  EXPECT_EQ(view.at(2, 3), &memory[54]);
  EXPECT_THROW(mat_of(view), Error);
}

TEST(OpenCv, WhatTheOtherSideCannotDescribeIsRefused) {
  const cv::Mat image(4, 5, CV_8UC3);
  EXPECT_THROW(mat_of(view_of(image).flipped_vertically()), Error);
  EXPECT_THROW(mat_of(view_of(image).channel(1)), Error);
  EXPECT_THROW(view_of(cv::Mat(4, 5, CV_16F)), Error);
  EXPECT_THROW(view_of(cv::Mat(std::vector{2, 3, 4}, CV_8U)), Error);
}

TEST(OpenCv, ATrackerStartsAgainAndKeepsTheBoxWhileLost) {
  cv::Mat frame(120, 160, CV_8UC3);
  cv::randu(frame, 0, 255);
  OpenCvTracker tracker;
  cv::Rect box;
  EXPECT_FALSE(tracker.update(frame, box));
  tracker.init(frame, {10, 10, 30, 30});
  tracker.init(frame, {80, 50, 40, 30});
  ASSERT_TRUE(tracker.update(frame, box));
  EXPECT_GT(iou(box_of(box), {80, 50, 40, 30}), 0.9F);

  frame.setTo(0);
  for (int i = 0; i < 10; ++i) tracker.update(frame, box);
  box = {1, 2, 3, 4};
  EXPECT_FALSE(tracker.update(frame, box));
  EXPECT_EQ(box, cv::Rect(1, 2, 3, 4));
}

}  // namespace
}  // namespace lockon
