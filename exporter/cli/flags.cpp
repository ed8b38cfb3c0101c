#include "exporter/cli/flags.hpp"

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/errors.hpp"
#include "collectors/all.hpp"
#include "exporter/cli/flag_kinds.hpp"
#include "exporter/cli/flag_values.hpp"
#include "exporter/cli/help.hpp"
#include "exporter/cli/history_flags.hpp"
#include "exporter/cli/source_flags.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/version.hpp"
#include "probes/all.hpp"

namespace exporter {
namespace {

template <typename Entries>
void add_switches(CLI::App& app, const std::string& kind, const Entries& entries, std::set<std::string>& off) {
  for (const auto& entry : entries) {
    const std::string name{entry.name};
    add_switch(app, std::string{kind}.append(".").append(name), std::string{entry.help}, [&off, name](bool on) {
      if (on) {
        off.erase(name);
      } else {
        off.insert(name);
      }
    })->group("Each " + kind + " is on unless it says otherwise");
  }
}

void add_common_flags(CLI::App& app, Settings& settings) {
  add_value(app, {"--web.listen-address", "HOST:PORT", "127.0.0.1:15754", "Where to serve; :15754 is every interface"},
            settings.listen_address, parse_address)
      ->envname("MITIGATION_EXPORTER_LISTEN_ADDRESS");
  add_value(app, {"--web.telemetry-path", "PATH", "/metrics", "Where the metrics are served"}, settings.telemetry_path,
            parse_telemetry_path);
  add_optional(app, {"--web.config.file", "FILE", "", "Passwords and TLS, in the YAML of other Prometheus exporters"},
               settings.web_config, parse_file);
  add_value(app, {"--web.sample-reuse", "TIME", "1s", "Scrapes this close share one sample; 0s is for benchmarks"},
            settings.reuse_samples_for, parse_sample_reuse);
  add_switch(app, "web.pace-connections", "Take at most 100 new connections a second; off is for benchmarks",
             [&settings](bool on) { settings.paces_connections = on; });
  add_value(app, {"--path.procfs", "FOLDER", "/proc", "Where the host's procfs is mounted"}, settings.collection.procfs,
            parse_folder);
  add_value(app, {"--path.sysfs", "FOLDER", "/sys", "Where the host's sysfs is mounted"}, settings.collection.sysfs,
            parse_folder);
  add_value(app,
            {"--path.container-logs", "FOLDER", "/var/log/containers",
             "The kubelet's links to the pods' logs, whose names tell each container's workload"},
            settings.collection.container_logs, parse_folder);
  add_value(app, {"--log.level", "LEVEL", "info", "debug, info, warn or error"}, settings.log_level,
            parse_choice<LogLevel>);
  add_switches(app, "collector", collectors::all(), settings.collectors_off);
  add_switches(app, "collector", collectors::all_servers(), settings.collectors_off);
}

// CLI11 acts on flags in the order they are added here, so the more particular ones come later.
void add_probe_flags(CLI::App& app, Settings& settings) {
  for (const auto& probe : probes::all()) {
    if (!probe.on_by_default) settings.probes_off.insert(probe.name);
  }
  add_action(app, {"--reference.file", "FILE", "", "Unmitigated timings, from check --format reference; repeatable"},
             [&settings](const std::string& path) {
               settings.tracking.references.push_back(read_reference(path));
               settings.reference_files.emplace_back(path);
             })
      ->trigger_on_parse();
  add_value(app, {"--probe.budget", "SHARE", "0.0002", "The share of one core for all probes together, when serving"},
            settings.probe_budget, parse_budget);
  app.add_flag_callback(
         "--no-probes", [&settings] { settings.switch_probes_off(); }, "Run no profiler, and no probe but those named")
      ->disable_flag_override();
  add_switch(app, "profiler", "Sample where busy CPUs are, if we have the privilege",
             [&settings](bool on) { settings.profiler = on; });
  add_optional(app,
               {"--profiler.frequency", "HZ", "", "Samples a second on each busy CPU; 19.3 when serving, else 149"},
               settings.profiler_frequency, parse_frequency);
  add_action(app, {"--probe.fsync.path", "FOLDER", "", "Turns the fsync probe on, and has it write here"},
             [&settings](const std::string& folder) {
               settings.fsync_folder = parse_folder(folder);
               settings.probes_off.erase(model::probe::fsync);
             });
  add_switches(app, "probe", probes::all(), settings.probes_off);
}

void add_explain_flag(CLI::App& command, Settings& settings) {
  command.add_flag("--explain", settings.explains, "Print the overhead as a sum, with where each price is from")
      ->disable_flag_override();
}

void add_check(CLI::App& app, Settings& settings) {
  auto* check = app.add_subcommand("check", "Print what is on and what it costs here, now")->footer(common_flags_note);
  add_value(*check, {"--format", "FORMAT", "text", "text, json, prometheus or reference"}, settings.format,
            parse_choice<Format>);
  add_explain_flag(*check, settings);
  const auto* duration =
      add_value(*check, {"--duration", "TIME", "3s", "How long to watch; 0s reads the state only. 2m for a reference"},
                settings.duration, parse_watch_time);
  add_optional(*check, {"--replay", "FILE", "", "Show the host in this file from diagnose, instead of this one"},
               settings.replay, parse_file);
  check->callback([&settings, duration] {
    settings.command = Command::check;
    if (settings.replay && !duration->empty())
      throw base::ParseError{"--replay watches nothing, so it takes no --duration"};
    if (settings.format == Format::reference && duration->empty()) settings.duration = std::chrono::minutes{2};
  });
}

void add_diagnose(CLI::App& app, Settings& settings) {
  auto* diagnose = app.add_subcommand("diagnose", "Write one file for a bug report, with no secret in it");
  diagnose->callback([&settings] { settings.command = Command::diagnose; })->footer(common_flags_note);
  add_value(*diagnose, {"--duration", "TIME", "3s", "How long to watch"}, settings.duration, parse_watch_time);
  add_optional(*diagnose, {"--output", "FILE", "", "Where the file goes, instead of stdout"}, settings.output,
               parse_file);
}

void add_measure(CLI::App& app, Settings& settings) {
  auto* measure = app.add_subcommand("measure", "Run the command after --, and print what the mitigations cost it");
  measure->callback([&settings] { settings.command = Command::measure; })->footer(common_flags_note);
  measure->add_flag("--host", settings.whole_host, "Cover the whole host while the command runs, split by service")
      ->disable_flag_override();
  add_value(*measure, {"--format", "FORMAT", "text", "text or json"}, settings.format, parse_text_or_json);
  add_explain_flag(*measure, settings);
  add_optional(*measure, {"--output", "FILE", "", "Where the report goes, instead of stderr"}, settings.output,
               parse_file);
}

void add_forecast(CLI::App& app, Settings& settings) {
  auto* forecast = app.add_subcommand("forecast", "Print what other boot flags would cost and expose, with no reboot");
  add_action(
      *forecast, {"--boot-flags", "FLAGS", "", "Ask about these, as in 'pti=off mds=off'; repeatable"},
      [&settings](const std::string& flags) { settings.boot_flags = settings.boot_flags.value_or("") + " " + flags; })
      ->trigger_on_parse();
  add_optional(
      *forecast,
      {"--other-host", "FILE", "", "Forecast this work on the host whose diagnose or check --format json this is"},
      settings.other_host, parse_file);
  add_value(*forecast, {"--format", "FORMAT", "text", "text or json"}, settings.format, parse_text_or_json);
  add_explain_flag(*forecast, settings);
  const auto* duration =
      add_value(*forecast, {"--duration", "TIME", "3s", "Watch for so long, and leave the history's last day aside"},
                settings.duration, parse_watch_time);
  add_optional(*forecast, {"--output", "FILE", "", "Where the forecast goes, instead of stdout"}, settings.output,
               parse_file);
  forecast->footer(std::string{"After --, a command is run, and the forecast is for that.\n"} + common_flags_note);
  forecast->callback([&settings, duration] {
    settings.command = Command::forecast;
    settings.has_own_duration = !duration->empty();
  });
}

void require_consistent(const Settings& settings) {
  if (!settings.probes_off.contains(model::probe::fsync) && settings.fsync_folder.empty()) {
    throw base::ParseError{"--probe.fsync needs --probe.fsync.path, a folder on the disk to be timed"};
  }
  if (settings.zabbix.url && (settings.prometheus.url || !settings.csv.paths.empty()))
    throw base::ParseError{"give only one of --zabbix.url, --prometheus.url and --csv"};
  if (settings.prometheus.load && settings.prometheus.postgres_selector)
    throw base::ParseError{"--prometheus.load and --prometheus.postgres-selector both name the load; give one"};
  if (settings.command != Command::measure && settings.command != Command::forecast && !settings.command_line.empty()) {
    throw base::ParseError{"only measure and forecast take a command after --"};
  }
}

[[noreturn]] void reject_extra(const CLI::App& app, const std::string& argument, bool is_first) {
  const auto name = argument.substr(0, argument.find('='));
  const bool is_plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
  std::vector<std::string> owners;
  for (const auto* command : app.get_subcommands({})) {
    if (name.starts_with("--") && command->get_option_no_throw(name) != nullptr) owners.push_back(command->get_name());
  }
  if (!owners.empty()) {
    const auto others = owners.size() > 1 ? ", or after " + base::join(std::span{owners}.subspan(1), ", ") : "";
    throw base::ParseError{name + " goes after the " + owners.front() + " command" + others};
  }
  if (is_plain && name.starts_with('-')) throw base::ParseError{"unknown flag " + name + "; see --help"};
  if (is_plain && is_first && name == argument) throw base::ParseError{"unknown command " + name + "; see --help"};
  // The argument is not repeated, as it may be a part of a password.
  if (std::error_code unreadable; std::filesystem::exists(argument, unreadable)) {
    if (app.got_subcommand("rollout")) throw base::ParseError{"a file needs a flag: write --csv FILE for each one"};
    if (app.got_subcommand("report")) {
      throw base::ParseError{
          "a file needs a flag: write --csv FILE for a CSV file, or --storage.path FOLDER for a history. To read a "
          "history's export, first run: history import --storage.path FOLDER FILE"};
    }
  }
  throw base::ParseError{"unexpected argument; a value needs its flag before it, and one with spaces needs quotes"};
}

}  // namespace

std::optional<Settings> parse_flags(const std::vector<std::string>& arguments, std::ostream& out) {
  Settings settings;
  CLI::App app{"What do the CPU vulnerability mitigations cost this host?", "mitigation_exporter"};
  app.allow_extras()->fallthrough()->require_subcommand(0, 1);
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", "mitigation_exporter " + std::string{version()});
  app.add_subcommand("serve", "Serve /metrics, /status.json, /healthz and a status page (the default)");
  add_check(app, settings);
  add_measure(app, settings);
  add_forecast(app, settings);
  add_history_commands(app, settings);
  add_diagnose(app, settings);
  add_common_flags(app, settings);
  add_source_flags(app, settings);
  add_history_flags(app, settings);
  add_probe_flags(app, settings);

  // Nothing after -- is ours to read.
  const auto ours_end = std::ranges::find(arguments, "--");
  if (ours_end != arguments.end()) settings.command_line.assign(ours_end + 1, arguments.end());
  try {
    app.parse(std::vector<std::string>{std::make_reverse_iterator(ours_end), arguments.rend()});
  } catch (const CLI::Success& request) {
    app.exit(request, out);
    return std::nullopt;
  } catch (const CLI::ConversionError&) {
    throw base::ParseError{"a flag that takes no value was given one"};
  } catch (const CLI::ParseError& error) {
    throw base::ParseError{error.what()};
  }
  if (settings.command == Command::measure && settings.command_line.empty()) {
    throw base::ParseError{"measure needs a command after --, as in: measure -- make check"};
  }
  if (const auto extras = app.remaining(true); !extras.empty()) reject_extra(app, extras[0], extras[0] == arguments[0]);
  require_consistent(settings);
  finish_sources(settings);
  return settings;
}

}  // namespace exporter
