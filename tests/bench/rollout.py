"""Start it through tests/bench/run."""
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from prometheus import Prometheus
from rig import run_measured
from simulation import DAY, counters_of, fleet_lines, simulate_fleet
from table import Table

BINARIES = [Path(path).resolve() for path in sys.argv[1:]]  # ours, and perhaps an older one
PATCHED_AT = int(time.time() - 18 * DAY) // DAY * DAY
KINDS_OF_HOST = 20
MOST_SECONDS = {"CSV": 10, "Prometheus": 60}


def fleet_of(count):
    """Six weeks of half hours. It repeats a few hosts, as making them takes longer than judging them."""
    kinds = simulate_fleet(random.Random(1), KINDS_OF_HOST, 6, 1.15, days_before=25, patched_at=PATCHED_AT)
    kinds = [rows for _, rows in kinds]
    return [(f"db{index}", kinds[index % KINDS_OF_HOST]) for index in range(count)]


def judged(count, flag):
    """The best of each binary's runs. They take turns, so that the machine's noise falls on all alike."""
    rounds = [[run_measured(binary, "rollout", "--format=json", flag) for binary in BINARIES] for _ in range(2)]
    best = [min(runs) for runs in zip(*rounds)]
    for *_, output in best:
        found = json.loads(output)
        assert found["decision"] == "hold" and found["patched"] + found["controls"] == count
    return [(seconds, peak) for seconds, peak, _ in best]


def from_csv(count, scratch):
    with open(scratch / "fleet.csv", "w") as file:
        file.writelines(fleet_lines(fleet_of(count)))
    return judged(count, f"--csv={scratch}/fleet.csv")


def from_prometheus(count, scratch):
    with Prometheus(scratch) as server:
        server.backfill(series for host, rows in fleet_of(count) for series in counters_of({host: rows}, 1800).items())
        server.start("", "--storage.tsdb.retention.time=1y")
        return judged(count, f"--prometheus.url={server.address}")


table = Table("rollout", "Source", "100 hosts", "1,000 hosts", "Ratio of the times", "Time against the older")
for source, measure in {"CSV": from_csv, "Prometheus": from_prometheus}.items():
    figures = []
    for hosts in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            figures.append(measure(hosts, Path(folder)))
    [(few, _), *_], [(many, memory), *older] = figures
    cells = [f"{seconds:.1f} s, {peak / 1e6:.0f} MB" for (seconds, peak), *_ in figures]
    is_met = many < MOST_SECONDS[source] and memory < 1e9 and many < 12.5 * few and all(many <= one[0] for one in older)
    table.add(is_met, source, *cells, f"{many / few:.1f}", f"{many / older[0][0]:.2f}" if older else "")
print(table)
sys.exit(1 if table.misses else 0)
