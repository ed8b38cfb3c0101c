"""What the exporter costs, beside its peers. Start it through tests/bench/run."""
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import rig
import turns
from postgres import Postgres
from support import ENVIRONMENT, ROOT, Metrics, children_of, wait_for
from table import Table

BINARY = Path(sys.argv[1]).resolve()
FRESH = ["--web.sample-reuse=0s", "--no-web.pace-connections"]
SCRAPE_INTERVAL = 15
STARTING_SECONDS = 210


def cpu_per_scrape(exporters, rounds):
    """They take turns, so that the machine's moods and cold caches hit all alike."""
    before = [exporter.cpu_seconds() for exporter in exporters]
    for _ in range(rounds):
        for exporter in exporters:
            exporter.scrape()
    return [(exporter.cpu_seconds() - start) / rounds for exporter, start in zip(exporters, before)]


def pgbench(postgres, *flags):
    return postgres.client("pgbench", "-nS", *flags, postgres.admin("shop"))


def peers(postgres, folder, table):
    with ExitStack() as stack:
        we = stack.enter_context(rig.ours(BINARY, postgres, folder, *FRESH))
        pair = [stack.enter_context(rig.node_exporter()), stack.enter_context(rig.postgres_exporter(postgres))]
        with rig.cut_down_node_exporter() as cut_down:
            cpu_per_scrape([we, *pair, cut_down], 50)
            own, node, database, least = cpu_per_scrape([we, *pair, cut_down], 500)
        memory, theirs = we.mebibytes(), sum(exporter.mebibytes() for exporter in pair)
        resident, their_resident = we.mebibytes("Rss"), sum(exporter.mebibytes("Rss") for exporter in pair)
        surge = we.mebibytes("VmHWM", "status") - we.mebibytes("VmRSS", "status")

    def compare(title, value, other, most, unit):
        table.add(value <= most * other, title, f"{value:.2f} {unit}", f"{other:.2f} {unit}", f"{value / other:.3f}")

    compare("Memory (PSS), against 0.55 of the pair's", memory, theirs, 0.55, "MiB")
    print(
        f"At its peak, it had {surge:.1f} MiB more. RSS: {resident:.1f} against {their_resident:.1f} MiB.",
        file=sys.stderr,
    )
    compare("CPU for a fresh scrape, against 0.15 of the pair's", 1e3 * own, 1e3 * (node + database), 0.15, "ms")
    compare("The same, against node_exporter with four collectors", 1e3 * own, 1e3 * least, 1, "ms")


def side_by_side(programs, postgres, folder):
    with ExitStack() as stack:
        running = [stack.enter_context(rig.ours(programs[name], postgres, folder / name, *FRESH)) for name in programs]
        cpu_per_scrape(running, 50)
        return {
            name: {
                "CPU for a fresh scrape, in ms": 1e3 * seconds,
                "Memory (PSS), in MiB": one.mebibytes(),
                "Memory (RSS), in MiB": one.mebibytes("Rss"),
            }
            for name, one, seconds in zip(programs, running, cpu_per_scrape(running, 2000))
        }


def portable(postgres, folder, table):
    """The portable program beside this one."""
    made = subprocess.check_output([ROOT / "tools/package", "--portable"], text=True).splitlines()
    archive = next(path for path in made if path.endswith(".tar.gz"))
    subprocess.run(["tar", "--extract", "--strip-components=1", "--file", archive, "--directory", folder], check=True)
    programs = {"portable": folder / "bin/mitigation_exporter", "native": BINARY}
    # Of two copies of one program, that which starts first takes about 6% more CPU time. So each starts first once.
    runs = [side_by_side(dict(order), postgres, folder) for order in (programs.items(), reversed(programs.items()))]
    for title in runs[0]["native"]:
        own, native = (sum(run[name][title] for run in runs) / len(runs) for name in programs)
        table.add(
            own <= native, f"Portable against native: {title}", f"{own:.2f}", f"{native:.2f}", f"{own / native:.3f}"
        )


def flat(postgres, folder, table):
    with rig.ours(BINARY, postgres, folder, *FRESH) as we:
        cpu_per_scrape([we], 10_000)
        early = we.mebibytes()
        cpu_per_scrape([we], 90_000)
        late = we.mebibytes()
    title = "Memory after 100,000 fresh scrapes, against that after 10,000"
    table.add(late <= 1.02 * early, title, f"{late:.2f} MiB", f"{early:.2f} MiB", f"{late / early:.2f}")


def steady(postgres, folder, table):
    """One real hour, with all that is done hourly. It follows the start, whose cost is given by itself."""

    def cpu_seconds_after(seconds):
        for _ in range(seconds // SCRAPE_INTERVAL):
            time.sleep(SCRAPE_INTERVAL)
            we.scrape()
        return we.cpu_seconds(), time.monotonic()

    with rig.ours(BINARY, postgres, folder) as we:
        load = pgbench(postgres, "-T9999", "-c2")
        to_start, started_at = cpu_seconds_after(STARTING_SECONDS)
        in_all, ended_at = cpu_seconds_after(3600)
        assert load.poll() is None and "mitigation_kernel_time_ratio{" in we.text()
        load.kill()
    print(f"The first {STARTING_SECONDS} s, with the calibration, took {to_start:.2f} s of CPU time.", file=sys.stderr)
    share = (in_all - to_start) / (ended_at - started_at)
    table.add(share <= 0.001, "CPU in all for an hour, scraped every 15 s", f"{share:.3%} of a core", "0.1%", "")


def throughput(postgres, folder, table):
    """The start samples more densely, so it has a figure of its own."""
    with rig.ours(BINARY, postgres, folder) as we:
        started_at = time.monotonic()
        first = turns.compare(we, postgres, SCRAPE_INTERVAL, pairs=2500)
        time.sleep(max(0, started_at + STARTING_SECONDS - time.monotonic()))
        found = turns.compare(we, postgres, SCRAPE_INTERVAL)
    title = f"pgbench's TPS in our first minutes, against that without us, in {first.pairs:,} pairs"
    table.add(first.low >= -0.005, title, f"{first.on:,.0f}", f"{first.off:,.0f}", str(first))
    title = f"pgbench's TPS after them, in {found.pairs:,} pairs"
    table.add(found.low >= -0.005, title, f"{found.on:,.0f}", f"{found.off:,.0f}", str(found))


def measuring(postgres, _folder, table):
    """`check` samples as densely. It is not scraped."""
    command = [BINARY, "measure", "--host", "--output=/dev/null", "--", "sleep", "9999"]
    with subprocess.Popen(command, env=ENVIRONMENT) as process:
        time.sleep(5)
        we = SimpleNamespace(pids=[process.pid, *children_of(process.pid)], scrape=lambda: None)
        found = turns.compare(we, postgres, SCRAPE_INTERVAL, pairs=3000)
        process.terminate()
    title = f"pgbench's TPS during `measure`, in {found.pairs:,} pairs"
    table.add(found.on / found.off >= 0.99, title, f"{found.on:,.0f}", f"{found.off:,.0f}", str(found))


def control(postgres, folder, table):
    """The method must see a loss that is known: probes that take 1% of the CPUs' time."""
    with rig.ours(BINARY, postgres, folder, f"--probe.budget={0.01 * len(turns.CPUS)}") as we:
        found = turns.compare(we, postgres, SCRAPE_INTERVAL, pairs=5000)
    title = f"The same with probes at 1% of the CPUs, which must show, in {found.pairs:,} pairs"
    table.add(found.high < -0.005, title, f"{found.on:,.0f}", f"{found.off:,.0f}", str(found))


def size(postgres, folder, table):
    """The work that a larger host adds, for each CPU, disk and database."""
    costs, series = {}, {}
    for eighths in (1, 2, 4, 8):
        flags = rig.large_host(folder / f"host{eighths}", 128 * eighths, 125 * eighths)
        rig.list_databases(postgres, 125 * eighths)
        flags += [*FRESH, f"--storage.path={folder}/host{eighths}", f"--postgres.dsn={postgres.dsn}"]
        with rig.Scraped(BINARY, *flags) as we:
            time.sleep(12)  # until every rate is known
            costs[eighths] = min(cpu_per_scrape([we], 40)[0] for _ in range(5))
            metrics = Metrics(we.text())
        assert metrics.up("postgres") == metrics.up("disk") == metrics.up("cpu") == metrics.up("cpuinfo") == 1
        series[eighths] = sum(not name.startswith("mitigation_probe") for name, _, _ in metrics.samples)
    rig.list_databases(postgres, 0)

    print("CPU for a scrape, by eighths:", {k: f"{1e3 * cost:.1f} ms" for k, cost in costs.items()}, file=sys.stderr)
    title = "1,024 CPUs, 1,000 disks and 1,000 databases, against an eighth of that"
    times = f"{1e3 * costs[8]:.1f} ms", f"{1e3 * costs[1]:.1f} ms", f"{costs[8] / costs[1]:.2f}"
    table.add(costs[8] <= 8 * costs[1], f"CPU for a scrape at {title}", *times)
    table.add(series[8] <= series[1], "Series there, without the probes'", str(series[8]), str(series[1]), "")


def services(_postgres, folder, table):
    """256 busy CPUs give 97 samples a second, as five do. Sampling faster gives half an hour's worth sooner."""
    storage = [f"--storage.path={folder}/history", "--no-collector.postgres"]

    def export(*flags):
        return subprocess.run([BINARY, "history", "export", *flags], check=True, capture_output=True).stdout

    with rig.many_services(folder, 500):
        with rig.Scraped(BINARY, *storage, f"--profiler.frequency={97.3 / len(turns.CPUS)}") as we:
            wait_for(lambda: "mitigation_kernel_time_ratio{" in we.text(), 120)
            before, start = we.cpu_seconds(), time.monotonic()
            for _ in range(4):
                time.sleep(SCRAPE_INTERVAL)
                we.scrape()
            share = (we.cpu_seconds() - before) / (time.monotonic() - start)
        with rig.Scraped(BINARY, *storage, "--profiler.frequency=2000") as we:
            wait_for(lambda: Metrics(we.text()).get("mitigation_profiler_samples_total") or None, 120)
            time.sleep(45)
            metrics, memory = Metrics(we.text()), we.mebibytes()
    series = sum(
        bool(re.match("mitigation_(kernel_(time|service|area|function)|cause)", one[0])) for one in metrics.samples
    )
    table.add(share <= 0.005, "CPU with 500 services, at a large host's rate", f"{share:.3%} of a core", "0.5%", "")
    table.add(memory <= 40, "Memory (PSS) there", f"{memory:.1f} MiB", "40 MiB", "")
    table.add(series <= 110, "Series on the kernel's time there", str(series), "110", "")

    profile = json.loads(export(*storage))["epochs"][-1]["profiles"][-1]
    rig.import_full_history(BINARY, folder / "year", profile=profile)
    sizes = (folder / "year/history.db").stat().st_size / 1e6, len(export(f"--storage.path={folder}/year")) / 2**20
    table.add(sizes[0] <= 50, "400 days of such profiles, with one source", f"{sizes[0]:.1f} MB", "50 MB", "")
    table.add(sizes[1] <= 64, "Their export", f"{sizes[1]:.1f} MiB", "64 MiB", "")


PARTS = {
    part.__name__: part for part in (peers, portable, flat, steady, throughput, measuring, control, size, services)
}
results = Table("Footprint", "Measure", "Ours", "Against", "Ratio")
server = Postgres(Path("/usr/lib/postgresql/15/bin"))
try:
    server.sql("GRANT pg_monitor TO monitor")  # which postgres_exporter wants
    server.run("pgbench", "--initialize", "--quiet", server.admin("shop"))
    for name in sys.argv[2:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](server, Path(scratch), results)
finally:
    server.remove()
    print(results)
sys.exit(1 if results.misses else 0)
