"""Start it through tests/soak/run.

Two exporters watch the same servers. One is mistreated like them. The other only freezes, so that a leak can add up.
"""
import itertools
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from pathlib import Path
from subprocess import DEVNULL

from postgres import Postgres
from servers import Haproxy, MariaDb, Nginx, PgBouncer, Redis, Server
from support import SHORT_STEPS, open_url, program
from table import Table
from victims import Victim, Watched

BINARY, SECONDS = Path(sys.argv[1]).resolve(), 60 * float(sys.argv[2])
ROUNDS = 3
HISTORY_STEP = 2
# Memory follows the history within the comparison's windows, so those must be full by the end of the first round.
SHORT_WINDOWS = [SHORT_STEPS, "--compare.settle=10s", "--compare.after=2m"]
MEMORY_SLACK = 1.05  # SQLite's cache is still filling
SOURCES = ("postgres", "pgbouncer", "mysql", "redis", "haproxy", "nginx", "app")
seeds = itertools.count()


class App(Server):
    """Prometheus stands in for an application that counts its own requests."""

    def prepare(self):
        (self.folder / "prometheus.yml").write_text("")
        self.url = f"http://127.0.0.1:{self.port}/metrics"
        self.flag = f"--app.counter={self.url}#promhttp_metric_handler_requests_total"

    def command(self):
        listening = f"--web.listen-address=127.0.0.1:{self.port}"
        return [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", listening]

    def is_ready(self):
        return open_url(self.url).read()


def mistreat(victim, ways, until, lock=nullcontext()):
    chance = random.Random(next(seeds))
    blows = 0
    while time.monotonic() < until:
        time.sleep(chance.uniform(3, 15))
        victim.work()
        with lock:
            assert victim.subject.process.poll() is None, f"{victim.subject.process} has crashed"
            getattr(victim, chance.choice(ways))(chance.uniform(0, 5))
        blows += 1
    return blows


def keep_scraping(watched, until):
    while time.monotonic() < until:
        watched.scrape()
        time.sleep(0.5)
    return 0


def usage_when_calm(watched):
    def troubles():
        metrics = watched.scrape()
        stuck = metrics.by("mitigation_collector_abandoned_sessions", "collector")
        return [source for source in SOURCES if not metrics.up(source) or stuck[source]]

    deadline = time.monotonic() + 90
    while ailing := troubles():
        assert time.monotonic() < deadline, f"{ailing} did not recover"
        time.sleep(0.5)
    memory, threads, files = zip(*(time.sleep(0.3) or watched.usage() for _ in range(7)))
    return min(memory), min(threads), min(files, key=Counter.total)  # A sample has some files open for a moment.


def start_servers(stack):
    def started(server):
        stack.callback(server.remove)
        return server

    postgres = started(Postgres(Path("/usr/lib/postgresql/15/bin")))
    pgbouncer, mariadb, haproxy, nginx = map(started, (PgBouncer(postgres), MariaDb(), Haproxy(), Nginx()))
    redis, app = started(Redis()), started(App())
    victims = [
        Victim(postgres, lambda: postgres.work(50)),
        Victim(pgbouncer, lambda: postgres.client("pgbench", "-nSt50", pgbouncer.shop, stderr=DEVNULL).wait()),
        Victim(mariadb, lambda: mariadb.sql("SELECT 1;" * 50)),
        Victim(redis, lambda: redis.cli("-r", "50", "ping")),
        *(Victim(server, server.is_ready) for server in (haproxy, nginx, app)),
    ]
    flags = [server.flag for server in (pgbouncer, mariadb, redis, haproxy, nginx, app)]
    return victims, [f"--postgres.dsn={postgres.dsn}", *flags]


with ExitStack() as stack:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    servers, flags = start_servers(stack)
    began = time.monotonic()
    survivor, mortal = both = [Watched(BINARY, folder / name, [*SHORT_WINDOWS, *flags]) for name in ("a", "b")]
    for watched in both:
        stack.callback(watched.stop)

    all_ways = ("kill", "freeze", "restart")
    blows, usages = 0, []
    for _ in range(ROUNDS):
        until = time.monotonic() + SECONDS / ROUNDS
        with ThreadPoolExecutor(len(servers) + 4) as pool:
            jobs = [pool.submit(mistreat, server, all_ways, until) for server in servers]
            for watched, ways in ((survivor, ["freeze"]), (mortal, all_ways)):
                jobs.append(pool.submit(mistreat, Victim(watched, watched.check_history), ways, until, watched.alive))
                jobs.append(pool.submit(keep_scraping, watched, until))
            blows += sum(job.result() for job in jobs)
        usages.append(usage_when_calm(survivor))
    for watched in both:
        watched.check_history()
    unrecorded = time.monotonic() - began - survivor.recorded_seconds()

table = Table(f"{blows} blows in {SECONDS / 60:g} minutes; {mortal.runs} runs of the second exporter", "Check", "Found")
memory, threads, files = zip(*usages)
table.add(memory[-1] <= MEMORY_SLACK * memory[0], "Its own memory in KiB, after each round", str(memory))
table.add(threads[-1] <= threads[0], "Threads", str(threads))
counts = tuple(one.total() for one in files)
table.add(counts[-1] <= counts[0], "Descriptors", f"{counts}; new since the first round: {dict(files[-1] - files[0])}")
falls = survivor.falls + mortal.falls
table.add(not falls, f"Counters that fell, in {survivor.scrapes + mortal.scrapes} scrapes", "; ".join(falls[:5]) or "0")
slowest = max(survivor.slowest, mortal.slowest)
table.add(slowest < 2, "The slowest scrape", f"{slowest:.2f} s")
losses = survivor.losses + mortal.losses
table.add(not losses and len(mortal.saved) > mortal.runs, "Times that saved history went missing", str(losses))
table.add(unrecorded < 5 * HISTORY_STEP, "Time missing from the first exporter's history", f"{unrecorded:.0f} s")
print(table)
sys.exit(1 if table.misses else 0)
