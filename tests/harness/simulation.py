"""Made-up database hosts around a patch whose true cost is known."""
import json
import math
import random
from collections import defaultdict
from datetime import datetime, timezone

DAY = 86400
PATCHED_AT = 1767916800  # 2026-01-09T00:00:00Z
COLUMNS = ["time", "kernel", "system", "user", "steal", "tps", "iops", "disk_latency_ms"]


def simulate(cost=1.15, traffic=0.8, step=1800, days_before=8, days_after=16, patched_at=PATCHED_AT, scatter=0.06):
    """One row for each step. After the patch, equal load takes `cost` times the CPU time."""
    noise = random.Random(1)
    for time in range(patched_at - round(days_before * DAY), patched_at + round(days_after * DAY), step):
        is_after = time >= patched_at
        load = (1 + 0.6 * math.sin(2 * math.pi * time / DAY)) * (traffic if is_after else 1) * noise.uniform(0.95, 1.05)
        work = (1 + 7 * load**0.8) * (cost if is_after else 1) * noise.uniform(1 - scatter, 1 + scatter)
        values = [work, 2 * work, noise.uniform(0.1, 0.3), 1500 * load, 400 * load, noise.uniform(0.7, 0.9)]
        yield dict(zip(COLUMNS, [time, f"6.1.0-{58 + is_after}-amd64", *(round(value, 2) for value in values)]))


def spelled(time, spelling="%Y-%m-%dT%H:%M:%SZ"):
    return datetime.fromtimestamp(time, timezone.utc).strftime(spelling)


def to_csv(rows, header=COLUMNS, separator=",", time=spelled, number=str):
    def cells(row):
        return [time(row["time"]), row["kernel"], *(number(row[name]) for name in COLUMNS[2:])]

    return "".join(separator.join(line) + "\n" for line in [header, *map(cells, rows)])


def to_export(rows, step, columns):
    """As `history export` prints it. Every column that the rows lack has one value throughout."""
    epochs = {}
    for row in rows:
        epoch = epochs.setdefault(row["kernel"], {"start": row["time"], "facts": {"kernel": row["kernel"]}})
        values = {**row, "start": row["time"], "seconds": row.get("step", step), "cpu": row["system"] + row["user"]}
        own = {"system": 0.9 * row["system"], "cpu": 0.9 * values["cpu"], "rows_read": 3.1 * row["tps"]}
        values["sources"] = {"postgres": {"transactions": row["tps"], **own, "rows_written": 0.1 * row["tps"]}}
        epoch.setdefault("intervals", []).append([values.get(name, 1.1e-7) for name in columns])
    return json.dumps({"mitigation_exporter_history": 1, "columns": columns, "epochs": list(epochs.values())})


def simulate_fleet(noise, hosts, patched, cost, release=1, days_before=21, days_after=17, patched_at=PATCHED_AT):
    """The half hours of each host by its name. The first `patched` are patched over two days, and a release reaches all
    of them on the second. Each host's cost wanders from day to day, and now and then steps for good."""
    for host in range(hosts):
        own_patch = patched_at + noise.randrange(96) * 1800 if host < patched else math.inf
        size, unrest, level, rows = noise.uniform(0.5, 1.5), noise.lognormvariate(math.log(0.015), 0.6), 0, []
        for time in range(patched_at - days_before * DAY, patched_at + days_after * DAY, 1800):
            if not rows or time % DAY == 0:
                level += noise.gauss(0, unrest / 2) + (noise.gauss(0, 0.15) if noise.random() < 0.01 else 0)
                today = math.exp(level + noise.gauss(0, unrest))
            load = size * (1 + 0.6 * math.sin(2 * math.pi * time / DAY)) * noise.uniform(0.9, 1.1)
            work = (1 + 6 * load**0.8) * today * noise.uniform(0.94, 1.06)
            work *= (cost if time >= own_patch else 1) * (release if time >= patched_at + DAY else 1)
            kernel = f"6.1.0-{58 + (time >= own_patch)}-amd64"
            rows.append({"time": time, "kernel": kernel, "system": round(work, 3), "user": round(2 * work, 3)})
            rows[-1]["tps"] = round(1500 * load, 1)
        yield f"db{host}", rows


def fleet_lines(hosts, columns=("time", "kernel", "system", "user", "tps")):
    yield ",".join(["host", *columns]) + "\n"
    for host, rows in hosts:
        yield from (",".join([host, *(str(row[name]) for name in columns)]) + "\n" for row in rows)


def counters_of(hosts, step, labels=lambda host: ""):
    """The counters that node_exporter and postgres_exporter would have shown."""
    series = defaultdict(dict)
    for host, rows in hosts.items():
        node, server = f'instance="{host}:9100"{labels(host)}', f'instance="{host}:9187",datname="shop"'
        totals = defaultdict(float)
        for row in rows:
            modes = {name: row[name] for name in ("system", "user", "steal") if name in row}
            modes["idle"] = 100 - sum(modes.values())
            rates = {
                f'node_cpu_seconds_total{{{node},cpu="0",mode="{mode}"}}': share / 100 for mode, share in modes.items()
            }
            rates[f"pg_stat_database_xact_commit{{{server}}}"] = 0.9 * row["tps"]
            rates[f"pg_stat_database_xact_rollback{{{server}}}"] = 0.1 * row["tps"]
            for device in ("sdaa", "sdaa1", "dm-0", "emcpowera") if "iops" in row else ():
                rates[f'node_disk_reads_completed_total{{{node},device="{device}"}}'] = row["iops"]
                rates[f'node_disk_read_time_seconds_total{{{node},device="{device}"}}'] = (
                    row["iops"] * row["disk_latency_ms"] / 1000
                )
            series[f'node_uname_info{{{node},release="{row["kernel"]}"}}'][row["time"]] = 1
            for name, rate in rates.items():
                # The reboot sets every counter back to 0.
                series[name][row["time"]] = totals[row["kernel"], name]
                totals[row["kernel"], name] += rate * step
    return series


def counter_of(rows, step, share=1):
    """Of the rows' work, by time. A reboot sets it back to 0."""
    totals, values = defaultdict(float), {}
    for row in rows:
        values[row["time"]] = round(totals[row["kernel"]])
        totals[row["kernel"]] += share * row["tps"] * step
    return values


def node_series_of(rows, step, labels):
    """What a node_exporter with these labels would have shown."""
    return {
        name.replace('instance="node:9100"', labels): values
        for name, values in counters_of({"node": rows}, step).items()
        if name.startswith("node_")
    }
