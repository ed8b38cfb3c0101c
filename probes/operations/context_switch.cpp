#include <sched.h>
#include <sys/socket.h>

#include <stdexcept>

#include "os/scheduling.hpp"
#include "probes/operations/operations.hpp"

namespace probes {
namespace {

constexpr std::chrono::seconds partner_timeout{1};

// A byte to the partner and back, on one CPU, is two switches and four calls. The control makes the same calls
// without leaving this thread.
class ContextSwitch final : public Probe {
 public:
  explicit ContextSwitch(const os::Child& partner) : partner_{partner}, paid_{os::process_cpu_time(partner.id())} {
    partner_.channel().limit_waits_to(partner_timeout);
    loop_.second.limit_waits_to(partner_timeout);
    // An answer that came too late for the probe before this one would let every round trip finish early.
    for (char late = 0; ::recv(partner_.channel().descriptor(), &late, 1, MSG_DONTWAIT) > 0;) {
    }
  }

  Seconds run(std::size_t count) override {
    if (const int cpu = ::sched_getcpu(); cpu != partner_cpu_) {
      if (!os::pin_process_to(partner_.id(), cpu)) throw std::runtime_error{"cannot move the helper to this CPU"};
      partner_cpu_ = cpu;
    }
    return cpu_time_of(count, [&] { pass_a_byte(partner_.channel(), partner_.channel()); }) / 2;
  }

  Seconds control(std::size_t count) override {
    return cpu_time_of(2 * count, [&] { pass_a_byte(loop_.first, loop_.second); }) / 2;
  }

  Seconds take_helper_time() override {
    partner_cpu_ = -1;  // by the next round, hotplug or a cpuset may have moved it
    const auto before = std::exchange(paid_, os::process_cpu_time(partner_.id()));
    return paid_ - before;
  }

 private:
  static void pass_a_byte(const os::Channel& from, const os::Channel& to) {
    from.send('\0');
    static_cast<void>(to.receive<char>());
  }

  // Not the wall clock: on a busy CPU, the host's own work runs whenever one of the two waits.
  template <typename Operation>
  Seconds cpu_time_of(std::size_t count, const Operation& operation) {
    const auto both = [&] { return os::thread_cpu_time() + os::process_cpu_time(partner_.id()); };
    const auto before = both();
    timed(count, operation);
    return both() - before;
  }

  const os::Child& partner_;
  std::pair<os::Channel, os::Channel> loop_ = os::Channel::local_pair();
  int partner_cpu_ = -1;
  Seconds paid_;
};

}  // namespace

std::unique_ptr<os::Helper> start_switch_partner() {
  return std::make_unique<os::Helper>("mitigation_peer", [](const os::Channel& parent) {
    os::yield_to_others();
    while (true) parent.send(parent.receive<char>());
  });
}

std::unique_ptr<Probe> context_switch_probe(os::Helper* partner) {
  if (partner == nullptr) throw std::runtime_error{"its helper process could not be started; the log says why"};
  if (partner->child().is_stopped()) partner->replace("its process was stopped");
  return std::make_unique<ContextSwitch>(partner->child());
}

}  // namespace probes
