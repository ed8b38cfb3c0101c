"""pgbench's speed with an exporter and without it, in many short turns."""
import ctypes
import fcntl
import math
import os
import random
import signal
import tempfile
import time
from array import array
from bisect import bisect
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev

from support import wait_for

CPUS = sorted(os.sched_getaffinity(0))
# On a shared machine a pair differs by about 10% whatever its length, so only the number of pairs narrows the interval.
TURN = 0.02
# Switching wakes every thread, which then does what fell due while it was stopped. Neither happens in real use.
SETTLING = 0.01


class Switch:
    """Turns a running exporter off and on. Its perf events would fire even while its processes are stopped."""

    PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE, SYS_PIDFD_GETFD = 0x2400, 0x2401, 438

    def __init__(self, exporter):
        self.pids = exporter.pids
        self.is_on = True
        self.events = [
            ctypes.CDLL(None).syscall(self.SYS_PIDFD_GETFD, os.pidfd_open(pid), int(link.name), 0)
            for pid in self.pids
            for link in Path(f"/proc/{pid}/fd").iterdir()
            if link.exists() and "perf_event" in link.readlink().name
        ]
        assert self.events and min(self.events) >= 0

    def turn(self, on):
        if on == self.is_on:
            return
        self.is_on = on
        for event in self.events:
            fcntl.ioctl(event, self.PERF_EVENT_IOC_ENABLE if on else self.PERF_EVENT_IOC_DISABLE)
        for pid in self.pids:
            os.kill(pid, signal.SIGCONT if on else signal.SIGSTOP)

    def close(self):
        self.turn(True)
        for event in self.events:
            os.close(event)


@dataclass
class Difference:
    pairs: int
    on: float
    off: float
    low: float
    high: float

    def __str__(self):
        return f"{self.on / self.off - 1:+.2%} ({self.low:+.2%} to {self.high:+.2%})"


def keep_busy(postgres, cpu, folder):
    """A client and its backend, alone on one CPU. Left to move about, they vary far more than we cost."""
    database = f"{postgres.admin('shop')} application_name=cpu{cpu}"
    client = postgres.client("pgbench", "-nS", "-T9999", "--log", f"--log-prefix={folder}/cpu{cpu}", database)
    find_backend = f"SELECT pid FROM pg_stat_activity WHERE application_name = 'cpu{cpu}' AND query LIKE '%abalance%'"
    for pid in (client.pid, int(wait_for(lambda: postgres.sql(find_backend)))):
        os.sched_setaffinity(pid, {cpu})
    return client


def take_turns(exporter, scrape_interval, pairs):
    order = random.Random(1)
    switch = Switch(exporter)
    spans = {True: [], False: []}
    for pair in range(pairs):
        for is_on in order.sample([True, False], 2):
            switch.turn(is_on)
            time.sleep(SETTLING)
            start = time.time()
            if is_on and pair % round(scrape_interval / TURN) == 0:
                exporter.scrape()
            time.sleep(max(0, start + TURN - time.time()))
            spans[is_on].append((start, time.time()))
    switch.close()
    return spans[True], spans[False]


def ends_of_transactions(log):
    with open(log) as rows:
        return array("d", (int(row[4]) + 1e-6 * int(row[5]) for row in map(str.split, rows) if len(row) == 6))


def compare(exporter, postgres, scrape_interval, pairs=10_000):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        clients = [keep_busy(postgres, cpu, folder) for cpu in CPUS]
        time.sleep(5)
        sides = take_turns(exporter, scrape_interval, pairs)
        time.sleep(2)  # for pgbench's buffer
        for client in clients:
            client.kill()
            client.wait()
        logs = [ends_of_transactions(log)[:-1] for log in Path(folder).iterdir()]  # the last row may be cut short

    def speed(start, end):
        return sum(bisect(ends, end) - bisect(ends, start) for ends in logs) / (end - start)

    on, off = ([speed(*span) for span in side] for side in sides)
    usual = fmean(off)
    changes = [(with_us - without) / usual for with_us, without in zip(on, off)]
    change, margin = fmean(changes), 1.96 * stdev(changes) / math.sqrt(pairs)
    return Difference(pairs, fmean(on), usual, change - margin, change + margin)
