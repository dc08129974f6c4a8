#include "exec/thread_pool.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "lockon/error.h"

namespace lockon::exec {
namespace {

TEST(ThreadPool, VisitsEachIndexOnceWithinItsThreadLimit) {
  for (const int threads : {1, 2, 5}) {
    for (const int count : {0, 1, 3, 1000}) {
      std::vector<int> visits(count);
      std::mutex mutex;
      std::set<std::thread::id> ids;
      parallel_for(count, threads, [&](int i) {
        ++visits[i];
        const std::scoped_lock lock(mutex);
        ids.insert(std::this_thread::get_id());
      });
      EXPECT_EQ(visits, std::vector<int>(count, 1));
      EXPECT_LE(ids.size(), static_cast<std::size_t>(threads));
    }
  }
}

TEST(ThreadPool, NestsAndServesSeveralCallers) {
  std::atomic<int> total = 0;
  const auto nested = [&] {
    parallel_for(20, 3, [&](int) { parallel_for(50, 3, [&](int) { ++total; }); });
  };
  std::thread other(nested);
  nested();
  other.join();
  EXPECT_EQ(total, 2000);
}

TEST(ThreadPool, RethrowsInTheCaller) {
  const auto fail_once = [](int i) {
    if (i == 37) throw Error("37");
  };
  EXPECT_THROW(parallel_for(100, 4, fail_once), Error);
}

TEST(ThreadPool, WorksInAForkedChild) {
  parallel_for(64, 4, [](int) {});
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    std::atomic<int> arrived = 0;
    // Neither item ends until the other has begun, so this needs a second thread.
    parallel_for(2, 2, [&](int) {
      for (++arrived; arrived < 2;) std::this_thread::yield();
    });
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace lockon::exec
