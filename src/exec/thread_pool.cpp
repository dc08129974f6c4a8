#include "exec/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/memory.h"
#include "lockon/device.h"

namespace lockon::exec {
namespace {

/// One call of `run_parallel`. It lives on the caller's stack.
struct Loop {
  IndexedCall call;
  const void* context;
  int count;
  int vacancies;    // Threads that may still join. The pool's mutex guards this,
  int helpers = 0;  // and the count of those that are at work.
  std::atomic<int> next = 0;
  std::atomic_flag failed;
  std::exception_ptr error;

  void work() {
    try {
      for (int index = next++; index < count; index = next++) call(context, index);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) error = std::current_exception();
    }
  }
};

/// Threads that help with whichever loops have room. They start on demand and never end.
class Pool {
 public:
  static Pool& instance() {
    // A forked child has none of the threads, and the mutex in any state, so it starts afresh.
    static Pool* pool = [] {
      pthread_atfork(nullptr, nullptr, [] { new (&instance()) Pool; });
      return new Pool;
    }();
    return *pool;
  }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    const int wanted = loop.vacancies;
    for (; threads_ < wanted; ++threads_) std::thread([this] { serve(); }).detach();
    open_.push_back(&loop);
    lock.unlock();
    for (int i = 0; i < wanted; ++i) opened_.notify_one();
    loop.work();
    lock.lock();
    std::erase(open_, &loop);
    left_.wait(lock, [&] { return loop.helpers == 0; });
  }

 private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      opened_.wait(lock, [this] { return !open_.empty(); });
      Loop& loop = *open_.back();
      if (--loop.vacancies == 0) open_.pop_back();
      ++loop.helpers;
      lock.unlock();
      loop.work();
      lock.lock();
      if (--loop.helpers == 0) left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  std::vector<Loop*> open_;
  int threads_ = 0;
};

}  // namespace

void run_parallel(int count, int threads, IndexedCall call, const void* context) {
  if (count > 1 && threads == 0) threads = cpu_cores();
  Loop loop{
      .call = call, .context = context, .count = count, .vacancies = std::min(count, threads) - 1};
  if (loop.vacancies > 0) {
    Pool::instance().run(loop);
  } else {
    loop.work();
  }
  if (loop.error) std::rethrow_exception(loop.error);
}

std::byte* thread_memory(std::size_t bytes) {
  thread_local Buffer buffer;
  if (buffer.size() < bytes) buffer = Buffer(Device::cpu(), bytes);
  return buffer.data();
}

}  // namespace lockon::exec
