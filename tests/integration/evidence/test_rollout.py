"""`rollout` from CSV files and from a real Prometheus."""
import json
import random
import re
import time
from xml.etree import ElementTree

import pytest
from prometheus import Gateway, Prometheus
from simulation import DAY, PATCHED_AT, counters_of, fleet_lines, simulate_fleet, spelled


def made_up(hosts=16, patched=6, cost=1.15, release=0.87, **options):
    return dict(simulate_fleet(random.Random(1), hosts, patched, cost, release, **options))


def as_csv(hosts, **options):
    return "".join(fleet_lines(hosts.items(), **options))


def flowing(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "cost, release, decision, status", [(1.15, 0.87, "hold", 3), (1, 1.15, "go", 0), (0.85, 1, "go", 0)]
)
def test_the_status_is_that_of_the_decision(run, answer, cost, release, decision, status):
    text = as_csv(made_up(cost=cost, release=release))
    done = run("rollout", "--csv=-", "--fail-on-regression", input=text)
    assert done.returncode == status
    assert done.stdout.startswith(f"Kernel 6.1.0-59-amd64 for db0 and 15 other hosts: {decision}\n")
    assert "It has 6 patched hosts and 10 controls." in flowing(done.stdout)

    found = answer("rollout", "--csv=-", input=text)
    cpu = found["signals"]["cpu"]
    assert (found["decision"], found["patched"], found["controls"]) == (decision, 6, 10)
    assert cpu["low"] < cost - 1 < cpu["high"] and cpu["shared_change"] == pytest.approx(release - 1, abs=0.03)
    assert found["input"]["used"] == {"system": ["system"], "cpu": ["system", "user"], "tps": ["tps"]}
    assert {host["host"] for host in found["hosts"] if host["patched_at"]} == {f"db{n}" for n in range(6)}


@pytest.mark.parametrize(
    "options, flags, reason, words",
    [
        ({"hosts": 6}, [], "no_controls", "No host is left on the old kernel"),
        ({"hosts": 8, "patched": 2}, [], "too_few_hosts", "Fewer than 3 patched hosts"),
        ({"hosts": 4, "patched": 0}, [], "kernel_not_seen", "No host's kernel changed"),
        ({}, ["--kernel=6.1.0-60-amd64"], "kernel_not_seen", "No host has run this kernel"),
        ({"days_after": 2}, ["--compare.settle=7d"], "too_soon", "Ask again at 2026-01-11"),
    ],
)
def test_a_wait_fails_closed_and_says_why(run, options, flags, reason, words):
    text = as_csv(made_up(cost=1, **options))
    done = run("rollout", "--csv=-", "--format=json", "--fail-on-regression", *flags, input=text)
    found = json.loads(done.stdout)
    assert (done.returncode, found["decision"], found["verdict"]) == (4, "wait", "inconclusive")
    assert reason in found["reasons"] and (found["ask_again_at"] is not None) == (reason == "too_soon")
    assert run("rollout", "--csv=-", *flags, input=text).returncode == 0
    for form in ("text", "html"):
        assert words.replace("'", "&#39;" if form == "html" else "'") in flowing(
            run("rollout", "--csv=-", f"--format={form}", *flags, input=text).stdout
        )


def test_a_host_with_bad_data_is_left_out_and_named(run, answer):
    hosts = made_up(hosts=22, patched=8)
    hosts["db0"][1000]["system"] = "oops"
    hosts["db8"][5]["time"] = "noon"
    hosts["db9"][5]["tps"] = "1,2,3"
    hosts["db10"] = [{**row, "kernel": ""} for row in hosts["db10"]]
    hosts["db11"] = [{**row, "system": 40 * row["system"]} for row in hosts["db11"]]
    hosts["db12"] += [{**row, "user": 1} for row in hosts["db12"]]
    hosts["db13"] = [{**row, "system": "", "user": ""} for row in hosts["db13"]]
    found = answer("rollout", "--csv=-", input=as_csv(hosts))
    reasons = {host["host"]: host["reason"] for host in found["left_out"]}
    expected = {
        "db0": 'line 1002: "oops" in "system" is not a number',
        "db8": '"noon" is not a time',
        "db9": "it has 8 cells",
        "db10": "its kernel is not known",
        "db11": "is not a percentage",
        "db12": "rows with the same time disagree",
        "db13": "no name in it is known as CPU time",
    }
    assert reasons.keys() == expected.keys() and all(expected[host] in reasons[host] for host in expected), reasons
    assert (found["decision"], found["patched"], found["controls"]) == ("hold", 7, 8)
    assert "- db10: its kernel is not known." in run("rollout", "--csv=-", input=as_csv(hosts)).stdout


def test_a_retired_host_stands_in_the_way_until_it_is_left_out(answer):
    hosts = made_up(cost=1)
    hosts["db15"] = [row for row in hosts["db15"] if row["time"] < PATCHED_AT + DAY]
    found = answer("rollout", "--csv=-", input=as_csv(hosts))
    assert found["hosts_by_reason"] == {"hosts_vanished": ["db15"]} and "--leave-out" in found["next_step"]
    found = answer("rollout", "--csv=-", "--leave-out=db15", "--leave-out=db99", input=as_csv(hosts))
    assert found["decision"] == "go" and [host["host"] for host in found["left_out"]] == ["db15"]
    assert any("db99" in note for note in found["input"]["notes"])


def test_the_order_and_form_of_the_rows_change_nothing(answer, tmp_path):
    hosts = made_up(hosts=7, patched=3, days_before=8, days_after=8)
    header, *lines = fleet_lines(hosts.items())
    expected = answer("rollout", "--csv=-", input=header + "".join(lines))
    random.Random(1).shuffle(lines)
    assert answer("rollout", "--csv=-", input=header + "".join(lines)) == expected

    (tmp_path / "load.csv").write_text(
        "Instance;Metric;Value;Time\n"
        + "".join(f"{host}:9187;tps;{row['tps']};{spelled(row['time'])}\n" for host in hosts for row in hosts[host])
    )
    cpu = as_csv(hosts, columns=["time", "kernel", "system", "user"])
    assert answer("rollout", "--csv=-", f"--csv={tmp_path}/load.csv", input=cpu) == expected


def test_an_applications_release_is_not_taken_for_the_kernel(answer):
    hosts = {
        host: [{**row, "release": "v2" if row["time"] >= PATCHED_AT + DAY else "v1"} for row in rows]
        for host, rows in made_up(hosts=8, patched=4).items()
    }
    found = answer("rollout", "--csv=-", input=as_csv(hosts, columns=["time", "kernel", "release", "system", "tps"]))
    assert (found["kernel"], found["patched"], found["controls"]) == ("6.1.0-59-amd64", 4, 4)


def test_groups_are_judged_apart_and_outside_text_stays_text(run, answer):
    harmed, spared = made_up(hosts=8, patched=4), made_up(hosts=12, patched=6, cost=1, release=1.2)
    hosts = {name: [{**row, "Role": "<b>\x1b[2J"} for row in rows] for name, rows in harmed.items()}
    hosts |= {f"<script>{name}": [{**row, "Role": "web"} for row in rows] for name, rows in spared.items()}
    text = as_csv(hosts, columns=["time", "Role", "kernel", "system", "user", "tps"])
    found = answer("rollout", "--csv=-", "--group-by=role", input=text)
    assert [(group["decision"], group["patched"]) for group in found["groups"]] == [("hold", 4), ("go", 6)]
    assert found["decision"] == "hold" and found["input"]["ignored"] == []

    assert "\x1b" not in run("rollout", "--csv=-", "--group-by=role", input=text).stdout
    page = run("rollout", "--csv=-", "--group-by=role", "--format=html", input=text).stdout
    assert not re.search(r"<script|<b>|\x1b|src=|href=|url\(|nan|inf\b", page) and "&#60;script&#62;db1" in page
    charts = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page, re.DOTALL)]
    assert len(charts) == 2
    for chart in charts:
        assert {"before", "after"} <= {path.get("class").split()[0] for path in chart.iter("path") if path.get("d")}


@pytest.mark.parametrize(
    "flags, text, status, cause",
    [
        ([], "", 2, "from --prometheus.url URL, --zabbix.url URL or --csv FILE"),
        (["--csv=-", "--kernel=6.1", "--patched-at=2026-01-09"], "", 2, "give one of them"),
        (["--csv=-"], "time,cpu,kernel\n1767916800,5,a\n", 1, "no column names each row's host"),
        (["--csv=-"], "time,host,cpu\n1767916800,db1,5\n", 1, "add a column called kernel"),
        (["--csv=-"], "time,host,tps\n1767916800,db1,5\n", 1, "no name in it is known as CPU time"),
        (["--csv=-", "--group-by=role"], "time,host,cpu\n1767916800,db1,5\n", 1, 'no column "role"'),
        (["--csv=-"], "time,host,cpu\n" + "".join(f"1767916800,{n},5\n" for n in range(20001)), 1, "20,000 hosts"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_judged_is_refused_with_its_cause(run, flags, text, status, cause):
    done = run("rollout", *flags, input=text)
    assert done.returncode == status and cause in done.stderr


def as_our_own(series):
    """The same hosts, as this exporter shows them."""
    for name, values in series.items():
        if "rollback" not in name:
            name = re.sub(r":91\d\d", ":15754", name).replace("{", '{job="ours",').replace(',cpu="0"', "")
            name = name.replace("node_cpu", "mitigation_cpu").replace("node_uname", "mitigation_epoch")
            name = name.replace("pg_stat_database_xact_commit", "mitigation_work_total").replace("release=", "kernel=")
            yield name.replace('datname="shop"', 'source="mysql",unit="queries"'), values


def causes_of(host, times, causes, labels="", patched_at=None):
    """What this exporter publishes on that host. Each cause is its labels, with its share."""
    target = f'job="ours",instance="{host}:15754"{labels}'
    values = {f'mitigation_cause_ratio{{{target},since="patch",{cause}}}': ratio for cause, ratio in causes.items()}
    values[f'mitigation_causes{{{target},since="patch"}}'] = len(causes)
    if patched_at:
        values[f"mitigation_patch_timestamp_seconds{{{target}}}"] = patched_at
    return {name: dict.fromkeys(times, value) for name, value in values.items()}


FIREWALL = 'area="firewall",function="nft_do_chain",entry="sendto",service="redis.service",is_mitigation="false"'


@pytest.mark.slow
def test_prometheus_gives_the_same_answer_as_the_same_data_in_csv(answer, run, prometheus, tmp_path):
    patched_at = int(time.time() - 20 * DAY) // DAY * DAY
    hosts = made_up(hosts=24, patched=8, patched_at=patched_at)
    roles = {host: ["db", "web"][index % 2] for index, host in enumerate(hosts)}
    series = counters_of(hosts, 1800, lambda host: f',role="{roles[host]}"')
    nameless = {name: values for name, values in counters_of({"bare": hosts["db9"]}, 1800).items() if "cpu" in name}
    # Ten minutes on the new kernel, between two samples of the old.
    undone = counters_of({"undone": hosts["db9"]}, 1800, lambda host: ',role="db"')
    undone['node_uname_info{instance="undone:9100",role="db",release="6.1.0-59-amd64"}'] = {patched_at + 600: 1}
    everything = {**undone, **series, **nameless, **dict(as_our_own(series))}
    for host in ("db0", "db1"):
        times = [row["time"] for row in hosts[host] if "59" in row["kernel"]]
        everything |= causes_of(host, times, {FIREWALL: 0.03}, f',role="{roles[host]}"')
    Prometheus(tmp_path).backfill(everything.items())
    url = "--prometheus.url=" + prometheus("", "--storage.tsdb.retention.time=1y")
    rows = {host: [{**row, "role": roles[host]} for row in hosts[host]] for host in hosts}
    text = as_csv(rows, columns=["time", "role", "kernel", "system", "user", "tps"])

    for source, flags, load in [
        ([], [], "pg_stat_database_xact_commit"),
        ([], ["--group-by=role", f"--patched-at={patched_at}"], "pg_stat_database_xact_commit"),
        (
            ["--prometheus.load=rate(pg_stat_database_xact_rollback[75m])"],
            [],
            "rate(pg_stat_database_xact_rollback[75m])",
        ),
        (
            ["--prometheus.selector=job=ours"],
            ["--group-by=role"],
            'mitigation_work_total{source="mysql",unit="queries"}',
        ),
    ]:
        found, expected = answer("rollout", url, *source, *flags), answer("rollout", "--csv=-", *flags, input=text)
        assert found["decision"] == "hold" and found["input"]["used"]["tps"][0] == load
        assert [(cause["area"], cause["hosts"]) for cause in found["causes"]] == [("firewall", 2)]
        assert expected["causes"] is None
        for ours, theirs in zip([found, *found["groups"]], [expected, *expected["groups"]], strict=True):
            assert all(ours[field] == theirs[field] for field in ("verdict", "decision", "patched", "controls"))
            for name, signal in theirs["signals"].items():
                assert ours["signals"][name] == pytest.approx(signal, abs=0.005)
        for ours, theirs in zip(found["hosts"], expected["hosts"], strict=True):
            assert (ours["host"], ours["patched_at"], ours["load"]) == (theirs["host"], theirs["patched_at"], "tps")
            assert ours["change"] == pytest.approx(theirs["change"], abs=0.01)

    reasons = {host["host"]: host["reason"] for host in answer("rollout", url)["left_out"]}
    assert reasons.keys() == {"bare", "undone"}
    assert "kernel" in reasons["bare"] and "rolled back" in reasons["undone"]
    for flag, cause in {
        "--prometheus.selector=job=nothing": "has no node_cpu_seconds_total or mitigation_cpu_seconds_total",
        "--prometheus.load=nothing_total": "no values for --prometheus.load",
        "--group-by=team": 'no host has a value for "team"',
    }.items():
        done = run("rollout", url, flag)
        assert done.returncode == 1 and cause in done.stderr


@pytest.mark.slow
def test_a_live_prometheus_shows_which_cpu_model_is_hurt_and_why_and_judges_new_hosts(
    answer, run, prometheus, tmp_path
):
    patched_at = int(time.time() - 3 * DAY) // 1800 * 1800
    windows = {"patched_at": patched_at, "days_before": 4, "days_after": 3, "release": 1}
    hosts = {f"zen-{name}": rows for name, rows in made_up(hosts=10, patched=4, cost=1.3, **windows).items()}
    hosts |= {f"xeon-{name}": rows for name, rows in made_up(hosts=16, patched=8, cost=1, **windows).items()}
    hosts["xeon-db0"] = [row for row in hosts["xeon-db0"] if "59" in row["kernel"]]
    series = counters_of(hosts, 1800)
    for host, rows in hosts.items():
        info = f'node_cpu_info{{instance="{host}:9100",cpu="0",model_name="{host.split("-")[0]}"}}'
        series[info] = {row["time"]: 1 for row in rows}

    def publish(host, causes, kernel="59", hours=slice(None), late=0):
        times = [row["time"] for row in hosts[host] if kernel in row["kernel"]]
        for name, values in causes_of(host, times[hours], causes, patched_at=times[0] + late).items():
            series.setdefault(name, {}).update(values)

    memory, odd = 'area="memory",is_mitigation="unknown"', 'area="<b>",function="<i>",is_mitigation="true"'
    for number, ratio in enumerate([0.1, 0.2, 0.25]):
        publish(f"zen-db{number}", {FIREWALL: ratio, odd: 0.01})
    publish("zen-db3", {memory: 0.3}, kernel="58")  # of the patch before
    publish("zen-db4", {FIREWALL: 0.3}, kernel="58")  # a control
    publish("xeon-db1", {FIREWALL: 0.3}, late=-30 * DAY)  # it has not seen this patch
    for number in range(2, 7):
        publish(f"xeon-db{number}", {memory: 0.05}, hours=slice(20))  # taken back later
        publish(f"xeon-db{number}", {}, hours=slice(20, None))
    Prometheus(tmp_path).backfill(series.items())
    address = prometheus("", "--storage.tsdb.retention.time=1y")
    found = answer("rollout", f"--prometheus.url={address}")
    assert (found["kernel"], found["reasons"]) == ("6.1.0-59-amd64", ["some_hosts_hurt"])
    assert found["hurt"]["hosts"] == [f"zen-db{number}" for number in range(4)]
    assert found["hurt"]["in_common"] == {"cpu_model": "zen"}
    assert found["hurt"]["change"] == pytest.approx(0.3, abs=0.06)
    [new] = [host for host in found["hosts"] if host["replaced"]]
    assert new["host"] == "xeon-db0" and new["change"] == pytest.approx(0, abs=0.2)

    counts = {"hosts": 3, "of_hosts": 3, "among": "hurt"}
    assert found["causes"] == [
        {"area": "firewall", "function": "nft_do_chain", "ratio": 0.2, "is_mitigation": False, **counts},
        {"area": "<b>", "function": "<i>", "ratio": 0.01, "is_mitigation": True, **counts},
    ]
    page = run("rollout", f"--prometheus.url={address}", "--format=html").stdout
    assert "20% more of the CPU time goes to the firewall" in page and not re.search("<b>|<i>", page)

    for fail in (lambda _: (403, "no"), lambda reply: (200, {**reply, "warnings": ["a store is down"]})):

        def rule(asked, pass_on):
            return fail(pass_on()) if "mitigation_cause_ratio" in asked.get("query", "") else (200, pass_on())

        with Gateway(address, rule) as flag:
            without = answer("rollout", flag)
        assert (without["causes"], without["reasons"], without["input"]["gaps"]) == (None, found["reasons"], [])
        assert any("could not be read" in note for note in without["input"]["notes"])


@pytest.mark.slow
def test_a_prometheus_that_is_minutes_old_can_be_judged_with_short_windows(answer, prometheus, tmp_path):
    began = int(time.time()) // 3600 * 3600 - 3000
    hosts = made_up(hosts=10, patched=5, cost=1.3, release=1, days_before=5, days_after=5)
    for rows in hosts.values():
        for number, row in enumerate(rows):
            row["time"] = began + number
    Prometheus(tmp_path).backfill(counters_of(hosts, 1).items())
    url = "--prometheus.url=" + prometheus("", "--storage.tsdb.retention.time=1y")
    found = answer("rollout", url, "--compare.before=192s", "--compare.settle=48s")
    assert (found["decision"], found["patched"], found["controls"]) == ("hold", 5, 5)
    assert found["signals"]["cpu"]["change"] == pytest.approx(0.3, abs=0.06)


def test_a_serving_exporter_publishes_its_step_for_the_fleet(serve, regressed_host):
    with serve("--no-probes", *regressed_host.flags).open("/metrics") as response:
        scrape = response.read().decode()
    own = re.findall(
        r'^mitigation_cost_step_ratio{signal="system",day="\S+T00:00:00Z",patched="true",steady="true"} (\S+)',
        scrape,
        re.M,
    )
    assert [float(step) for step in own] == [pytest.approx(0.15, abs=0.02)]
    now = re.search(r'^mitigation_cost_at_equal_load_ratio{signal="system"} (\S+)', scrape, re.M)
    assert float(now[1]) == pytest.approx(1.15, abs=0.03)
