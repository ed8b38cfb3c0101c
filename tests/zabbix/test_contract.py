"""One fleet gives one answer, from CSV, Prometheus, VictoriaMetrics and Zabbix."""
import random
import time
from dataclasses import dataclass

import pytest
from prometheus import Prometheus
from simulation import DAY, counter_of, node_series_of, simulate_fleet
from stored_hosts import AGENT, store
from victoria import VictoriaMetrics

STEP = 1800
PATCHED_AT = int(time.time() - 20 * DAY) // DAY * DAY
LOAD = "orders_taken"  # a counter, with nothing in its name to say so
LOW_LIMITS = [
    "-search.maxSamplesPerQuery=20000",
    "-search.maxUniqueTimeseries=20",
    "-search.maxPointsPerTimeseries=500",
]


@dataclass
class Member:
    name: str  # as the answer has it
    node: str
    application: str
    cluster: str
    rows: list

    @property
    def zabbix_name(self):
        """Zabbix allows no name twice, and no colon in one."""
        return f"{self.node}-{self.cluster}".replace(":", "-")


def members():
    """Of each pair of namesakes, one is patched and one is not, and their loads differ."""
    places = [
        ("db1 (cluster=live)", "db1:9100", "db1:8080", "live"),
        ("gw:9101", "gw:9101", "gw:9101", "live"),
        *((f"db{n}", f"db{n}:9100", f"db{n}:8080", "live") for n in range(2, 11)),
        ("db1 (cluster=staging)", "db1:9100", "db1:8080", "staging"),
        ("gw:9102", "gw:9102", "gw:9102", "live"),
    ]
    fleet = simulate_fleet(random.Random(1), len(places), 5, 1.25, 0.9, patched_at=PATCHED_AT)
    for place, (_, rows) in zip(places, fleet):
        # A row's CPU time is that of the step that has just ended, and the counter has that step's work in it.
        counter = counter_of(rows, STEP)
        yield Member(*place, [{**row, "orders": counter[row["time"]] + round(row["tps"] * STEP)} for row in rows])


MEMBERS = list(members())


def as_series():
    for one in MEMBERS:
        labels = f'instance="{one.node}",cluster="{one.cluster}"'
        yield from node_series_of(one.rows, STEP, labels).items()
        for mode in ("irq", "softirq"):  # With these, the query for system time passes the limit on series.
            yield f'node_cpu_seconds_total{{{labels},cpu="0",mode="{mode}"}}', {row["time"]: 0 for row in one.rows}
        yield f'{LOAD}{{instance="{one.application}",cluster="{one.cluster}"}}', counter_of(one.rows, STEP)


def as_csv():
    lines = [f"time,instance,cluster,kernel,system,user,{LOAD}"]
    for one in MEMBERS:
        for row in one.rows:
            lines.append(f"{row['time']},{one.node},{one.cluster},{row['kernel']},{row['system']},{row['user']},")
            lines.append(f"{row['time']},{one.application},{one.cluster},,,,{row['orders']}")
    return "\n".join(lines)


def as_plain_csv():
    """The same hosts with nothing to misread."""
    lines = (
        f"{row['time']},{one.zabbix_name},{row['kernel']},{row['system']},{row['user']},{row['tps']}\n"
        for one in MEMBERS
        for row in one.rows
    )
    return "time,host,kernel,system,user,tps\n" + "".join(lines)


@pytest.fixture(params=["CSV", "Prometheus", "VictoriaMetrics", "Zabbix"])
def source(request, tmp_path):
    """The flags for the fleet, those for its first host, and each member's name."""
    names = [one.name for one in MEMBERS]
    one_host = ['--prometheus.selector=instance="db1:9100",cluster="live"']
    if request.param == "CSV":
        (tmp_path / "fleet.csv").write_text(as_csv())
        flags = [f"--csv={tmp_path}/fleet.csv", f"--csv.column=tps={LOAD}"]
        rows = ["instance=db1:9100", "instance=db1:8080", "cluster=live"]
        yield flags, [*flags, *(f"--csv.where={one}" for one in rows)], names
    elif request.param == "Prometheus":
        with Prometheus(tmp_path) as server:
            server.backfill(as_series())
            server.start("", "--storage.tsdb.retention.time=1y")
            flags = [f"--prometheus.url={server.address}", f"--prometheus.load={LOAD}"]
            yield flags, flags + one_host, names
    elif request.param == "VictoriaMetrics":
        with VictoriaMetrics(tmp_path, *LOW_LIMITS) as server:
            server.store(list(as_series()))
            flags = [f"--prometheus.url={server.address}", f"--prometheus.load={LOAD}"]
            yield flags, flags + one_host, names
            refusals = "".join(line for line in server.log.read_text().splitlines() if "\twarn\t" in line)
            for words in ("maxSamplesPerQuery", "matching timeseries", "maxPointsPerTimeseries"):
                assert words in refusals
    else:
        keys = {"system": AGENT["system"], "user": AGENT["user"], "orders": LOAD}
        for one in MEMBERS:
            store(request.getfixturevalue("zabbix"), one.zabbix_name, one.rows, keys, group="Shop")
        flags = [*request.getfixturevalue("login"), f"--zabbix.load={LOAD}"]
        names = [one.zabbix_name for one in MEMBERS]
        yield [*flags, "--zabbix.group=Shop"], [*flags, f"--zabbix.host={names[0]}"], names


def figures_in(found):
    return [found["signals"][signal][end] for signal in ("system", "cpu") for end in ("change", "low", "high")]


def test_every_source_gives_the_answer_of_a_plain_file(answer, source):
    fleet_flags, host_flags, names = source
    plain = as_plain_csv()
    found, expected = answer("rollout", *fleet_flags), answer("rollout", "--csv=-", input=plain)
    assert (found["decision"], found["patched"], found["controls"], found["input"]["gaps"]) == ("hold", 5, 8, [])
    assert figures_in(found) == pytest.approx(figures_in(expected), abs=0.01)
    hosts, expected_hosts = ({host["host"]: host for host in one["hosts"]} for one in (found, expected))
    assert hosts.keys() == set(names)
    for name, member in zip(names, MEMBERS):
        ours, theirs = hosts[name], expected_hosts[member.zabbix_name]
        assert (ours["patched_at"], ours["load"]) == (theirs["patched_at"], "tps"), name
        assert ours["change"] == pytest.approx(theirs["change"], abs=0.015), name

    found = answer("report", *host_flags)
    expected = answer("report", "--csv=-", f"--csv.where=host={MEMBERS[0].zabbix_name}", input=plain)
    assert (found["verdict"], found["patched_at"]) == (expected["verdict"], expected["patched_at"])
    assert figures_in(found) == pytest.approx(figures_in(expected), abs=0.015)
    assert found["signals"]["tps"]["before"] == pytest.approx(expected["signals"]["tps"]["before"], rel=0.02)
