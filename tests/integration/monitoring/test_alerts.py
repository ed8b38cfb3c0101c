"""The alerts under `promtool test rules`, on series that the exporter's own model made, and through Alertmanager."""
import json
import re
import subprocess
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml
from fleet import FLAWS, HOUR, MadeUpHost, replay
from prometheus import DASHBOARDS, metrics_named_in, rules_in
from simulation import DAY
from support import ENVIRONMENT, free_port, open_url, program, wait_for

ALERTS = {rule["alert"]: rule for rule in rules_in("alerts.yml")}


def event(name, start, end):
    def alter(time, step):
        if start < time <= end:
            step["event"] = name

    return alter


def reboot(start, end, step_length):
    def alter(time, step):
        event("reboot", start, end + step_length)(time, step)
        event("down", start, end)(time, step)

    return alter


def scaled(start, **factors):
    def alter(time, step):
        step.update({name: step[name] * factor for name, factor in factors.items() if time > start})

    return alter


def nightly_backup(start):
    def alter(time, step):
        if time > start and time % DAY < 2 * HOUR:
            step.update(system=step["system"] + 30, user=step["user"] + 10, iops=step["iops"] + 5000)

    return alter


def promtool_values(values, lasting, step):
    """A series that ends gets the staleness marker that a scrape would give it."""
    times = range(0, lasting + 1, step)
    return " ".join(values.get(time) or ("stale" if time - step in values else "_") for time in times)


@pytest.fixture
def test_rules(replay_host, tmp_path):
    """`expected` has every alert that ever fires, each with a time when it does, its own labels, and its message."""

    def run(hosts, lasting, step, expected, **pace):
        """Returns the series. An alert of the whole job has "" for its host."""
        files = [DASHBOARDS / "rules.yml", DASHBOARDS / "alerts.yml"]
        named = metrics_named_in("".join(file.read_text() for file in files).replace('"', " ")) | {"up"}
        series = replay(replay_host, hosts, tmp_path, lasting, step, **pace)
        ever_fired = f'group by (alertname, instance) (last_over_time(ALERTS{{alertstate="firing"}}[{lasting}s]))'
        labelled = [f'alertname="{name}"' + (f',instance="{host}"' if host else "") for name, host, *_ in expected]
        samples = [{"labels": "{" + labels + "}", "value": 1} for labels in labelled]

        def firing(name, host, time, labels, description):
            figures = {}
            own = "mitigation_(overhead|patch_change)(_low|_high|)_ratio"
            own += rf'{{job="db",instance="{host}"(,signal="(\w+)")?}}'
            for spelling, values in series.items():
                if found := re.fullmatch(own, spelling):
                    figures[(found[4] or found[1]) + found[2]] = float(values.get(time, "nan"))
            return {
                "exp_labels": {"job": "db", **({"instance": host} if host else {}), **ALERTS[name]["labels"], **labels},
                "exp_annotations": {**ALERTS[name]["annotations"], "description": description.format(**figures)},
            }

        test = {
            "interval": f"{step}s",
            "input_series": [
                {"series": spelling, "values": promtool_values(values, lasting, step)}
                for spelling, values in series.items()
                if spelling.partition("{")[0] in named
            ],
            "promql_expr_test": [{"expr": ever_fired, "eval_time": f"{lasting}s", "exp_samples": samples}],
            "alert_rule_test": [
                {
                    "alertname": name,
                    "eval_time": f"{at}s",
                    "exp_alerts": [firing(*one) for one in expected if (one[0], one[2]) == (name, at)],
                }
                for name, _, at, *_ in expected
            ],
        }
        order = [group["name"] for file in files for group in yaml.safe_load(file.read_text())["groups"]]
        suite = {"rule_files": [*map(str, files)], "evaluation_interval": f"{step}s", "group_eval_order": order}
        (tmp_path / "test.yml").write_text(json.dumps({**suite, "tests": [test]}))
        done = subprocess.run(
            [program("promtool"), "test", "rules", tmp_path / "test.yml"], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return series

    return run


@pytest.mark.slow
def test_over_ten_days_only_real_changes_alert(test_rules):
    step, change, end = 900, 8 * DAY + 6 * HOUR, 10 * DAY
    hosts = {
        "rebooted": MadeUpHost(alter=reboot(change, change + step, step)),
        "doubled": MadeUpHost(traffic=lambda time: 2 if time > change else 1),
        "new-backup": MadeUpHost(alter=nightly_backup(change)),
        "reset": MadeUpHost(alter=event("reset", change, change + step)),
        "harmless-patch": MadeUpHost(
            patched_at=change, traffic=lambda time: 1.4 if time > change else 1, alter=nightly_backup(0)
        ),
        "costly-patch": MadeUpHost(patched_at=change, cost=1.4, hooks=lambda time: 0.18 if time > change else 0),
        "unexplained": MadeUpHost(alter=scaled(change, system=1.5)),
        "drifted": MadeUpHost(alter=scaled(change, system=1.5), hooks=lambda time: 1 / 3 if time > change else 0),
        "moved": MadeUpHost(alter=scaled(change, system=1.5, user=0.75)),
        "dearer-calls": MadeUpHost(call_ns=100, alter=scaled(change, call_ns=1.5)),
    }
    expected = [
        (
            "MitigationPatchRegression",
            "costly-patch",
            end,
            {},
            "costly-patch regressed on kernel 6.1.0-59-amd64. CPU time at equal load: +40% ({cpu_low:+.0%} to "
            "{cpu_high:+.0%}). System time at equal load: +40% ({system_low:+.0%} to {system_high:+.0%}). "
            "Work at equal CPU time: {tps:+.0%} ({tps_low:+.0%} to {tps_high:+.0%}). This is provisional. "
            "Top cause: firewall (nft_do_chain) in sendto for postgresql.service, 4.0% of CPU time. "
            "That is not a mitigation.",
        ),
        (
            "MitigationSystemTimeRose",
            "drifted",
            end,
            {},
            "drifted: the last day's system time is 49% above that of a week before, after allowing for load. "
            "Top cause: firewall (nft_do_chain) in sendto for postgresql.service, 9.5% of CPU time. "
            "That is not a mitigation.",
        ),
        (
            "MitigationSystemTimeRose",
            "unexplained",
            end,
            {},
            "unexplained: the last day's system time is 49% above that of a week before, after allowing for load.",
        ),
        (
            "MitigationSyscallCostRose",
            "dearer-calls",
            change + 3 * HOUR,
            {"probe": "syscall", "unit": "cycles"},
            "dearer-calls: a system call costs 50% more than the day before, now 450 cycles.",
        ),
    ]
    test_rules(hosts, end, step, expected)


def wave(cost, release, released_at):
    """Three hosts of six are patched on the fifth day. The release reaches all of them."""
    alter = scaled(released_at, user=release, system=release)
    patched = {f"patched{n}": MadeUpHost(patched_at=4 * DAY + (6 + n) * HOUR, cost=cost, alter=alter) for n in range(3)}
    return patched | {f"control{n}": MadeUpHost(alter=alter) for n in range(3)}


# The alert allows for hosts that review their histories up to an hour apart, as the exporter does.
HOURLY = {"scraped_from": 4 * DAY, "review": HOUR}


def ever_regressed(series):
    pattern = r'mitigation_patch_verdict{job="db",instance="(\w+)",signal="overall",verdict="regression"}'
    return {
        found[1] for name, values in series.items() if (found := re.match(pattern, name)) and "1" in values.values()
    }


@pytest.mark.slow
@pytest.mark.parametrize("released_at", [4 * DAY + 6 * HOUR, 4 * DAY + 14 * HOUR])
def test_a_release_alone_alerts_nobody(test_rules, released_at):
    series = test_rules(wave(1, 1.3, released_at), 8 * DAY, 900, [], **HOURLY)
    assert "patched2" in ever_regressed(series)  # which would have alerted


@pytest.mark.slow
def test_a_patch_that_a_release_hides_alerts_for_its_wave(test_rules):
    message = "db: patched hosts regressed against the others. CPU time at equal load: +12%, give or take 3 points."
    expected = [("MitigationWaveRegression", "", 8 * DAY, {}, message)]
    assert not ever_regressed(test_rules(wave(1.12, 0.89, 4 * DAY + 6 * HOUR), 8 * DAY, 900, expected, **HOURLY))


@pytest.mark.slow
def test_a_large_cost_that_a_release_hides_alerts_within_hours(test_rules):
    end = 4 * DAY + 15 * HOUR  # seven hours after the last patch
    message = "db: patched hosts regressed against the others. CPU time at equal load: +25% on 3 of 3 hosts."
    expected = [("MitigationWaveRegression", "", end, {}, message)]
    test_rules(wave(1.25, 0.8, 4 * DAY + 6 * HOUR), end, 900, expected, **HOURLY)


@pytest.mark.slow
def test_a_wave_is_held_against_its_own_cluster(test_rules):
    harmed, spared = wave(1.12, 0.89, 4 * DAY + 6 * HOUR), wave(1, 1, 0)
    hosts = {
        f"{cluster}-{name}": replace(host, labels={"cluster": cluster, "instance": name, "pod": f"exporter-{name}"})
        for cluster, members in {"eu": harmed, "us": spared}.items()
        for name, host in members.items()
    }
    message = (
        "db in eu: patched hosts regressed against the others. CPU time at equal load: +12%, give or take 3 points."
    )
    test_rules(hosts, 8 * DAY, 900, [("MitigationWaveRegression", "", 8 * DAY, {"cluster": "eu"}, message)], **HOURLY)


@pytest.mark.slow
def test_minute_by_minute_only_lasting_trouble_alerts(test_rules):
    step, change, end = 60, 2 * HOUR, 4 * HOUR + 600
    inverted, unflushed = "Mitigation: PTE Inversion", "Mitigation: PTE Inversion; VMX: vulnerable"

    def changing(flaw, old, new):
        return MadeUpHost(old_files={f"{FLAWS}/{flaw}": old}, patched_at=change, patched_files={f"{FLAWS}/{flaw}": new})

    def lost(host, flaw, state, status, severity):
        labels = {"vulnerability": flaw, "state": state, "status": status, "severity": severity}
        return (
            "MitigationLost",
            host,
            change + 900,
            labels,
            f'{host}: {flaw} is now {state}. The kernel says "{status}".',
        )

    hosts = {
        "rebooted": MadeUpHost(alter=reboot(change, change + 900, step)),
        "reset": MadeUpHost(alter=event("reset", change, change + step)),
        "restarted": MadeUpHost(alter=event("refused", change, change + 600)),
        "exposed": changing("spec_rstack_overflow", "Mitigation: Safe RET", "Vulnerable"),
        "first-guest": changing("itlb_multihit", "KVM: Mitigation: VMX disabled", "KVM: Vulnerable"),
        "kvm-loaded": changing("l1tf", inverted, unflushed),
        "huge-pages": changing("itlb_multihit", "KVM: Mitigation: Split huge pages", "KVM: Vulnerable"),
        "unflushed": changing("l1tf", f"{inverted}; VMX: conditional cache flushes, SMT vulnerable", unflushed),
        "no-pcid": MadeUpHost(files="pti-without-pcid", call_ns=400),
        "dear": MadeUpHost(call_ns=450, alter=scaled(0, system=3)),
        "stuck": MadeUpHost(alter=event("stuck", change, end)),
        "refused": MadeUpHost(alter=event("refused", change, end)),
        "renewed": MadeUpHost(alter=event("misconfigured", change, change + 300)),
        "bad-key": MadeUpHost(alter=event("misconfigured", change, end)),
        "never-ours": MadeUpHost(alter=event("down", 0, end)),
        "down": MadeUpHost(alter=event("down", change, end)),
    }
    expected = [
        lost("exposed", "spec_rstack_overflow", "vulnerable", "Vulnerable", "critical"),
        lost("huge-pages", "itlb_multihit", "vulnerable", "KVM: Vulnerable", "critical"),
        lost("unflushed", "l1tf", "partial", unflushed, "warning"),
        (
            "MitigationPtiWithoutPcid",
            "no-pcid",
            end,
            {"advice": "pti_without_pcid"},
            "no-pcid has PTI without PCID. Mitigations take {overhead:.0%} of its busy CPU time "
            "({overhead_low:.0%} to {overhead_high:.0%}, modelled).",
        ),
        (
            "MitigationOverheadHigh",
            "dear",
            end,
            {},
            "dear: mitigations take {overhead:.0%} of busy CPU time "
            "({overhead_low:.0%} to {overhead_high:.0%}, modelled).",
        ),
        ("MitigationProbesStale", "stuck", end, {}, "stuck: 8 of the probes have had no timing for over 30 minutes."),
        (
            "MitigationCollectorDown",
            "refused",
            end,
            {"collector": "postgres"},
            "refused: postgres has failed for over 30 minutes. The status page gives the cause.",
        ),
        (
            "MitigationReloadFailed",
            "bad-key",
            change + 1200,
            {"config": "web"},
            "bad-key: the web settings could not be read again, so the old ones are still in force. "
            "The status page gives the cause.",
        ),
        ("MitigationExporterDown", "down", change + 1500, {}, "down has not answered for over 20 minutes."),
    ]
    test_rules(hosts, end, step, expected)


def test_only_the_alerts_that_inform_page_nobody():
    for name, rule in ALERTS.items():
        severity = "info" if rule["labels"]["severity"] == "info" else "warning"
        command = [program("amtool"), "config", "routes", "test", f"--config.file={DASHBOARDS}/alertmanager.yml"]
        receiver = subprocess.check_output([*command, f"alertname={name}", f"severity={severity}"], text=True)
        assert receiver.strip() == ("nobody" if severity == "info" else "sre")


def test_each_alert_names_its_entry_in_the_packages_runbook(binary, installed):
    # The package renames the folder that `cmake --install` makes.
    package = re.search(r'CPACK_PACKAGE_NAME "(.*)"', binary.with_name("CPackConfig.cmake").read_text())[1]
    runbook = (installed / "share/doc/mitigation_exporter/docs/alerts.md").read_text()
    assert {name: rule["annotations"]["runbook"] for name, rule in ALERTS.items()} == {
        heading: f"/usr/share/doc/{package}/docs/alerts.md#{heading.lower()}"
        for heading in re.findall(r"^### (\w+)$", runbook, re.MULTILINE)
    }


def triggers_in(node):
    if isinstance(node, dict) and "expression" in node:
        return [node]
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return [trigger for child in children for trigger in triggers_in(child)]


def test_each_alert_and_trigger_says_its_first_step():
    for rule in ALERTS.values():
        # Zabbix would show a Go template as it is.
        assert re.fullmatch(r"[A-Z][^{}]+\.", rule["annotations"].get("first_step", ""))
    triggers = triggers_in(yaml.safe_load((DASHBOARDS / "zabbix/template.yaml").read_text()))
    assert triggers
    for trigger in triggers:
        annotations = ALERTS[trigger["tags"][0]["value"]]["annotations"]
        assert annotations["first_step"] in trigger["description"] and annotations["runbook"] in trigger["description"]


@pytest.fixture
def webhook():
    """Its `pages` are what it has been sent."""

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.pages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.pages = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def alertmanager(webhook, tmp_path):
    """With the shipped routes, but for a first wait of seconds. Returns its address."""
    routes = (DASHBOARDS / "alertmanager.yml").read_text().replace("5001", str(webhook.server_port))
    (tmp_path / "alertmanager.yml").write_text(re.sub(r"group_wait: \w+", "group_wait: 15s", routes))
    address = f"127.0.0.1:{free_port()}"
    flags = ["--config.file=alertmanager.yml", "--storage.path=alerts", "--cluster.listen-address="]
    command = [program("prometheus-alertmanager"), *flags, f"--web.listen-address={address}"]
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT) as process:
        try:
            wait_for(lambda: open_url(f"http://{address}/-/ready"))
            yield address
        finally:
            process.terminate()


@pytest.mark.slow
def test_a_rollout_that_regresses_makes_one_page(serve, regressed_host, prometheus, alertmanager, webhook, tmp_path):
    exporter = serve("--no-probes", *regressed_host.flags)
    (tmp_path / "rules.yml").write_text((DASHBOARDS / "rules.yml").read_text())
    hurried = (
        (DASHBOARDS / "alerts.yml").read_text().replace("interval: 15m", "interval: 2s").replace("for: 3h", "for: 1s")
    )
    (tmp_path / "alerts.yml").write_text(hurried)
    example = (DASHBOARDS / "prometheus.yml").read_text().replace("127.0.0.1:9093", alertmanager)
    configuration = yaml.safe_load(re.sub(r"^# (alerting:|  )", r"\1", example, flags=re.MULTILINE))
    targets = [{"targets": [f"127.0.0.1:{exporter.port}"], "labels": {"instance": f"db{n}"}} for n in range(60)]
    configuration["scrape_configs"][0].update(static_configs=targets, scrape_interval="4s")
    prometheus(json.dumps(configuration))

    page = wait_for(lambda: webhook.pages, 90)[0]
    time.sleep(5)
    assert len(webhook.pages) == 1 and page["groupLabels"] == {"alertname": "MitigationPatchRegression"}
    assert len(page["alerts"]) + page["truncatedAlerts"] == 60
    assert page["commonAnnotations"]["summary"] == "The last patch made the same work cost more"
    assert re.fullmatch(
        r"db\d+ regressed on kernel 4.19.0-27-amd64\. .* "
        r"System time at equal load: \+1[456]% \(\+\d+% to \+\d+%\)\. .*",
        page["alerts"][0]["annotations"]["description"],
    )
