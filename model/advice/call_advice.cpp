#include "model/advice/call_advice.hpp"

#include "model/snapshot.hpp"

namespace model {
namespace {

// All of these are our judgement. `tests/accuracy/run advice` holds the saving against a real server.
constexpr double heavy_call_share = 0.10;                        // of the program's own time
constexpr double least_heavy_call_share = heavy_call_share / 4;  // at the low end of the interval
constexpr double least_service_share = 0.10;                     // of the host's busy time
constexpr std::size_t most_payers = 3;
// A call that takes longer than this many calls of the socket probe is doing work that a larger call would still do.
constexpr Estimate most_fixed_cost_in_socket_calls{3, 1, 8};
// These parts of the time are spent once for each call, however much it carries.
constexpr Estimate fixed_part_of_kernel_time{0.95, 0.55, 1};
constexpr Estimate fixed_part_of_user_time{0.4, 0, 1};
// A program that gets its work in larger pieces also sleeps less often, so it can save more than half.
constexpr Estimate saved_by_half_the_calls{0.5, 0.5, 0.56};

std::optional<Payer> payer_in(const Share& share, const Prices& prices) {
  if (!share.calls_per_cpu_second) return std::nullopt;
  const auto& amounts = share.amounts;
  const double in_faults = amounts.other_entries.value * prices.page_fault.count();
  const auto code_in_calls = [&](double Estimate::*end) {
    return std::min(std::max(amounts.kernel_code_seconds.*end - in_faults, 0.0),
                    amounts.calls.*end * prices.socket_call.count() * most_fixed_cost_in_socket_calls.*end);
  };
  const Estimate code{code_in_calls(&Estimate::value), code_in_calls(&Estimate::low), code_in_calls(&Estimate::high)};
  const auto cost = at_most(
      independent_sum(share.on_calls, independent_product(code, share.kernel_code_slow_down.value_or(Estimate{}))),
      share.ratio.high);
  if (cost.value < heavy_call_share || cost.low < least_heavy_call_share) return std::nullopt;

  const auto saved = [&](double Estimate::*end) {
    const double kernel = code.*end + amounts.calls.*end * prices.null_call.count();
    // A program that mostly computes does not do that for the sake of its calls.
    const double user = std::min(amounts.user_seconds.value, 2 * kernel);
    return saved_by_half_the_calls.*end *
           std::min(kernel * fixed_part_of_kernel_time.*end + user * fixed_part_of_user_time.*end, 1.0);
  };
  return Payer{.calls_per_cpu_second = *share.calls_per_cpu_second,
               .cost = cost,
               .saving = {saved(&Estimate::value), saved(&Estimate::low), saved(&Estimate::high)}};
}

std::vector<Payer> payers_among_services(const Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  std::vector<Payer> payers;
  // A server has been watched for longer than its service, and apart from others of the same name.
  std::multimap<double, std::string, std::greater<>> servers_by_cores_lost;
  for (const auto& [source, work] : snapshot.work) {
    if (!work.overhead || work.overhead->method != Method::profiler) continue;
    const double cores = work.cpu->cores().value_or(0);
    if (cores * workload.activity.elapsed >= least_service_share * workload.activity.busy)
      servers_by_cores_lost.emplace(cores * work.overhead->ratio.value, source);
  }
  const auto add = [&](const Share& share, const std::string& service, const std::string& source) {
    if (auto payer = payer_in(share, *workload.prices)) {
      std::tie(payer->service, payer->source) = std::tie(service, source);
      payers.push_back(std::move(*payer));
    }
  };
  for (const auto& [cores_lost, source] : servers_by_cores_lost)
    add(*snapshot.work.at(source).overhead, snapshot.work.at(source).cpu->service, source);
  for (const auto& service : workload.overhead->services) {
    const bool is_told = std::ranges::count(payers, service.name, &Payer::service) > 0;
    if (service.name != other_services && service.busy_ratio >= least_service_share && !is_told)
      add(service.own, service.name, "");
  }
  payers.resize(std::min(payers.size(), most_payers));
  return payers;
}

}  // namespace

std::optional<Advice> advise_on_calls(const Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  if (!workload.overhead || !workload.prices) return std::nullopt;
  Advice advice{Topic::syscall_heavy_service, Remedy::fewer_calls};
  if (!workload.activity.is_command) {
    advice.payers = payers_among_services(snapshot);
  } else if (auto payer = payer_in(*workload.overhead, *workload.prices)) {
    advice.payers = {std::move(*payer)};
  }
  return advice.payers.empty() ? std::nullopt : std::optional{advice};
}

}  // namespace model
