"""Whose series are read from a real Prometheus, and what becomes of a server's limits and partial answers."""
import os
import pty
import random
import re
import time
from collections import Counter

import pytest
from prometheus import Gateway, Prometheus
from simulation import DAY, counter_of, node_series_of, simulate, simulate_fleet, spelled

STEP = 1800
PATCHED_AT = int(time.time() - 20 * DAY) // DAY * DAY
FLEET = "--prometheus.selector=job=fleet"
USUAL_LOADS = [
    "pg_stat_database_xact_commit_total",
    "mysql_global_status_questions",
    "redis_commands_processed_total",
    "haproxy_frontend_http_requests_total",
    "nginx_http_requests_total",
]
OWN_LOAD = 'mitigation_work_total{source="redis",unit="operations"}'

pytestmark = pytest.mark.xdist_group("prometheus_source")


def made_up(cost, traffic):
    return list(simulate(cost, traffic, STEP, patched_at=PATCHED_AT))


def single_hosts():
    """On each, the patch costs 25% and a fall in traffic hides that. The neighbours' traffic doubles."""
    rows, neighbour = made_up(1.25, 0.7), counter_of(made_up(1, 2), STEP, 10)
    for number, metric in enumerate(USUAL_LOADS):
        yield from node_series_of(rows, STEP, f'instance="h{number}:9100",cluster="live"').items()
        yield f'{metric}{{instance="h{number}:9200",cluster="live"}}', counter_of(rows, STEP)
        yield f'{metric}{{instance="h{number}:9200",cluster="staging"}}', neighbour
        yield f'{metric}{{instance="other:9200",cluster="live"}}', neighbour
    yield 'pg_stat_database_xact_commit{instance="h4:9187",cluster="live"}', counter_of(rows, STEP, 0.0001)
    yield 'cnpg_pg_stat_database_xact_commit{instance="10.0.0.7:9187",pod="shop-1"}', counter_of(rows, STEP)
    yield 'shop_orders_open{instance="h0:80"}', {row["time"]: row["tps"] for row in rows}
    yield 'elsewhere_total{instance="other:80"}', neighbour

    for name, values in node_series_of(rows, STEP, 'instance="ours:15754"').items():
        name = name.replace("node_cpu", "mitigation_cpu").replace("node_uname", "mitigation_epoch")
        if name.startswith("mitigation"):
            yield name.replace("release=", "kernel=").replace(',cpu="0"', ""), values
    yield OWN_LOAD.replace("{", '{instance="ours:15754",'), counter_of(rows, STEP)

    for job, share, since in [("a", 1, 0), ("b", 1.0001, PATCHED_AT)]:
        yield from node_series_of(rows, STEP, f'instance="twice:9100",job="{job}"').items()
        counter = {at: value for at, value in counter_of(rows, STEP, share).items() if at >= since}
        yield f'nginx_http_requests_total{{instance="twice:9113",job="nginx-{job}"}}', counter
    for name in ("servers", "torn", "lost"):
        yield from node_series_of(rows, STEP, f'instance="{name}:9100",cluster="live"').items()
    yield 'pg_stat_database_xact_commit{instance="servers:9187",server="localhost:5432"}', counter_of(rows, STEP)
    yield 'pg_stat_database_xact_commit{instance="servers:9187",server="db9:5432"}', neighbour
    yield 'pg_stat_database_xact_commit{instance="torn:9187",cluster="pg-main"}', counter_of(rows, STEP)
    yield 'pg_stat_database_xact_commit{instance="lost:9187"}', counter_of(
        [row for row in rows if row["time"] < PATCHED_AT], STEP
    )
    for name, values in node_series_of(rows, STEP, 'instance="moved:9100",job="old"').items():
        yield name, {at: value for at, value in values.items() if at < PATCHED_AT + DAY}
        yield name.replace('"old"', '"new"'), {at: value for at, value in values.items() if at >= PATCHED_AT + DAY}
    yield 'nginx_http_requests_total{instance="moved:9113"}', counter_of(rows, STEP)


def fleet():
    """The patch is harmless."""
    for host, rows in simulate_fleet(random.Random(1), 16, 7, 1, patched_at=PATCHED_AT):
        yield from node_series_of(rows, STEP, f'instance="{host}:9100",job="fleet"').items()
        yield f'mysql_global_status_questions{{instance="{host}:9104"}}', counter_of(rows, STEP)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with Prometheus(tmp_path_factory.mktemp("prometheus")) as server:
        server.backfill([*single_hosts(), *fleet()])
        server.start("", "--storage.tsdb.retention.time=1y")
        yield server.address


@pytest.fixture
def host_flags(address):
    return lambda name: ["report", f"--prometheus.url={address}", f"--prometheus.selector=instance=~'{name}:.*'"]


def assert_costs_a_quarter(found, load):
    assert found["input"]["used"]["tps"] == [load] and found["input"]["gaps"] == []
    assert found["verdict"] == "regression" and found["signals"]["cpu"]["change"] == pytest.approx(0.25, abs=0.02)
    assert found["signals"]["tps"]["before"] == pytest.approx(1500, rel=0.03)


@pytest.mark.parametrize(
    "name, load",
    [
        *((f"h{n}", metric) for n, metric in enumerate(USUAL_LOADS)),
        ("ours", OWN_LOAD),
        ("servers", "pg_stat_database_xact_commit"),
    ]
    + [(name, "nginx_http_requests_total") for name in ("twice", "moved")],
)
def test_a_hosts_own_load_is_found_and_named(answer, host_flags, name, load):
    found = answer(*host_flags(name))
    assert_costs_a_quarter(found, load)
    assert (found["host"], found["patched_at"]) == (name, spelled(PATCHED_AT))


@pytest.mark.parametrize(
    "name, load",
    [
        ("h1", "mysql_global_status_questions"),
        ("h1", "last_over_time(mysql_global_status_questions[30m])"),
        ("h4", "nginx_http_requests_total"),
        ("h4", "rate(nginx_http_requests_total[75m])"),
        ("h0", "shop_orders_open"),
        ("torn", 'pg_stat_database_xact_commit{cluster="pg-main"}'),
        ("h3", 'cnpg_pg_stat_database_xact_commit{pod="shop-1"}'),
    ],
)
def test_a_named_load_is_this_hosts_alone_and_a_counter_is_known_by_its_values(answer, host_flags, name, load):
    assert_costs_a_quarter(answer(*host_flags(name), f"--prometheus.load={load}"), load)


def test_a_postgres_under_another_name_can_be_chosen(answer, host_flags):
    found = answer(*host_flags("h3"), "--prometheus.postgres-selector=pod=shop-1")
    assert_costs_a_quarter(found, "cnpg_pg_stat_database_xact_commit")


@pytest.mark.parametrize(
    "load, cause",
    [
        ("elsewhere_total", "no values for --prometheus.load that belong to this host"),
        ('mysql_global_status_questions{cluster=~".+"}', "leave it open whose work that is"),
    ],
)
def test_a_load_of_other_hosts_is_refused(run, host_flags, load, cause):
    done = run(*host_flags("h0"), f"--prometheus.load={load}")
    assert done.returncode == 1 and cause in done.stderr


@pytest.mark.parametrize("name, words", [("torn", "cluster=pg-main"), ("lost", "missing for most of the time")])
def test_a_load_that_is_turned_down_or_ends_at_the_patch_is_a_gap(answer, host_flags, name, words):
    found = answer(*host_flags(name))
    assert found["verdict"] == "inconclusive" and words in found["input"]["gaps"][0]


@pytest.fixture
def rollout_through(answer, address):
    def ask(rule):
        with Gateway(address, rule) as url:
            return answer("rollout", url, FLEET)

    return ask


@pytest.fixture
def whole(answer, address):
    found = answer("rollout", f"--prometheus.url={address}", FLEET)
    assert (found["decision"], found["patched"], found["input"]["gaps"]) == ("go", 7, [])
    return found


def without(host, reply):
    reply["data"]["result"] = [one for one in reply["data"]["result"] if one["metric"]["instance"] != f"{host}:9100"]
    return reply


@pytest.mark.parametrize(
    "sign, words",
    [({"warnings": ["store eu-2 is <down>"]}, "store eu-2 is"), ({"isPartial": True}, "was partial")],
    ids=["Thanos", "VictoriaMetrics"],
)
def test_a_partial_answer_clears_no_patch_and_says_so_in_every_format(run, answer, address, whole, sign, words):
    def rule(asked, pass_on):
        return 200, {**pass_on(), **(sign if "rate(" in asked.get("query", "") else {})}

    with Gateway(address, rule) as url:
        for command, flag in [("rollout", FLEET), ("report", "--prometheus.selector=instance=db1:9100")]:
            found = answer(command, url, flag)
            assert found["verdict"] == "inconclusive" and found.get("decision", "wait") == "wait"
            assert words in " ".join(found["input"]["gaps"])
            for form in ("text", "html"):
                assert words in " ".join(run(command, url, flag, f"--format={form}").stdout.split())
        assert answer("report", url, "--prometheus.selector=instance=h1:9100")["verdict"] == "regression"


@pytest.mark.parametrize("lacking", ["rate(node_cpu", "node_uname_info"])
def test_a_patched_host_that_is_silently_missing_from_an_answer_clears_no_patch(rollout_through, lacking):
    found = rollout_through(
        lambda asked, pass_on: (200, without("db2", pass_on()) if lacking in asked.get("query", "") else pass_on())
    )
    assert found["decision"] == "wait" and '"db2"' in found["input"]["gaps"][0]


def test_a_host_that_the_finer_query_lacks_is_still_patched(rollout_through):
    found = rollout_through(
        lambda asked, pass_on: (200, without("db2", pass_on()) if asked.get("step") == "60" else pass_on())
    )
    assert (found["patched"], found["controls"]) == (7, 9)


def span_of(asked):
    return float(asked["end"]) - float(asked["start"])


def hosts_in(asked):
    return len(re.findall(r"db\d+", asked.get("query", "")))


LIMITS = {
    "five days": lambda asked: span_of(asked) > 5 * DAY and (400, {"error": "the query time range exceeds the limit"}),
    "three hosts": lambda asked: hosts_in(asked) > 3 and (422, {"error": "too many series"}),
    "a short URL": lambda asked: hosts_in(asked) > 5 and (414, "<html>"),
    "a large reply": lambda asked: asked.get("step") == "3600" and span_of(asked) > 20 * DAY and (200, " " * 5_000_000),
    "a timeout": lambda asked: asked.get("step") == "3600" and span_of(asked) > 20 * DAY and (504, "<html>"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_query_is_split_to_fit_the_servers_limit(rollout_through, whole, limit):
    refusals = []

    def rule(asked, pass_on):
        refusals.append(LIMITS[limit](asked))
        return refusals[-1] or (200, pass_on())

    assert rollout_through(rule) == whole and any(refusals)


def test_a_busy_server_is_asked_again(rollout_through, whole):
    count = Counter()

    def rule(asked, pass_on):
        count["asked"] += 1
        return {2: (429, "slow down"), 3: (429, ""), 9: (503, "")}.get(count["asked"]) or (200, pass_on())

    assert rollout_through(rule) == whole


@pytest.mark.slow
def test_a_server_that_stays_busy_is_left_in_peace_and_not_blamed_on_the_url(run, address):
    times = []
    with Gateway(address, lambda *_: times.append(time.monotonic()) or (429, "")) as url:
        done = run("rollout", url)
    assert done.returncode == 1 and "busy" in done.stderr and "--prometheus.url" not in done.stderr
    assert len(times) == 6 and times[-1] - times[-2] >= 8


def test_the_cause_at_the_end_of_a_long_error_is_shown(run, address):
    with Gateway(address, lambda *_: (422, {"error": "cannot run " + "x" * 5000 + ": raise -search.maxSeries"})) as url:
        assert "raise -search.maxSeries" in run("rollout", url).stderr


def test_a_dotted_label_is_asked_for_in_quotes_and_can_group(answer, address):
    """Debian's Prometheus is too old to hold such a label, so the gateway renames one."""

    def rule(asked, pass_on):
        renamed = {name: text.replace('"k8s.job"', "job") for name, text in asked.items()}
        assert not re.search(r'(?<!")k8s\.job', " ".join(renamed.values()))
        reply = pass_on(renamed)
        for one in reply["data"]["result"] if "query" in asked else []:
            one["metric"] = {name.replace("job", "k8s.job"): value for name, value in one["metric"].items()}
        return 200, reply

    with Gateway(address, rule) as url:
        found = answer("rollout", url, "--prometheus.selector=k8s.job=fleet", "--group-by=k8s.job")
    assert [(group["group"], group["decision"]) for group in found["groups"]] == [("fleet", "go")]


def test_a_long_reading_shows_its_progress_on_a_terminal_only(run, address):
    def slowly(asked, pass_on):
        time.sleep(0.1)
        return 200, pass_on()

    screen, terminal = pty.openpty()
    with Gateway(address, slowly) as url:
        assert run("rollout", url, FLEET).stderr == ""
        run("rollout", url, FLEET, stderr=terminal)
    os.close(terminal)
    shown = os.read(screen, 10000).decode()
    os.close(screen)
    assert "16 of 16 hosts" in shown and re.search(r"\r +\r$", shown)
