"""What the benchmarks set up: a full history, exporters to compare, and a host of any size."""
import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from simulation import DAY, PATCHED_AT, simulate, to_export
from support import ENVIRONMENT, ROOT, children_of, cpu_seconds_of, free_port, program, wait_for


def add_profiles(history, profile=None):
    """As the store leaves them: every ten minutes for 12 hours, hourly for three days, and then every six hours."""
    recorded = json.loads((ROOT / "tests/formats/history-2-profiled.json").read_text())["epochs"][-1]["profiles"][0]
    end = sum(history["epochs"][-1]["intervals"][-1][:2])
    for epoch in history["epochs"]:
        epoch["profiles"], seconds = [], 0
        for number, (start, length, *_) in enumerate(epoch["intervals"], 1):
            seconds += length
            if seconds >= (600 if end - start < DAY / 2 else 3600 if end - start < 3 * DAY else DAY / 4):
                epoch["profiles"].append({**(profile or recorded), "interval": number, "seconds": seconds})
                seconds = 0


def import_full_history(binary, folder, patched_at=PATCHED_AT, facts=None, profile=None):
    """400 days of every series, as the store leaves them: the newest week in minutes, and the rest in half hours."""
    older = simulate(days_before=386, days_after=7, patched_at=patched_at)
    newest = ({**row, "step": 60} for row in simulate(step=60, days_before=-7, days_after=14, patched_at=patched_at))
    columns = json.loads((ROOT / "tests/formats/history-1.json").read_text())["columns"]
    history = json.loads(to_export(chain(older, newest), 1800, columns))
    history["epochs"][-1]["facts"].update(facts or {})
    add_profiles(history, profile)
    command = [binary, "history", "import", "-", f"--storage.path={folder}"]
    subprocess.run(command, input=json.dumps(history).encode(), check=True, capture_output=True)


def run_measured(*command):
    """Its time, its peak memory in bytes, and what it prints. GNU time keeps our own memory out of the peak."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "--format=%M", *command], check=True, capture_output=True, text=True)
    return time.perf_counter() - start, 1024 * int(done.stderr.split()[-1]), done.stdout


class Scraped:
    """An exporter, scraped as Prometheus would: compressed, and over one connection if it keeps that open."""

    def __init__(self, *command, **environment):
        self.port = free_port()
        command = [*command, f"--web.listen-address=127.0.0.1:{self.port}", "--log.level=error"]
        self.process = subprocess.Popen(command, env={**ENVIRONMENT, **environment})
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        wait_for(lambda: self.connection.connect() or True)
        self.connection.close()
        self.pids = [self.process.pid, *children_of(self.process.pid)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        self.process.wait()

    def scrape(self, encoding="gzip"):
        self.connection.request("GET", "/metrics", headers={"Accept-Encoding": encoding})
        response = self.connection.getresponse()
        assert response.status == 200
        return response.read()

    def text(self):
        return self.scrape("identity").decode()

    def cpu_seconds(self):
        return sum(map(cpu_seconds_of, self.pids))

    def mebibytes(self, field="Pss", file="smaps_rollup"):
        texts = [Path(f"/proc/{pid}/{file}").read_text() for pid in self.pids]
        return sum(int(re.search(rf"^{field}:\s+(\d+)", text, re.MULTILINE)[1]) for text in texts) / 1024


def ours(binary, postgres, folder, *flags):
    """With every default on, and the end of the two weeks after a patch, when there is most to compare."""
    storage = Path(folder, "history")
    shutil.rmtree(storage, ignore_errors=True)
    import_full_history(binary, storage, int(time.time()) - 14 * DAY, {"kernel": os.uname().release})
    exporter = Scraped(binary, f"--storage.path={storage}", *flags, DATA_SOURCE_NAME=postgres.dsn)
    working = ['collector_up{collector="postgres"} 1', "mitigation_profiler_up 1", 'verdict="regression"} 1']
    wait_for(lambda: all(line in exporter.text() for line in working))
    return exporter


def node_exporter(*flags):
    # The systemd collector needs a running systemd. Leaving it out makes the peer cheaper.
    return Scraped(program("prometheus-node-exporter"), *(flags or ["--no-collector.systemd"]))


def cut_down_node_exporter():
    collectors = [f"--collector.{name}" for name in ("cpu", "diskstats", "stat", "vmstat")]
    return node_exporter("--collector.disable-defaults", *collectors)


def postgres_exporter(postgres):
    exporter = Scraped(program("prometheus-postgres-exporter"), DATA_SOURCE_NAME=postgres.dsn + " sslmode=disable")
    assert "\npg_up 1" in exporter.text()
    return exporter


def large_host(folder, cpus, disks):
    """The flags for a test host that has grown to this size."""
    shutil.copytree(ROOT / "tests/hosts/zen3-guest", folder)
    first_cpu = (folder / "proc/cpuinfo").read_text().split("\n\n")[0].partition("\n")[2].strip()
    ticks = "52000 30 13000 900000 700 0 400 90 0 0"
    counts = "9000 10 80000 4000 7000 20 60000 5000 0 3000 9000 0 0 0 0 50 60"
    files = {
        "proc/cpuinfo": [f"processor\t: {cpu}\n{first_cpu}\n" for cpu in range(cpus)],
        "proc/stat": [f"cpu {ticks}", *(f"cpu{cpu} {ticks}" for cpu in range(cpus)), "intr 9" + " 0" * 8 * cpus],
        "proc/diskstats": [f"259 {disk} nvme{disk}n1{part} {counts}" for disk in range(disks) for part in ("", "p1")],
        "sys/devices/system/cpu/online": [f"0-{cpus - 1}"],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    return [f"--path.procfs={folder}/proc", f"--path.sysfs={folder}/sys"]


def list_databases(postgres, count):
    """They exist only in the catalog, which is all that pg_stat_database needs. Real ones take 7 MB each."""
    postgres.sql(
        "DELETE FROM pg_database WHERE datname LIKE 'tenant%'",
        "INSERT INTO pg_database SELECT (jsonb_populate_record(one, jsonb_build_object("
        f"'oid', 100000 + n, 'datname', 'tenant' || n))).* FROM pg_database one, generate_series(1, {count}) n "
        "WHERE datname = 'shop'",
    )


@contextmanager
def many_services(folder, count):
    """Programs of as many names, which keep every CPU busy with many kinds of system call."""
    jobs = [
        ["dd", "if=/dev/zero", "of=/dev/null", "bs=1"],
        ["bash", "-c", "while :; do echo /usr/*/* >/dev/null; done"],
        ["bash", "-c", "while :; do read -r _ </proc/self/stat; done"],
        ["bash", "-c", f"while :; do echo >{folder}/$$; (:); done"],
    ]
    with ExitStack() as stack:
        for number in range(count):
            name, *arguments = jobs[number % len(jobs)]
            (folder / f"service{number}").symlink_to(program(name))
            # At the lowest priority they leave the exporter its turn, as a host with many CPUs would.
            process = stack.enter_context(
                subprocess.Popen(["chrt", "--idle", "0", folder / f"service{number}", *arguments])
            )
            stack.callback(process.kill)
        yield
