"""Made-up hosts, and what the exporter's own model and metric table publish for them."""
import math
import random
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field

from simulation import DAY
from support import ROOT

HOUR = 3600
FLAWS = "sys/devices/system/cpu/vulnerabilities"
OLD_KERNEL, NEW_KERNEL = "6.1.0-58-amd64", "6.1.0-59-amd64"
FIELDS = ["user", "system", "steal", "tps", "requests", "remote_tps", "iops", "latency_ms", "call_ns", "hooks", "event"]


@dataclass
class MadeUpHost:
    """A database with a daily rhythm. Times are seconds since the run began."""

    files: str = "zen3-guest"
    call_ns: float = 150
    requests: float = 0
    remote_tps: float = 0
    labels: dict = field(default_factory=dict)  # the target's, beside job and instance
    patched_at: float = math.inf
    cost: float = 1  # of equal load after the patch
    patched_call_ns: float = 0
    # The share of kernel time in a firewall and in auditing, by the time. With None, no function has a name.
    hooks: object = None
    old_files: dict = field(default_factory=dict)
    patched_files: dict = field(default_factory=lambda: {"proc/sys/kernel/osrelease": NEW_KERNEL})
    traffic: object = lambda time: 1
    alter: object = lambda time, step: None
    seed: int = 1

    def steps(self, lasting, length):
        noise = random.Random(self.seed)
        return [(end, self.step_until(end, length, noise)) for end in range(length, lasting + 1, length)]

    def step_until(self, end, length, noise):
        is_patched = end > self.patched_at
        load = (1 + 0.5 * math.sin(2 * math.pi * end / DAY)) * self.traffic(end)
        work = (1 + 5 * load**0.8) * (self.cost if is_patched else 1) * noise.uniform(0.98, 1.02)
        step = {"user": 2 * work, "system": work, "steal": 0.5, "tps": 1500 * load, "iops": 400 * load}
        step["requests"] = self.requests * load
        step["remote_tps"] = self.remote_tps * load
        step["latency_ms"] = 0.8
        step["call_ns"] = is_patched and self.patched_call_ns or self.call_ns
        step["hooks"] = self.hooks(end) if self.hooks else -1
        step["event"] = "reboot" if end - length <= self.patched_at < end else "none"
        self.alter(end, step)
        return step

    def folders_in(self, folder):
        for name, files in {"old": self.old_files, "new": self.patched_files}.items():
            shutil.copytree(ROOT / "tests/hosts" / self.files, folder / name)
            for path, text in {"proc/sys/kernel/osrelease": OLD_KERNEL, **files}.items():
                (folder / name / path).write_text(text + "\n")
        return folder / "old", folder / "new"


def replay(program, hosts, scratch, lasting, length, start=0, scraped_from=0, review=3 * HOUR):
    """Each series, in Prometheus's spelling, with its value at each time. A step that is "down" has only `up`.
    The exporter reviews its history hourly, but most tests need not pay for that."""
    series = defaultdict(dict)
    for name, host in hosts.items():
        folders = host.folders_in(scratch / name)
        target = ",".join(f'{key}="{text}"' for key, text in {"job": "db", "instance": name, **host.labels}.items())
        lines, times = [f"{length} {review} {start + scraped_from}"], []
        for end, step in host.steps(lasting, length):
            is_up = step["event"] != "down"
            if is_up:
                lines.append(
                    f'{start + end} "{folders[end > host.patched_at]}" ' + " ".join(str(step[f]) for f in FIELDS)
                )
            if end >= scraped_from:
                series[f"up{{{target}}}"][start + end] = str(int(is_up))
                times += [start + end] * is_up

        own = defaultdict(dict)
        scrapes = subprocess.check_output([program], input="\n".join(lines), text=True).split("# EOF\n")
        for time, scrape in zip(times, scrapes[:-1], strict=True):
            for line in scrape.splitlines():
                if line[0] != "#":
                    spelling, _, value = line.rpartition(" ")
                    own[spelling][time] = value
        for spelling, values in own.items():
            metric, _, labels = spelling.partition("{")
            series[f"{metric}{{{target}{',' + labels if labels else '}'}"] = values
    return series
