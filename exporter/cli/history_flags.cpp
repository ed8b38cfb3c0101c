#include "exporter/cli/history_flags.hpp"

#include "evidence/prometheus/client.hpp"
#include "evidence/prometheus/selector.hpp"
#include "exporter/cli/flag_values.hpp"
#include "exporter/version.hpp"

namespace exporter {
namespace {

std::string as_given(const std::string& text) { return text; }

CLI::Option* add_csv_flags(CLI::App& report, evidence::CsvOptions& csv) {
  auto* file = add_action(report, {"--csv", "FILE", "", "Read this export; - is stdin; repeatable"},
                          [&csv](const std::string& text) { csv.paths.push_back(parse_file(text)); })
                   ->trigger_on_parse();
  add_action(report, {"--csv.column", "SIGNAL=NAME", "", "The file's own name for a signal; two for one are added"},
             [&csv](const std::string& text) {
               auto named = parse_column_name(text);
               if (named.first == evidence::Column::time || named.first == evidence::Column::kernel)
                 csv.names.erase(named.first);
               csv.names.insert(std::move(named));
             })
      ->trigger_on_parse()
      ->needs(file);
  add_action(report, {"--csv.where", "COLUMN=VALUE", "", "Read only the rows with this value; repeatable"},
             [&csv](const std::string& text) { csv.where.insert(parse_row_filter(text)); })
      ->trigger_on_parse()
      ->needs(file);
  add_optional(report, {"--csv.cpu-unit", "UNIT", "", "percent or fraction, where the file does not show it"},
               csv.cpu_unit, parse_choice<evidence::CpuUnit>)
      ->needs(file);
  add_optional(report, {"--csv.cpus", "N", "", "How many CPUs the CPU time is summed over"}, csv.cpus, parse_cpu_count)
      ->needs(file);
  add_optional(report, {"--csv.load-unit", "UNIT", "", "rate, counter or count, where the file does not show it"},
               csv.load_unit, parse_choice<evidence::LoadUnit>)
      ->needs(file);
  add_optional(report, {"--csv.utc-offset", "OFFSET", "", "Of times without a zone, as in +01:00"}, csv.utc_offset,
               parse_utc_offset)
      ->needs(file);
  add_optional(report, {"--csv.date-order", "ORDER", "", "day-first or month-first, where the file does not show it"},
               csv.date_order, parse_choice<formats::DateOrder>)
      ->needs(file);
  add_optional(report, {"--csv.decimal-mark", "MARK", "", "point or comma, where the file does not show it"},
               csv.decimal_mark, parse_choice<evidence::DecimalMark>)
      ->needs(file);
  return file;
}

CLI::Option* add_prometheus_flags(CLI::App& report, evidence::PrometheusOptions& options) {
  auto* url = add_optional(report, {"--prometheus.url", "URL", "", "Read node_exporter's series, or else ours"},
                           options.url, as_given);
  add_value(report, {"--prometheus.selector", "MATCHERS", "", "Which hosts, as in instance=\"db1:9100\""},
            options.selector, evidence::parse_selector)
      ->needs(url);
  add_optional(report,
               {"--prometheus.postgres-selector", "MATCHERS", "", "Which postgres_exporter, if not that host's"},
               options.postgres_selector, evidence::parse_selector)
      ->needs(url);
  add_optional(report, {"--prometheus.load", "SERIES", "", "Any series or query that counts the host's work"},
               options.load, as_given)
      ->needs(url);
  auto* user = add_optional(report, {"--prometheus.username", "NAME", "", "For basic authentication"}, options.username,
                            as_given)
                   ->needs(url);
  add_optional(report, {"--prometheus.password-file", "FILE", "", "Holds that user's password"}, options.password_file,
               parse_file)
      ->needs(user);
  add_optional(report, {"--prometheus.bearer-token-file", "FILE", "", "Holds a token"}, options.token_file, parse_file)
      ->needs(url)
      ->excludes(user);
  add_action(report, {"--prometheus.header", "HEADER", "", "As in 'X-Scope-OrgID: TENANT'; repeatable"},
             [&options](const std::string& text) { options.headers.push_back(evidence::parse_header(text)); })
      ->trigger_on_parse()
      ->needs(url);
  add_optional(report, {"--prometheus.header-file", "FILE", "", "Holds headers that are secret, one to a line"},
               options.header_file, parse_file)
      ->needs(url);
  add_optional(report, {"--prometheus.ca-file", "FILE", "", "The certificates to trust, instead of the system's"},
               options.ca_file, parse_file)
      ->needs(url);
  return url;
}

CLI::Option* add_zabbix_flags(CLI::App& command, evidence::ZabbixOptions& options) {
  auto* url = add_optional(command, {"--zabbix.url", "URL", "", "Read the history and trends of this Zabbix frontend"},
                           options.url, as_given);
  auto* token =
      add_optional(command, {"--zabbix.token-file", "FILE", "", "Holds an API token"}, options.token_file, parse_file);
  url->needs(token->needs(url));
  add_action(command,
             {"--zabbix.load", "ITEM", "", "The key or name of the item that counts the work; several are added"},
             [&options](const std::string& item) { options.load.insert(item); })
      ->trigger_on_parse()
      ->needs(url);
  add_optional(command, {"--zabbix.ca-file", "FILE", "", "The certificates to trust, instead of the system's"},
               options.ca_file, parse_file)
      ->needs(url);
  return url;
}

CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& help, Command command,
                      Settings& settings) {
  return *parent.add_subcommand(name, help)->footer(common_flags_note)->callback([&settings, command] {
    settings.command = command;
  });
}

// The words for the flags that report and rollout share.
struct JudgingHelp {
  const char* patched_at;
  const char* failing;
};

// Returns --zabbix.url, beside which each command needs a flag of its own.
CLI::Option* add_judging_flags(CLI::App& command, Settings& settings, const JudgingHelp& help) {
  add_value(command, {"--format", "FORMAT", "text", "text, json or html"}, settings.report_format,
            parse_choice<ReportFormat>);
  add_optional(command, {"--patched-at", "TIME", "", help.patched_at}, settings.patched_at, parse_patch_time);
  command.add_flag("--fail-on-regression", settings.fails_on_regression, help.failing)->disable_flag_override();
  settings.prometheus.user_agent = settings.zabbix.user_agent = "mitigation_exporter/" + std::string{version()};
  auto* csv = add_csv_flags(command, settings.csv);
  add_prometheus_flags(command, settings.prometheus)->excludes(csv);
  return add_zabbix_flags(command, settings.zabbix);
}

void add_report(CLI::App& app, Settings& settings) {
  auto& report = add_command(app, "report", "Say whether the last patch cost anything", Command::report, settings);
  auto* zabbix = add_judging_flags(
      report, settings,
      {"Compare around this time instead of the last patch", "Exit with status 3 if the verdict is regression"});
  zabbix->needs(
      add_value(report, {"--zabbix.host", "NAME", "", "Which host"}, settings.zabbix.host, as_given)->needs(zabbix));
}

void add_rollout(CLI::App& app, Settings& settings) {
  auto& rollout =
      add_command(app, "rollout", "Say whether the remaining hosts may get the new kernel", Command::rollout, settings);
  auto* zabbix = add_judging_flags(
      rollout, settings,
      {"Judge the rollout that began then, instead of the latest", "Exit with status 3 on hold, and 4 on wait"});
  auto* groups = add_action(rollout, {"--zabbix.group", "NAME", "", "Which host group; repeatable"},
                            [&settings](const std::string& name) { settings.zabbix.groups.insert(name); });
  zabbix->needs(groups->trigger_on_parse()->needs(zabbix));
  add_optional(rollout, {"--group-by", "LABEL", "", "Judge each value of this label, tag or column apart, as in role"},
               settings.group_by, as_given);
  add_optional(rollout, {"--kernel", "RELEASE", "", "Judge this kernel, as uname -r names it, instead of the newest"},
               settings.kernel, as_given);
  add_action(rollout, {"--leave-out", "HOST", "", "Do not count this host, as when it was retired; repeatable"},
             [&settings](const std::string& name) { settings.left_out.insert(name); })
      ->trigger_on_parse();
  rollout.callback([&settings] {
    settings.command = Command::rollout;
    if (settings.kernel && settings.patched_at)
      throw base::ParseError{"--kernel and --patched-at each choose a rollout; give one of them"};
    if (settings.csv.paths.empty() && !settings.prometheus.url && !settings.zabbix.url) {
      throw base::ParseError{
          "rollout reads a fleet from --prometheus.url URL, --zabbix.url URL or --csv FILE; give one"};
    }
  });
}

}  // namespace

void add_history_commands(CLI::App& app, Settings& settings) {
  add_report(app, settings);
  add_rollout(app, settings);

  auto& epochs = add_command(app, "epochs", "List this host's patch levels side by side", Command::epochs, settings);
  add_value(epochs, {"--format", "FORMAT", "text", "text or json"}, settings.format, parse_text_or_json);
  add_value(epochs, {"--baseline", "N", "1", "The epoch that the ratios are to"}, settings.baseline_epoch,
            parse_row_number);

  auto& history = *app.add_subcommand("history", "Back up, move or restore the history")->footer(common_flags_note);
  history.callback([&history] {
    if (history.get_subcommands().empty()) throw base::ParseError{"history needs export, or import and a file"};
  });
  add_command(history, "export", "Print the whole history", Command::export_history, settings);
  auto& import =
      add_command(history, "import", "Add an exported history to this one", Command::import_history, settings);
  add_action(import, {"FILE", "", "", "What history export printed; - is stdin"}, [&settings](const std::string& path) {
    settings.archive = parse_file(path);
  })->required();
  import.footer(std::string{"To keep another host's history apart from this one's, add --storage.path FOLDER.\n"} +
                common_flags_note);
}

void add_history_flags(CLI::App& app, Settings& settings) {
  add_optional(app, {"--storage.path", "FOLDER", "", "Where the history is; without it, the XDG state folder"},
               settings.storage, parse_folder)
      ->envname("STATE_DIRECTORY");
  add_switch(app, "history", "Record a history while serving", [&settings](bool on) { settings.records_history = on; });
  auto& compare = settings.compare;
  add_value(app, {"--compare.before", "TIME", "7d", "How much to compare from before a patch"}, compare.before,
            parse_window);
  add_value(app, {"--compare.settle", "TIME", "1d", "How long to wait after it"}, compare.settle, parse_settling_time);
  add_value(app, {"--compare.after", "TIME", "14d", "How much to compare from then on"}, compare.after, parse_window);
  add_value(app, {"--compare.min-change", "RATIO", "0.06", "The smallest change that earns a verdict"},
            compare.min_change, parse_min_change);
  add_optional(app, {"--compare.load", "SOURCE[/UNIT]", "", "Which work is the load, as in mysql/queries"},
               compare.load, parse_load);
}

}  // namespace exporter
