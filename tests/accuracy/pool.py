"""The gate judges a pool of real servers through a real Prometheus, with a day shortened to 36 seconds."""
import csv
import json
import shutil
import subprocess
import time
from itertools import groupby
from statistics import geometric_mean, stdev

from pool_hosts import Exporters, Host
from prometheus import Prometheus
from support import ENVIRONMENT
from table import Table, percent
from web_pool import Pool

SERVERS = 12  # Four patched hosts seldom rule out a cost of 6%, and six do.
OLD, NEW = "6.1.0-58-pool", "6.1.0-59-pool"
DAY = 36
WINDOWS = [f"--compare.before={4 * DAY}s", f"--compare.settle={4 * DAY}s"]
BIN = 4 * DAY // 48
LOOKS, SECONDS_BETWEEN_LOOKS = 9, 12
TIMED_PAIRS, SECONDS_TIMED = 8, 2
STATUSES = {0: "go", 3: "hold", 4: "wait"}
COLUMNS = {
    "user": '100 * rate(node_cpu_seconds_total{mode="user"}[%ds])',
    "system": '100 * rate(node_cpu_seconds_total{mode="system"}[%ds])',
    "requests": "rate(nginx_http_requests_total[%ds])",
}


def cost_ratio(servers, slowed, others, slow):
    """CPU time for each request with the filter, over that without it, in the same seconds."""

    def counters():
        return [(sum(m.cpu_seconds() for m in side), sum(m.requests() for m in side)) for side in (slowed, others)]

    for member in servers.members:
        member.restart_under(slow if member in slowed else ())
    servers.serve_for(0.5)
    first = counters()
    servers.serve_for(SECONDS_TIMED)
    dear, cheap = ((cpu - cpu_0) / (work - work_0) for (cpu_0, work_0), (cpu, work) in zip(first, counters()))
    return dear / cheap


def timed_ratios(servers, slow):
    """The halves take turns under the filter, so that a difference between them cancels in each pair."""
    halves = servers.members[::2], servers.members[1::2]
    return [
        geometric_mean([cost_ratio(servers, *halves, slow), cost_ratio(servers, *reversed(halves), slow)])
        for _ in range(TIMED_PAIRS)
    ]


def ask(build, source):
    command = [build / "mitigation_exporter", "rollout", source, f"--kernel={NEW}", *WINDOWS]
    command += ["--format=json", "--fail-on-regression"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=120)
    if done.returncode not in STATUSES:
        return {"decision": "error", "answer": done.stderr}
    answer = json.loads(done.stdout)
    assert answer["decision"] == STATUSES[done.returncode], answer
    return answer


def export(prometheus, start, path):
    def points(query):
        found = prometheus.ask("query_range", query=query, start=int(start), end=int(time.time()), step=BIN)["result"]
        return [(series["metric"], date, value) for series in found for date, value in series["values"]]

    rows = {}
    for column, query in COLUMNS.items():
        for labels, date, value in points(query % BIN):
            rows.setdefault((date, labels["instance"]), {})[column] = value
    kernels = {(date, labels["instance"]): labels["release"] for labels, date, _ in points("node_uname_info")}
    with open(path, "w") as file:
        table = csv.DictWriter(file, ["time", "host", "kernel", *COLUMNS])
        table.writeheader()
        for (date, host), row in sorted(rows.items()):
            table.writerow({"time": date - BIN, "host": host, "kernel": kernels.get((date, host)), **row})


def wave(build, folder, servers, under):
    """Restarts half of the servers under the new release. Returns the gate's answers, by source."""
    folder.mkdir()
    hosts = {f"web{number}": Host(member, OLD) for number, member in enumerate(servers.members, 1)}
    with Exporters(hosts) as configuration, Prometheus(folder) as prometheus:
        prometheus.start(configuration)
        start = time.time()
        servers.serve_for(4 * DAY + 10)  # Prometheus takes some seconds to find its targets.
        for host in list(hosts.values())[::2]:
            host.reboot(NEW, under)
        looks = []
        for _ in range(LOOKS):
            servers.serve_for(SECONDS_BETWEEN_LOOKS)
            looks.append(ask(build, f"--prometheus.url=http://{prometheus.address}"))
        saved = build / f"accuracy/pool-{folder.name}.csv"
        export(prometheus, start, saved)
    return {"Prometheus": looks, "CSV": [ask(build, f"--csv={saved}")]}


def add_row(table, title, looks, wanted, cost=None):
    """No look may give the opposite decision, since a pipeline acts on the first that is not `wait`."""
    decisions = [look["decision"] for look in looks]
    is_met = decisions[-1] == wanted and set(decisions) <= {"wait", wanted}
    size = looks[-1].get("signals", {}).get("cpu") or {}
    change, low, high = (size.get(name) for name in ("change", "low", "high"))
    if cost is not None:
        is_met = is_met and change is not None and abs(change - cost) <= cost / 4
    course = ", ".join(f"{len(list(run))} {decision}" for decision, run in groupby(decisions))
    shown = "none" if None in (change, low, high) else f"{percent(change)} ({percent(low)} to {percent(high)})"
    table.add(is_met, title, wanted, course, shown)


def pool(build, scratch):
    with Pool(SERVERS, DAY) as servers:
        # The servers' own users may not be able to enter the build folder.
        scratch.chmod(0o755)
        slow = 2 * [shutil.copy(build / "slow_calls", scratch)]  # nginx makes few calls, so it gets the filter twice.
        ratios = timed_ratios(servers, slow)
        costly = wave(build, scratch / "costly", servers, slow)
        harmless = wave(build, scratch / "harmless", servers, ())

    cost, error = geometric_mean(ratios) - 1, stdev(ratios) / len(ratios) ** 0.5
    title = f"Real CPU, {SERVERS} nginx servers; timed apart, the filter costs {percent(cost)}"
    table = Table(f"{title} (standard error {percent(error)})", "Wave", "Right", "Looks", "Size at the last look")
    for source in costly:
        add_row(table, f"With the filter, from {source}", costly[source], "hold", cost)
        add_row(table, f"Without it, from {source}", harmless[source], "go")
    return table, {"timed": ratios, "costly": costly, "harmless": harmless}
