#include "os/worker.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "os/signals.hpp"
#include "os/steady_condition.hpp"

namespace os {
namespace {

std::atomic<int>& threads_left_behind() {
  static std::atomic<int> count;
  return count;
}

}  // namespace

struct Worker::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  SteadyCondition ended;
  std::deque<std::function<void()>> tasks;
  bool closed = false;
  bool finished = false;
  bool left_behind = false;

  void run() {
    ignore_broken_pipes_in_this_thread();
    std::unique_lock lock{mutex};
    while (true) {
      changed.wait(lock, [&] { return closed || !tasks.empty(); });
      if (tasks.empty()) break;
      auto task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
    }
    finished = true;
    if (left_behind) --threads_left_behind();
    ended.notify_all();
  }
};

Worker::Worker(std::chrono::milliseconds time_to_finish)
    : time_to_finish_{time_to_finish}, queue_{std::make_shared<Queue>()}, thread_{[queue = queue_] { queue->run(); }} {}

Worker::~Worker() {
  std::unique_lock lock{queue_->mutex};
  queue_->closed = true;
  queue_->changed.notify_all();
  queue_->ended.wait_for(lock, {}, time_to_finish_, [&] { return queue_->finished; });
  if (queue_->finished) {
    lock.unlock();
    thread_.join();
  } else {
    queue_->left_behind = true;
    ++threads_left_behind();
    thread_.detach();
  }
}

void Worker::post(std::function<void()> task) {
  const std::lock_guard lock{queue_->mutex};
  queue_->tasks.push_back(std::move(task));
  queue_->changed.notify_all();
}

bool Worker::any_left_behind() { return threads_left_behind() > 0; }

}  // namespace os
