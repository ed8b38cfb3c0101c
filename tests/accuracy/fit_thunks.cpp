// Fits the constants of model/prices/thunk_fit.cpp to the true losses in the given files.
//   fit_thunks RESULTS...
// It prints each constant's name, the fitted value and the value in the code, with tabs between them.
// Then it says for each file how many of the code's estimates are within a quarter of the truth, or 1.5 points.
#include <filesystem>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "base/quantile.hpp"
#include "model/prices/thunk_fit.hpp"

namespace {

using model::as_added_time;
using model::Estimate;
using model::ReturnThunk;
using model::ThunkFit;

// The results are from few CPUs and one kernel, so each interval is made this much wider at either end. We judged that.
// Safe RET has every return mispredicted, which differs less from one CPU to the next than a jump's cost does.
constexpr double allowance_under_safe_ret = 1.15;
constexpr double allowance_otherwise = 1.5;
// A true loss can be measured as nothing, or less. No estimate claims that much.
constexpr double least_ratio = 0.02;

struct Result {
  ReturnThunk returns{};
  double true_loss = 0;
  double kernel_share = 0;
  double replica_returns = 0;
  double marks_of_returns = 0;
  double replica_retpolines = 0;
  double marks_of_retpolines = 0;

  [[nodiscard]] bool has_only(ReturnThunk kind) const {
    return returns == kind && (kind == ReturnThunk::none || replica_retpolines == 0);
  }
  [[nodiscard]] double estimate(const ThunkFit& fit) const {
    const double left = 1 - fit.loss_to_retpolines(replica_retpolines, marks_of_retpolines);
    return kernel_share * (1 - left * (1 - fit.loss_to_returns(returns, replica_returns, marks_of_returns)));
  }
};
using Results = std::vector<Result>;

void read_into(Results& results, const std::string& path) {
  const std::map<std::string, ReturnThunk> kinds{{"none", ReturnThunk::none},
                                                 {"its_return_thunk", ReturnThunk::its},
                                                 {"__x86_return_thunk", ReturnThunk::plain},
                                                 {"srso_return_thunk", ReturnThunk::safe_ret}};
  std::ifstream file{path};
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error{"cannot read " + path};
  while (std::getline(file, line)) {
    std::string workload;
    std::string kind;
    Result one;
    std::istringstream cells{line};
    cells >> workload >> kind >> one.true_loss >> one.kernel_share >> one.replica_returns >> one.marks_of_returns >>
        one.replica_retpolines >> one.marks_of_retpolines;
    if (!cells || !kinds.contains(kind)) throw std::runtime_error{"not a result: " + line};
    one.returns = kinds.at(kind);
    results.push_back(one);
  }
}

// In units of a quarter of the truth, or of 1.5 points.
double error_of(const Result& one, const ThunkFit& fit) {
  return std::abs(one.estimate(fit) - one.true_loss) / std::max(one.true_loss / 4, 0.015);
}

std::string close_ones(const Results& results, const ThunkFit& fit) {
  const auto close = std::ranges::count_if(results, [&](const Result& one) { return error_of(one, fit) <= 1; });
  return std::to_string(close) + " of " + std::to_string(results.size());
}

// By Cauchy's loss, so that one odd workload moves the fit little.
double misfit(const Results& results, const ThunkFit& fit) {
  double sum = 0;
  for (const auto& one : results) sum += std::log1p(std::pow(error_of(one, fit), 2));
  return sum;
}

// Coordinate descent, in steps of a hundredth. It does not start from the values in the code.
ThunkFit best_fit(const Results& results) {
  constexpr int sweeps = 40;
  ThunkFit fit;
  const std::map<std::string, std::pair<double*, int>> hundredths_to_try{{"ceiling", {&fit.ceiling, 100}},
                                                                         {"elasticity", {&fit.elasticity, 150}},
                                                                         {"its", {&fit.its.value, 200}},
                                                                         {"plain", {&fit.plain.value, 200}},
                                                                         {"retpolines", {&fit.retpolines.value, 200}},
                                                                         {"safe_ret", {&fit.safe_ret.value, 200}}};
  for (const auto& [name, one] : hundredths_to_try) *one.first = 0.5;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (const auto& [name, one] : hundredths_to_try) {
      std::map<double, double> by_misfit;
      for (int hundredths = 1; hundredths <= one.second; ++hundredths) {
        *one.first = hundredths / 100.0;
        by_misfit.emplace(misfit(results, fit), *one.first);
      }
      *one.first = by_misfit.begin()->second;
    }
  }
  return fit;
}

// How the true added time of these results stands to a predicted one. The ends are at these quantiles.
Estimate ratios_in(const Results& results, const std::function<double(const Result&)>& predicted, double bottom,
                   double top, double allowance = allowance_otherwise) {
  std::vector<double> ratios;
  for (const auto& one : results) {
    // Where there is next to nothing to lose, the truth is mostly the timing's noise.
    if (predicted(one) > 0.01) ratios.push_back(std::max(as_added_time(one.true_loss) / predicted(one), least_ratio));
  }
  if (ratios.empty()) throw std::runtime_error{"the results lack a kind of thunk"};
  return {base::median(ratios), base::quantile(ratios, bottom) / allowance, base::quantile(ratios, top) * allowance};
}

void add_intervals(ThunkFit& fit, const Results& results) {
  const auto add = [&](Estimate& constant, ReturnThunk kind) {
    const auto estimated = [&](const Result& one) { return one.has_only(kind) ? as_added_time(one.estimate(fit)) : 0; };
    const auto ratios = ratios_in(results, estimated, 0.05, 0.95,
                                  kind == ReturnThunk::safe_ret ? allowance_under_safe_ret : allowance_otherwise);
    constant = {constant.value, constant.value * ratios.low, constant.value * ratios.high};
  };
  add(fit.safe_ret, ReturnThunk::safe_ret);
  add(fit.plain, ReturnThunk::plain);
  add(fit.its, ReturnThunk::its);
  add(fit.retpolines, ReturnThunk::none);

  const auto by_datagrams = [&](const Result& one) {
    return one.has_only(one.returns) ? fit.added_to_datagrams(one.returns, one.replica_returns) : 0;
  };
  const auto by_replica = [](const Result& one) {
    return one.has_only(ReturnThunk::none) ? as_added_time(one.replica_retpolines) : 0;
  };
  // Few of these workloads mostly copy or compute, and many real ones do. So the lowest of all sets the low end.
  fit.returns_in_any_work = ratios_in(results, by_datagrams, 0, 0.95);
  fit.retpolines_in_any_work = ratios_in(results, by_replica, 0, 0.9);
}

std::ostream& operator<<(std::ostream& out, const Estimate& estimate) {
  return out << '{' << estimate.value << ", " << estimate.low << ", " << estimate.high << '}';
}

}  // namespace

int main(int argc, char** argv) try {
  Results results;
  const std::vector<std::string> paths{argv + 1, argv + argc};
  for (const auto& path : paths) read_into(results, path);
  auto fit = best_fit(results);
  add_intervals(fit, results);
  const auto print = [&](const char* name, auto ThunkFit::*constant) {
    std::cout << std::setprecision(2) << name << '\t' << fit.*constant << '\t' << model::thunk_fit.*constant << '\n';
  };
  print("safe_ret", &ThunkFit::safe_ret);
  print("plain", &ThunkFit::plain);
  print("its", &ThunkFit::its);
  print("elasticity", &ThunkFit::elasticity);
  print("ceiling", &ThunkFit::ceiling);
  print("retpolines", &ThunkFit::retpolines);
  print("returns_in_any_work", &ThunkFit::returns_in_any_work);
  print("retpolines_in_any_work", &ThunkFit::retpolines_in_any_work);
  for (const auto& path : paths) {
    Results of_cpu;
    read_into(of_cpu, path);
    std::cout << "Close on " << std::filesystem::path{path}.stem().string() << "\t\t"
              << close_ones(of_cpu, model::thunk_fit) << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
