"""Things to be mistreated. Each can be killed, frozen and restarted, and checks itself afterwards."""
import contextlib
import json
import os
import re
import signal
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

from exporter import Exporter
from support import children_of, wait_for


def signal_tree(process, number):
    pids = [process.pid, *children_of(process.pid)]
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
    return pids


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def open_files(process_folder):
    """Sockets and pipes are counted by kind. The two files kept for each living process of a server are no leak."""
    names = Counter()
    for descriptor in (process_folder / "fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            names[re.sub(r":\[\d+\]", "", os.readlink(descriptor))] += 1
    followed = (re.fullmatch(r"/proc/(\d+)/(stat|task/\1/children)", name) for name in names)
    return names - Counter(file[0] for file in followed if file and not has_ended(file[1]))


class Victim:
    """`subject` has a process, start() and stop(). `work` moves its counters."""

    def __init__(self, subject, work):
        self.subject, self.work = subject, work

    def kill(self, pause):
        signal_tree(self.subject.process, signal.SIGSTOP)  # so that no child is born unseen
        pids = signal_tree(self.subject.process, signal.SIGKILL)
        self.subject.process.wait()
        wait_for(lambda: all(map(has_ended, pids)))
        time.sleep(pause)
        self.subject.start()

    def freeze(self, pause):
        signal_tree(self.subject.process, signal.SIGSTOP)
        time.sleep(2 * pause)
        signal_tree(self.subject.process, signal.SIGCONT)

    def restart(self, pause):
        self.subject.stop()
        time.sleep(pause)
        self.subject.start()


class Watched:
    """An exporter, and what its scrapes and its history have shown."""

    def __init__(self, binary, folder, flags):
        folder.mkdir()
        self.binary, self.folder, self.flags = binary, folder, flags
        self.runs, self.scrapes, self.slowest = 0, 0, 0
        self.falls, self.losses, self.saved = [], 0, []
        self.alive = threading.RLock()
        self.start()

    def start(self):
        self.runs += 1
        self.counters = {}
        command = [self.binary, f"--storage.path={self.folder}", *self.flags]
        self.exporter = Exporter(command, self.folder / f"{self.runs}.log")
        self.process = self.exporter.process

    def stop(self):
        self.exporter.stop()

    def scrape(self):
        with self.alive:
            start = time.monotonic()
            metrics = self.exporter.scrape()
            self.slowest = max(self.slowest, time.monotonic() - start)
            self.scrapes += 1
            counters = set(re.findall(r"^# TYPE (\w+) counter$", metrics.text, re.MULTILINE))
            for name, labels, value in metrics.samples:
                series = f"{name}{labels}"
                if name in counters and value < self.counters.get(series, 0):
                    self.falls.append(f"{series} fell from {self.counters[series]} to {value}")
                self.counters[series] = value
            return metrics

    def check_history(self):
        """Whatever was once saved must still be there."""
        export = subprocess.check_output([self.binary, "history", "export", f"--storage.path={self.folder}"])
        history = json.loads(export)
        (epoch,) = history["epochs"]
        # By name, as a probe gets its column only with its first timing.
        rows = [
            {name: value for name, value in zip(history["columns"], row, strict=True) if value is not None}
            for row in epoch["intervals"]
        ]
        self.losses += rows[: len(self.saved)] != self.saved
        self.saved = rows

    def recorded_seconds(self):
        return sum(interval["seconds"] for interval in self.saved)

    def usage(self):
        """KiB of its own memory, threads and open files, with those of its helpers."""
        folders = [Path(f"/proc/{pid}") for pid in (self.process.pid, *children_of(self.process.pid))]
        memory = sum(int(re.search(r"Pss_Anon:\s+(\d+)", (one / "smaps_rollup").read_text())[1]) for one in folders)
        return memory, sum(len(os.listdir(one / "task")) for one in folders), sum(map(open_files, folders), Counter())
