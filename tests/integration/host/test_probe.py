"""The probes on the real kernel. These check where and how much they run, never how fast."""
import ctypes
import json
import os
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import cannot_run, child_named

ROUNDS = "mitigation_probe_rounds_total"
CPU_SECONDS = "mitigation_probe_cpu_seconds_total"
ALLOWED = sorted(os.sched_getaffinity(0))


def probe_thread(exporter):
    tasks = Path(f"/proc/{exporter.process.pid}/task").iterdir()
    [thread] = [int(task.name) for task in tasks if (task / "comm").read_text() == "probes\n"]
    assert os.sched_getscheduler(thread) == os.SCHED_BATCH
    return thread


def cpus_visited(exporter):
    rounds = exporter.fresh().get(ROUNDS, probe="syscall") or 0
    exporter.until(lambda metrics: (metrics.get(ROUNDS, probe="syscall") or 0) > rounds)
    visited = set()
    for _ in range(300):
        visited |= os.sched_getaffinity(probe_thread(exporter))
        time.sleep(0.005)
    return visited


@pytest.mark.threaded
def test_the_budget_holds_however_often_anyone_scrapes(serve):
    budget = 0.01
    exporter = serve(f"--probe.budget={budget}")
    exporter.until(lambda metrics: (metrics.get(ROUNDS, probe="syscall") or 0) > 0)
    tasks = (probe_thread(exporter), child_named(exporter.process.pid, "mitigation_peer"))

    def by_the_kernels_account():
        return sum(int(Path(f"/proc/{task}/schedstat").read_text().split()[0]) for task in tasks) / 1e9

    def scrape(_):
        exporter.scrape()
        time.sleep(0.02)

    with ThreadPoolExecutor(4) as pool:
        assert exporter.keeps_to_budget(budget, by_the_kernels_account, lambda: list(pool.map(scrape, range(4))))
    exporter.until(lambda metrics: metrics.get(CPU_SECONDS) == pytest.approx(by_the_kernels_account(), rel=0.5))


@pytest.mark.skipif(len(ALLOWED) < 2, reason="needs two CPUs")
def test_it_visits_the_allowed_cpus_and_follows_a_change(serve, host):
    exporter = serve("--probe.budget=0.02", *host.flags, preexec_fn=lambda: os.sched_setaffinity(0, ALLOWED[:2]))
    assert cpus_visited(exporter) == set(ALLOWED[:2])
    os.sched_setaffinity(exporter.process.pid, ALLOWED[1:2])
    assert cpus_visited(exporter) == set(ALLOWED[1:2])


@pytest.mark.skipif(len(ALLOWED) < 2, reason="needs two CPUs")
@pytest.mark.parametrize("file", ["isolated", "nohz_full"])
def test_it_keeps_off_reserved_cpus(serve, host, file):
    host.write(f"sys/devices/system/cpu/{file}", f"{ALLOWED[1]}-{ALLOWED[-1]}\n".encode())
    assert cpus_visited(serve("--probe.budget=0.02", *host.flags)) == {ALLOWED[0]}


def test_with_only_reserved_cpus_it_says_why_and_gives_no_figure(run, host):
    host.write("sys/devices/system/cpu/isolated", b"0-8191\n")
    probe = json.loads(run("check", "--format=json", "--duration=500ms", *host.flags).stdout)["probes"]["syscall"]
    assert (probe["up"], probe["seconds"], probe["overhead"]) == (None, None, None)
    assert "isolated" in probe["cause"]


def test_each_probe_has_a_timing_or_says_why_not(run):
    probes = json.loads(run("check", "--format=json", "--duration=500ms").stdout)["probes"]
    anywhere = {"syscall", "context_switch", "page_fault", "tcp_round_trip"}
    replicas = {"return_thunk", "safe_ret", "bhi_loop", "barrier"}
    assert set(probes) == anywhere | {"tlb_refill", "verw", "ssbd", "indirect_branch"} | replicas
    assert all(probes[name]["seconds"] > 0 for name in anywhere)
    for probe in probes.values():
        assert (
            0 <= probe["quiet_seconds"] <= probe["seconds"] if probe["up"] else probe["up"] is None and probe["cause"]
        )


@pytest.mark.threaded
def test_fsync_leaves_nothing_behind(serve, run, tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    flags = ["--no-probes", f"--probe.fsync.path={folder}"]
    exporter = serve(*flags)
    probe = json.loads(run("check", "--format=json", "--duration=5s", *flags).stdout)["probes"]["fsync"]
    if probe["up"] is None:
        cannot_run(probe["cause"])
    assert probe["rounds"] > 0
    assert exporter.until(lambda metrics: metrics.get(ROUNDS, probe="fsync")).get(ROUNDS, probe="fsync") == 1
    assert list(folder.iterdir()) == []


def test_fsync_will_not_time_memory(run):
    answer = run("check", "--format=json", "--no-probes", "--probe.fsync.path=/dev/shm").stdout
    assert "not on a disk" in json.loads(answer)["probes"]["fsync"]["cause"]


def test_fsync_in_a_missing_folder_fails_alone(run, tmp_path):
    probes = json.loads(run("check", "--format=json", f"--probe.fsync.path={tmp_path}/missing").stdout)["probes"]
    assert (probes["fsync"]["up"], probes["syscall"]["up"]) == (False, True)
    assert "missing: No such file" in probes["fsync"]["cause"]


def install_filter_that_allows_everything():
    no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    return_allow = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0x7FFF0000))
    bpf_program = struct.pack("HP", 1, ctypes.addressof(return_allow))
    prctl = ctypes.CDLL(None).prctl
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0 and prctl(set_seccomp, filter_mode, bpf_program) == 0


def test_it_says_when_it_runs_under_seccomp(run):
    def seccomp(**options):
        return json.loads(run("check", "--format=json", "--duration=500ms", **options).stdout)["probes"]["syscall"][
            "seccomp"
        ]

    assert seccomp(preexec_fn=install_filter_that_allows_everything) is True
    assert seccomp() is ("Seccomp:\t0" not in Path("/proc/self/status").read_text())
