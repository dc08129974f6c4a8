#include "interrupt.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>
#include <tuple>

namespace lockon::cli {
namespace {

std::atomic<int>& caught() {
  static std::atomic<int> number = 0;
  return number;
}

}  // namespace

std::stop_token catch_interrupts() {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source = source]() mutable {
    int number = 0;
    sigwait(&signals, &number);
    caught() = number;
    source.request_stop();
    // `timeout` and some launchers send one signal twice.
    const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (std::chrono::steady_clock::now() < patience) sigwait(&signals, &number);
    end_if_interrupted();
  }).detach();
  return source.get_token();
}

void end_if_interrupted() {
  if (caught() == 0) return;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
  std::ignore = std::raise(caught());
}

}  // namespace lockon::cli
