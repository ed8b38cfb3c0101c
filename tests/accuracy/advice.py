"""Follows the advice on real servers, and holds the CPU time that they save against the promise."""
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median

from postgres import PASSWORD, Postgres
from servers import PgBouncer, Redis
from support import ENVIRONMENT, children_of, postgres_programs, program
from table import Table, interval, percent

PAIRS = 3
INSERT = "INSERT INTO pgbench_history (aid) VALUES {};\n"


def cpu_seconds_of_tree(root):
    """With the children that have ended. It pauses first, so that the last client's have."""
    time.sleep(0.3)
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in (root, *children_of(root))]
    return sum(int(ticks) for fields in stats for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def promise(build, flag, topic, source, command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT) as load:
        check = [build / "mitigation_exporter", "check", "--format=json", "--duration=10s", flag]
        found = json.loads(subprocess.run(check, env=ENVIRONMENT, capture_output=True).stdout)
        load.kill()
    savings = [saving for one in found["advice"] if one["id"] == topic for saving in one["savings"] or []]
    return next((saving for saving in savings if saving["source"] == source), None)


def saving(server, before, after):
    """Both commands do the same work. They take turns, so that the machine's noise meets both."""

    def cpu_seconds(command):
        start = cpu_seconds_of_tree(server.process.pid)
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=ENVIRONMENT)
        return cpu_seconds_of_tree(server.process.pid) - start

    return median(1 - cpu_seconds(after) / cpu_seconds(before) for _ in range(PAIRS))


def pipelining(build, redis):
    def load(words, pipeline, requests=300_000):
        return [
            program("redis-benchmark"),
            *f"-q -p {redis.port} -a {PASSWORD} -n {requests} {words}".split(),
            pipeline,
        ]

    for name, words in {"GET, 50 clients": "-t get -c 50", "SET of 1 KB, 4 clients": "-t set -d 1024 -c 4"}.items():
        words += " -r 10000 -P"
        promised = promise(build, redis.flag, "syscall_heavy_service", "redis", load(words, "1", 10**9))
        yield f"Redis pipelines two requests: {name}", promised, saving(redis, load(words, "1"), load(words, "2"))


def pooling(build, postgres, pooler):
    direct = f"host=127.0.0.1 port={postgres.port} user=admin password={PASSWORD} dbname=shop"
    for name, script in {"one read": "select-only", "seven statements": "tpcb-like"}.items():
        load = [postgres.bindir / "pgbench", "-n", "-C", "-c2", "-b", script]
        promised = promise(
            build, f"--postgres.dsn={postgres.dsn}", "many_connections", "postgres", [*load, "-T99", direct]
        )
        load.append("-t500")
        yield f"PgBouncer pools connections of {name}", promised, saving(
            postgres, [*load, direct], [*load, pooler.shop]
        )


def batching(build, postgres):
    def load(rows, clients, length):
        script = postgres.folder / f"insert{rows}.sql"
        script.write_text(INSERT.format(", ".join(rows * ["(1)"])))
        return [postgres.bindir / "pgbench", "-n", "-f", script, f"-c{clients}", length, postgres.admin("shop")]

    postgres.sql("ALTER SYSTEM SET fsync=on", "SELECT pg_reload_conf()")
    for clients in (1, 8):
        promised = promise(
            build, f"--postgres.dsn={postgres.dsn}", "small_commits", "postgres", load(1, clients, "-T99")
        )
        commits = 16_000 // clients
        saved = saving(postgres, load(1, clients, f"-t{commits}"), load(10, clients, f"-t{commits // 10}"))
        yield f"Ten rows in each commit, from {clients} at once", promised, saved


def advice(build, _scratch):
    redis, postgres = Redis(), Postgres(postgres_programs())
    pooler = PgBouncer(postgres)
    try:
        results = [*pipelining(build, redis), *pooling(build, postgres, pooler), *batching(build, postgres)]
    finally:
        for server in (redis, pooler, postgres):
            server.remove()
    table = Table("The server's CPU time that the advice saves", "Advice", "Promised", "Saved")
    for name, promised, saved in results:
        is_kept = promised is not None and promised["low"] <= saved <= promised["high"]
        table.add(is_kept, name, interval(promised) if promised else "no advice", percent(saved))
    return table, results
