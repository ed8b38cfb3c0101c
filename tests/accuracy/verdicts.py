"""How often `report` gives a verdict where nothing happened, and catches a cost that was put in."""
import csv
import gzip
import json
import math
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

from simulation import DAY, fleet_lines, simulate_fleet
from table import Table

CPU_COLUMNS = ("system", "user", "cpu")
DATES_FOR_EACH_SERVER = 10


def judge(build, command, lines, *flags):
    """A file that is refused, as for a gap in its data, gets no verdict."""
    arguments = [build / "mitigation_exporter", command, "--csv=-", "--format=json", *flags]
    done = subprocess.run(arguments, input="".join(lines), capture_output=True, text=True)
    return json.loads(done.stdout) if done.returncode == 0 else {"verdict": "refused", "signals": {}}


def add_scores(table, name, trial, count, cost):
    """`trial` takes a seed and a cost. Returns the verdicts."""
    with ThreadPoolExecutor(2) as pool:
        harmless, costly = (list(pool.map(trial, range(count), [factor] * count)) for factor in (1, cost))
    signals = [one["signals"].get("cpu", {}) for one in harmless]
    signals = [
        one["signals"].get("system", {}) if cpu.get("low") is None else cpu for one, cpu in zip(harmless, signals)
    ]
    holds = [signal["low"] <= 0 <= signal["high"] for signal in signals if signal.get("low") is not None]
    false = sum(one["verdict"] in ("regression", "improvement") for one in harmless)
    caught = sum(one["verdict"] == "regression" for one in costly)
    table.add(
        bool(holds) and false <= 0.05 * count,
        name,
        f"{false} of {count} ({false / count:.1%})",
        f"{sum(holds)} of {len(holds)}",
        f"{caught / count:.0%} of {cost - 1:+.0%}",
    )
    return [[one["verdict"] for one in found] for found in (harmless, costly)]


def scores_table(title):
    return Table(title, "Judged", "False verdicts", "The interval holds the truth", "Costs caught")


def simulated(build, _scratch):
    def one_host(seed, cost):
        return judge(build, "report", fleet_lines(simulate_fleet(random.Random(seed), 1, 1, cost, days_before=42)))

    table = scores_table("Simulated hosts that wander and step")
    return table, [add_scores(table, "One host", one_host, 200, 1.25)]


def seconds_in(text):
    if text.isdigit():
        return int(text)
    date = datetime.fromisoformat(text)
    return round(date.replace(tzinfo=date.tzinfo or timezone.utc).timestamp())


def read_trace(path):
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            rows = [{name.strip().lower(): cell for name, cell in row.items()} for row in csv.DictReader(file)]
        for row in rows:
            row.update({name: float(row[name] or "nan") for name in CPU_COLUMNS if name in row})
            row["time"] = seconds_in(row["time"])
        if max(row["time"] for row in rows) - min(row["time"] for row in rows) >= 48 * DAY:
            return sorted(rows, key=lambda row: row["time"])
        sys.exit(f"{path}: it needs 48 days of data")
    except (KeyError, ValueError, AttributeError) as error:
        sys.exit(f"{path}: expected commas, and a header such as time,cpu,tps or time,system,user,tps ({error})")


def with_patch(rows, start, end, patched_at, cost, released_at=math.inf):
    for row in rows:
        if start <= row["time"] < end:
            is_patched = row["time"] >= patched_at
            factor = (cost if is_patched else 1) * (1.15 if row["time"] >= released_at else 1)
            dearer = {name: round(min(row[name] * factor, 100), 4) for name in CPU_COLUMNS if name in row}
            yield {**row, **dearer, "kernel": f"pretend-{int(is_patched)}"}


def read_traces(folder):
    """The folder has a file for each server, from a time when none had a patch."""
    servers = {path.name: read_trace(path) for path in sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")])}
    if not servers:
        sys.exit(f"{folder} has no .csv or .csv.gz file")
    return servers


def columns_of(servers):
    shared = [name for name in ("time", *CPU_COLUMNS, "tps") if all(name in rows[0] for rows in servers.values())]
    return [*shared, "kernel"]


def traces(build, folder):
    servers = read_traces(folder)
    names, columns = list(servers), columns_of(servers)

    def some_date(noise, rows):
        return noise.choice(range(rows[0]["time"] + 30 * DAY, rows[-1]["time"] - 17 * DAY, 1800))

    def one_host(seed, cost):
        name = names[seed % len(names)]
        at = some_date(random.Random(seed), servers[name])
        rows = with_patch(servers[name], 0, at + 16 * DAY, at, cost)
        return judge(build, "report", fleet_lines([("server", rows)], columns))

    table = scores_table(f"Pretend patches on {len(names)} real servers")
    return table, [add_scores(table, "One host", one_host, DATES_FOR_EACH_SERVER * len(names), 1.25)]
