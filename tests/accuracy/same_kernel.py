"""Pairs of epochs on this machine's own kernel, which differ only in the release string. No probe may get a verdict."""
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from exporter import Exporter
from table import Table, percent

PAIRS = 10
SECONDS_APART = 3
SECONDS_EACH = 270  # The rarer probes take minutes to renew their figures.
WINDOWS = ["--compare.before=2m", "--compare.settle=10s", "--compare.after=4m"]


def mirror(real, copy, left_out):
    copy.mkdir()
    for entry in real.iterdir():
        if entry.name != left_out and not entry.name.isdigit():
            (copy / entry.name).symlink_to(entry)


def one_pair(binary, folder):
    """The real /proc but for one file."""
    folder.mkdir()
    for path, left_out in (("proc", "sys"), ("proc/sys", "kernel"), ("proc/sys/kernel", "osrelease")):
        mirror(Path("/", path), folder / path, left_out)
    flags = [f"--path.procfs={folder}/proc", f"--storage.path={folder}/state", "--no-collector.postgres", *WINDOWS]
    for release in ("6.1.0-1", "6.1.0-2"):
        (folder / "proc/sys/kernel/osrelease").write_text(release + "\n")
        exporter = Exporter([binary, *flags], folder / "log")
        time.sleep(SECONDS_EACH)
        exporter.stop()
    return json.loads(subprocess.check_output([binary, "report", "--format=json", *flags]))


def same_kernel(build, scratch):
    def after_a_while(pair):
        time.sleep(pair * SECONDS_APART)
        return one_pair(build / "mitigation_exporter", scratch / str(pair))

    with ThreadPoolExecutor(PAIRS) as pool:
        reports = list(pool.map(after_a_while, range(PAIRS)))
    table = Table(f"{PAIRS} pairs of epochs on one kernel", "Probe", "Largest change", "Said to have moved")
    workload = {"system", "cpu", "tps", "steal", "iops", "disk_latency"}
    for probe in sorted({name for report in reports for name in report["signals"]} - workload):
        found = [report["signals"][probe] for report in reports if probe in report["signals"]]
        changes = [abs(one["change"]) for one in found if one["change"] is not None]
        moved = sum(one["verdict"] in ("regression", "improvement") for one in found)
        table.add(
            moved == 0 and bool(changes), probe, percent(max(changes)) if changes else "-", f"{moved} of {len(changes)}"
        )
    return table, reports
