#include <cstdlib>
#include <iostream>
#include <new>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "exporter/cli/flags.hpp"
#include "exporter/commands/check.hpp"
#include "exporter/commands/diagnose.hpp"
#include "exporter/commands/epochs.hpp"
#include "exporter/commands/forecast.hpp"
#include "exporter/commands/history.hpp"
#include "exporter/commands/measure.hpp"
#include "exporter/commands/report.hpp"
#include "exporter/commands/rollout.hpp"
#include "exporter/commands/serve.hpp"
#include "exporter/log.hpp"
#include "os/command.hpp"
#include "os/signals.hpp"
#include "os/standard_streams.hpp"
#include "os/worker.hpp"

namespace {

enum ExitStatus { done = 0, failed = 1, bad_usage = 2, regression = 3, undecided = 4 };

// This runs before the libraries' own start-up, so that an early request to reload does not end the exporter.
[[gnu::used, gnu::section(".preinit_array")]] void (*const at_start)() = os::hold_hangup;

int stop(int status, const std::exception& error) {
  std::cerr << "mitigation_exporter: " << base::to_printable(error.what()) << '\n';
  return status;
}

// Not by std::bad_alloc, which ends in an abort wherever it meets a library's C code or a destructor.
[[noreturn]] void stop_for_lack_of_memory() {
  os::write_to_stderr("mitigation_exporter: out of memory\n");
  std::_Exit(failed);
}

ExitStatus status_for(model::gate::Decision decision) {
  if (decision == model::gate::Decision::go) return done;
  return decision == model::gate::Decision::hold ? regression : undecided;
}

int run_command(const exporter::Settings& settings) {
  if (settings.command != exporter::Command::serve) os::release_hangup();
  exporter::start_log(settings.log_level);
  // While serving, it fails only the source or the request that met it.
  if (settings.command != exporter::Command::serve) std::set_new_handler(stop_for_lack_of_memory);
  const auto if_asked = [&](ExitStatus status) { return settings.fails_on_regression ? status : done; };
  switch (settings.command) {
    case exporter::Command::serve:
      exporter::serve(settings);
      break;
    case exporter::Command::check:
      exporter::check(settings);
      break;
    case exporter::Command::diagnose:
      exporter::diagnose(settings);
      break;
    case exporter::Command::measure:
      return exporter::measure(settings);
    case exporter::Command::forecast:
      return exporter::forecast(settings);
    case exporter::Command::report:
      return if_asked(exporter::report(settings) == model::Verdict::regression ? regression : done);
    case exporter::Command::rollout:
      return if_asked(status_for(exporter::rollout(settings)));
    case exporter::Command::epochs:
      exporter::epochs(settings);
      break;
    case exporter::Command::export_history:
      exporter::export_history(settings);
      break;
    case exporter::Command::import_history:
      exporter::import_history(settings);
      break;
  }
  return done;
}

int run(const std::vector<std::string>& arguments) {
  try {
    const auto settings = exporter::parse_flags(arguments, std::cout);
    const int status = settings ? run_command(*settings) : done;
    if (!std::cout.flush()) throw std::runtime_error{"cannot write to standard output"};
    return status;
  } catch (const base::ParseError& error) {
    return stop(bad_usage, error);
  } catch (const os::CannotRun& error) {
    return stop(error.status(), error);
  } catch (const std::exception& error) {
    return stop(failed, error);
  }
}

}  // namespace

int main(int argc, char** argv) {
  os::reserve_standard_streams();
  const auto status = run({argv + 1, argv + argc});
  if (os::Worker::any_left_behind()) std::_Exit(status);
  return status;
}
