#include "collectors/servers/poller.hpp"

#include <algorithm>
#include <utility>

#include "base/attempt.hpp"

namespace collectors {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto too_slow = "the server did not answer in time";

template <typename Value>
bool is_ready(const std::future<Value>& future, base::Seconds timeout = {}) {
  return future.wait_for(timeout) == std::future_status::ready;
}

base::Outcome no_answer(std::string cause) { return {base::Health::failed, std::move(cause), base::Trouble::timeout}; }

}  // namespace

ServerPoller::Answer ServerPoller::Connection::poll(const Server& server) {
  const auto ask_server = [&] {
    try {
      if (session) return session();
    } catch (const ConnectionLost&) {
      // A restart or an idle timeout since the last question is no failure, if a new connection works.
      session = nullptr;
      if (abandoned) throw;
    }
    session = server.connect();
    return session();
  };

  Answer answer;
  const auto start = Clock::now();
  answer.outcome = base::attempt([&] {
    try {
      answer.store = ask_server();
    } catch (const Refused&) {
      answer.refused = true;
      throw;
    }
  });
  if (answer.outcome.health != base::Health::up || abandoned) session = nullptr;
  answer.took = Clock::now() - start;
  return answer;
}

void ServerPoller::ask(base::Instant now) {
  if (session_ && session_->answer.valid()) settle_open_question(now);
  std::erase_if(abandoned_, [](const auto& session) { return is_ready(session->answer); });
  if (abandoned_.size() >= most_sessions) {
    outcome_ = no_answer(std::to_string(most_sessions) + " sessions are stuck; no more are opened until one ends");
    return;
  }
  if ((session_ && session_->answer.valid()) || now < not_before_) return;

  if (!session_) session_ = std::make_unique<SessionThread>();
  auto task = std::make_shared<std::packaged_task<Answer()>>(
      [connection = session_->connection, server = server_] { return connection->poll(server); });
  session_->answer = task->get_future();
  session_->worker.post([task] { (*task)(); });
  asked_at_ = now;
  just_asked_ = true;
}

base::Outcome ServerPoller::collect(model::Readings& readings, base::Seconds timeout) {
  took_ = {};
  if (!std::exchange(just_asked_, false)) return outcome_;
  if (!is_ready(session_->answer, timeout)) {
    took_ = Clock::now() - asked_at_;
    return outcome_ = no_answer(too_slow);
  }

  const auto answer = session_->answer.get();
  took_ = answer.took;
  record(answer, asked_at_);
  if (answer.store) answer.store(readings);
  return outcome_;
}

void ServerPoller::settle_open_question(base::Instant now) {
  if (is_ready(session_->answer)) {
    // It is too old to publish, so asking again at once would only make a slow server work for nothing.
    auto late = session_->answer.get();
    if (late.outcome.health == base::Health::up) late.outcome = no_answer(too_slow);
    record(late, asked_at_);
  } else if (now - asked_at_ >= abandon_after) {
    session_->connection->abandoned = true;
    abandoned_.push_back(std::move(session_));
    record({.outcome = no_answer("the server stopped answering")}, now);
  }
}

void ServerPoller::record(const Answer& answer, base::Instant at) {
  outcome_ = answer.outcome;
  const auto longest = answer.refused ? longest_pause_when_refused : longest_pause;
  pause_ = outcome_.health == base::Health::up ? base::Seconds{} : std::clamp(2 * pause_, first_pause, longest);
  not_before_ = at + pause_;
}

}  // namespace collectors
