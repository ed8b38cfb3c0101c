"""Start it through tests/bench/run."""
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from time import perf_counter

import yaml
from dashboards import END, FLAGS, HOSTS, START, View, fill, panels_of
from fleet import HOUR
from prometheus import DASHBOARDS, Prometheus, spelled_series
from simulation import DAY
from table import Table

SIZES = (100, 1000)
RUNS = 7


def samples_of(server):
    """What the rules and the Fleet dashboard read at END. Scrapes are a minute apart."""
    series = defaultdict(dict)

    def add(selector, times):
        for time in times:
            for one in server.ask("query", query=selector, time=time // HOUR * HOUR if time < END - 900 else END)[
                "result"
            ]:
                series[spelled_series(one["metric"])][time] = one["value"][1]

    add("mitigation_vulnerability_info", [END - DAY, END - HOUR])
    add("mitigation_patch_timestamp_seconds", range(END - HOUR, END - 900, 60))
    add(
        "instance:mitigation_level:info",
        [*range(END - HOUR, END - 900, 60), *range(END - 8 * DAY - HOUR, END - 8 * DAY, 60)],
    )
    for end in (END - 7 * DAY, END):
        add('{__name__=~"instance:.*:avg15m"}', range(end - DAY - HOUR, end + 1, 900))
    add('{__name__=~"level:.*"}', range(START, END + 1, HOUR))
    add('{instance=~".+", __name__!~".*:avg15m"}', range(END - 900, END + 1, 60))
    add('{__name__=~"(day|job):.*"}', [END])
    return series


def copies(series, size):
    for spelling, values in series.items():
        for copy in range(size // len(HOSTS) if 'instance="' in spelling else 1):
            yield spelling.replace('instance="', f'instance="{copy}-'), values


def work_on(server):
    def groups(file):
        return yaml.safe_load((DASHBOARDS / file).read_text())["groups"]

    def rules(group):
        return lambda: [server.ask("query", query=f"count({rule['expr']})", time=END) for rule in group["rules"]]

    def board():
        view = View(server, "fleet")
        return [view.run(target) for panel in panels_of("fleet").values() for target in panel["targets"]]

    kinds = {"Recording rules": "rules.yml", "Alerts": "alerts.yml"}
    work = {f"{kind}, every {one['interval']}": rules(one) for kind, file in kinds.items() for one in groups(file)}
    return {**work, "Every query of the Fleet dashboard": board}


def seconds_of(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def times_at(size, series, folder):
    folder.mkdir()
    with Prometheus(folder) as server:
        server.backfill(copies(series, size))
        server.start("", FLAGS[0])
        [hosts] = server.ask("query", query="count(mitigation_epoch_info)", time=END)["result"]
        assert int(hosts["value"][1]) == size
        return {name: median(seconds_of(work) for _ in range(RUNS)) for name, work in work_on(server).items()}


with tempfile.TemporaryDirectory() as scratch:
    with Prometheus(Path(scratch)) as small:
        fill(small, sys.argv[1])
        samples = samples_of(small)
    few, many = (times_at(size, samples, Path(scratch) / str(size)) for size in SIZES)

results = Table("A fleet", "Work", *(f"{size:,} hosts" for size in SIZES), "Ratio")
for name in few:
    ratio = many[name] / few[name]
    results.add(
        ratio < 1.25 * SIZES[1] / SIZES[0], name, *(f"{1000 * one[name]:.0f} ms" for one in (few, many)), f"{ratio:.1f}"
    )
print(results)
sys.exit(1 if results.misses else 0)
