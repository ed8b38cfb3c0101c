"""The same seeded fleets go to the rules in a real Prometheus, and as CSV to `rollout`."""
import math
import random
import re
from dataclasses import dataclass, replace

import pytest
from dashboards import START, View, panels_of
from fleet import HOUR, NEW_KERNEL, OLD_KERNEL, MadeUpHost, replay
from prometheus import Prometheus, metrics_named_in, rules_in
from simulation import DAY

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("one decision")]

STEP = 1800
# The hours that follow cross midnight, where the exporter begins another day.
PATCHED_AT = 5 * DAY + 5 * HOUR
HOURS = range(1, 15)
END = PATCHED_AT + HOURS[-1] * HOUR
[ALERT] = [rule for rule in rules_in("alerts.yml") if rule["alert"] == "MitigationWaveRegression"]


@dataclass(frozen=True)
class Fate:
    """What becomes of a host from the time of the patch on."""

    is_patched: bool = True
    cost: float = 1
    traffic: float = 1
    moved: float = 0  # the share of user time that now counts as system time
    silent_after: float = math.inf
    counts_work: bool = True


FINE, DEAR, CONTROL = Fate(), Fate(cost=1.25), Fate(is_patched=False)
FLEETS = {
    "harmless": 4 * [FINE] + 4 * [CONTROL],
    "costly": 4 * [DEAR] + 4 * [CONTROL],
    "one-role-hurt": 3 * [DEAR] + 7 * [FINE] + 4 * [CONTROL],
    "fallen-silent": 3 * [FINE] + 5 * [Fate(silent_after=2 * HOUR)] + 4 * [CONTROL],
    "release": 4 * [DEAR] + 4 * [replace(CONTROL, cost=1.25)],
    "moved-traffic": 4 * [Fate(traffic=1.6)] + 4 * [replace(CONTROL, traffic=0.7)],
    "moved-time": 4 * [Fate(moved=0.2, counts_work=False)] + 4 * [replace(CONTROL, counts_work=False)],
}
HARMED = {"costly", "one-role-hurt"}


def host_with(fate, job, noise):
    """Its cost differs from day to day. A patch comes within the hour, and leaves the caches cold."""
    since = PATCHED_AT + noise.choice([0, STEP])
    days = [noise.gauss(1, 0.015) for _ in range(END // DAY + 1)]

    def alter(time, step):
        age, factor = time - since, days[time // DAY]
        if age > 0:
            factor *= fate.cost * (1 + fate.is_patched * 0.2 * math.exp((STEP - age) / (1.5 * HOUR)))
            moved = fate.moved * step["user"]
            step.update(user=step["user"] - moved, system=step["system"] + moved)
        step.update(user=factor * step["user"], system=factor * step["system"], tps=fate.counts_work * step["tps"])
        if age > fate.silent_after:
            step["event"] = "down"

    return MadeUpHost(
        labels={"job": job},
        patched_at=since if fate.is_patched else math.inf,
        traffic=lambda time: fate.traffic if time > since else 1,
        alter=alter,
        seed=noise.getrandbits(32),
    )


def hosts_of(job):
    noise = random.Random(job)
    return {f"{job}-{number}": host_with(fate, job, noise) for number, fate in enumerate(FLEETS[job])}


def csv_of(job, until):
    rows = [
        f"{START + end - STEP},{name},{NEW_KERNEL if end > host.patched_at else OLD_KERNEL},"
        f"{step['system']:.3f},{step['user']:.3f},{step['tps']:.1f}\n"
        for name, host in hosts_of(job).items()
        for end, step in host.steps(until, STEP)
        if step["event"] != "down"
    ]
    return "time,host,kernel,system,user,tps\n" + "".join(rows)


@pytest.fixture(scope="module")
def shared_prometheus(tmp_path_factory):
    with Prometheus(tmp_path_factory.mktemp("fleets")) as server:
        yield server


@pytest.fixture
def server(shared_prometheus, replay_host):
    """Each fleet is a job."""
    if not shared_prometheus.process:
        hosts = {name: host for job in FLEETS for name, host in hosts_of(job).items()}
        series = replay(replay_host, hosts, shared_prometheus.folder / "hosts", END, STEP, START, PATCHED_AT, HOUR)
        rules = rules_in("rules.yml")
        named = metrics_named_in(" ".join(rule["expr"] for rule in rules))
        shared_prometheus.backfill(one for one in series.items() if one[0].partition("{")[0] in named)
        shared_prometheus.record(rules, START + PATCHED_AT, START + END, STEP, "--storage.tsdb.retention.time=1y")
    return shared_prometheus


def hours_of_firing(server, job):
    """Since the first patch. Prometheus cannot run an alert over past data, so its two waits are applied here."""
    wait, linger = (
        int(ALERT[key][:-1]) * {"m": 60, "h": HOUR}[ALERT[key][-1]] // STEP for key in ("for", "keep_firing_for")
    )
    found = server.ask("query_range", query=ALERT["expr"], start=START + PATCHED_AT, end=START + END, step=STEP)
    met = {time - START for one in found["result"] if one["metric"]["job"] == job for time, _ in one["values"]}
    lasted = {time for time in met if all(time - back * STEP in met for back in range(wait + 1))}
    firing = {time + later * STEP for time in lasted for later in range(linger + 1)}
    return sorted((time - PATCHED_AT) / HOUR for time in firing if time <= END)


@pytest.mark.parametrize("job", sorted(HARMED))
def test_a_large_cost_alerts_within_hours_and_rollout_does_not_say_go_meanwhile(server, answer, job):
    hours = hours_of_firing(server, job)
    assert 4 <= hours[0] <= 8 and hours[-1] == HOURS[-1]
    for hour in hours:
        found = answer("rollout", "--csv=-", input=csv_of(job, PATCHED_AT + round(hour * HOUR)))
        assert found["decision"] in ("hold", "wait"), hour


@pytest.mark.parametrize("job", sorted(set(FLEETS) - HARMED))
def test_nothing_but_a_cost_of_the_patch_alerts(server, job):
    assert hours_of_firing(server, job) == []
    compared = f'max_over_time(job:mitigation_wave_hosts_so_far:count{{job="{job}"}}[1d])'
    assert server.ask("query", query=compared, time=START + END)["result"]


def test_time_that_only_moved_looks_like_a_cost_at_equal_user_time(server):
    steps = 'min_over_time(mitigation_cost_step_ratio{job="moved-time", signal="cpu", patched="true"}[2h]) > 0.15'
    assert len(server.ask("query", query=steps, time=START + PATCHED_AT + 7 * HOUR)["result"]) == 4


@pytest.mark.parametrize("job", FLEETS)
def test_the_dashboard_warns_as_the_alert_does_and_never_clears_a_rollout(server, job):
    panels, firing = panels_of("fleet"), hours_of_firing(server, job)
    for hour in HOURS:
        view = View(server, "fleet", end=START + PATCHED_AT + hour * HOUR, job=job)
        [shown] = view.run(*panels["The rollout"]["targets"])
        headline, caption = shown["metric"]["headline"], shown["metric"]["caption"]
        if hour in firing:
            assert headline == "bad:Hold the next wave"
        elif headline == "plain:No warning":
            assert caption == "Only the exporter's rollout command can say go"
        else:
            assert headline == "doubt:Cannot tell" or job in HARMED and headline == "bad:Hold the next wave"


def test_no_panel_on_the_rollout_can_turn_green():
    panels = panels_of("fleet")
    on_the_rollout = [panels[title] for title in panels if re.match("The rollout|Patched against", title)]
    on_the_rollout.append(panels_of("patch")["What to do"])
    assert len(on_the_rollout) == 4
    assert not [one["title"] for one in on_the_rollout for target in one["targets"] if "good" in target["expr"]]
