"""The profiler and the overhead on the real kernel. The other tests run beside these, so the host is never quiet."""
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fleet import FLAWS
from support import ENVIRONMENT, child_named, children_of, program, wait_for

CAP_SYS_ADMIN, CAP_PERFMON = 1 << 21, 1 << 38
SAMPLES = "mitigation_profiler_samples_total"
UP = "mitigation_profiler_up"


@pytest.fixture
def load(syscall_mix):
    """Keeps half of the CPUs busy with system calls."""
    processes = [subprocess.Popen([syscall_mix, "share", "1", "120"]) for _ in range(max(os.cpu_count() // 2, 1))]
    yield
    for process in processes:
        process.kill()
        process.wait()


def status_of(pid, field):
    return re.search(rf"^{field}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)[1]


def profiling(metrics):
    return metrics.get("mitigation_overhead_info", method="profiler")


def is_running(pid):
    try:
        return status_of(pid, "State") != "Z"
    except OSError:
        return False


def assert_only_the_profiler_is_privileged(exporter):
    pid = exporter.process.pid
    profiler = child_named(pid, "mitigation_prof")
    capability = int(status_of(profiler, "CapPrm"), 16)
    assert capability in (0, CAP_PERFMON, CAP_SYS_ADMIN)
    assert status_of(profiler, "Seccomp") == "2"
    files = [os.readlink(link) for link in Path(f"/proc/{profiler}/fd").iterdir() if link.name != "2"]
    kinds = sorted(name.partition(":")[0] for name in files if "perf_event" not in name)
    # One socket leads to the exporter. Where there are thunks, a pair of them carries the calibration's datagrams.
    assert kinds in (["/proc/kallsyms", "socket"], ["/proc/kallsyms", *3 * ["socket"]])
    fork_servers = [child for child in children_of(pid) if status_of(child, "Name") == "mitigation_fork"]
    assert sorted(int(status_of(server, "CapPrm"), 16) for server in fork_servers) == [0, capability]
    for task in [child_named(pid, "mitigation_peer"), *(task.name for task in Path(f"/proc/{pid}/task").iterdir())]:
        assert [int(status_of(task, field), 16) for field in ("CapPrm", "CapAmb", "NoNewPrivs")] == [0, 0, 1]


@pytest.mark.usefixtures("privilege")
def test_only_the_profiler_has_a_capability_and_it_is_confined(serve):
    exporter = serve()
    exporter.until(lambda metrics: metrics.get("mitigation_profiler_coverage_ratio"))
    assert_only_the_profiler_is_privileged(exporter)
    for pid in (exporter.process.pid, child_named(exporter.process.pid, "mitigation_prof")):
        assert Path(f"/proc/{pid}/coredump_filter").read_text() == "00000010\n"


@pytest.mark.usefixtures("privilege")
def test_the_profiler_keeps_no_inherited_file_on_a_kernel_without_close_range(serve, tmp_path):
    trace = tmp_path / "trace"
    before_5_9 = ["-D", "-f", "-o", trace, "--trace=close_range", "--inject=close_range:error=ENOSYS"]
    with open(tmp_path / "inherited", "w") as inherited:
        exporter = serve(under=[program("strace"), *before_5_9], pass_fds=[inherited.fileno()])
    exporter.until(lambda metrics: metrics.get("mitigation_profiler_coverage_ratio"), 60)
    assert "INJECTED" in trace.read_text()
    assert_only_the_profiler_is_privileged(exporter)


@pytest.mark.threaded
@pytest.mark.usefixtures("privilege", "load")
def test_serving_keeps_to_its_rate_of_samples_and_publishes_a_consistent_overhead(serve, busy_host):
    start = time.monotonic()
    exporter = serve("--probe.budget=0.005", *busy_host.flags)
    metrics = exporter.until(lambda metrics: profiling(metrics) and metrics.get(SAMPLES) > 400)
    usual_rate = min(19.3 * os.cpu_count(), 97.3)
    assert metrics.get(SAMPLES) <= 7 * usual_rate * (time.monotonic() - start)
    # Only a dense start ever gets this far ahead of the usual rate.
    exporter.until(lambda metrics: metrics.get(SAMPLES) > 1.25 * usual_rate * (time.monotonic() - start))

    low, ratio, high = (metrics.get(f"mitigation_overhead_{end}ratio") for end in ("low_", "", "high_"))
    assert 0 <= low < ratio < high <= 1
    assert metrics.by("mitigation_overhead_cpu_seconds_total", "mechanism")["pti"] > 0
    assert sum(metrics.by("mitigation_service_busy_ratio", "service").values()) == pytest.approx(1)
    assert metrics.get("mitigation_advice_info", advice="pti_without_pcid") == 1


@pytest.mark.slow
@pytest.mark.threaded
@pytest.mark.usefixtures("privilege", "load")
@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=lambda blow: blow.name)
def test_the_estimate_outlives_the_helpers_and_they_come_back(serve, busy_host, blow):
    procfs = next(flag.partition("=")[2] for flag in busy_host.flags if flag.startswith("--path.procfs"))
    Path(procfs, "kallsyms").symlink_to("/proc/kallsyms")
    exporter = serve("--probe.budget=0.005", *busy_host.flags)
    before = exporter.until(profiling)
    helpers = [child_named(exporter.process.pid, name) for name in ("mitigation_prof", "mitigation_peer")]
    for pid in helpers:
        os.kill(pid, blow)
    metrics = exporter.until(lambda metrics: metrics.get(UP) == 0, timeout=20)
    assert metrics.get("mitigation_overhead_info", method="system_time") == 1
    wait_for(lambda: "the profiler failed" in exporter.log())

    after = exporter.until(lambda metrics: metrics.get(UP) == 1 and metrics.get(SAMPLES) > before.get(SAMPLES), 60)
    assert after.get("mitigation_profiler_cpu_seconds_total") > before.get("mitigation_profiler_cpu_seconds_total")
    exporter.until(lambda metrics: metrics.get("mitigation_probe_up", probe="context_switch") == 1)
    assert not any(Path(f"/proc/{pid}").exists() for pid in helpers)  # not even as zombies
    # The new profiler can no longer open the list of symbols, and must have inherited it.
    exporter.until(lambda metrics: metrics.by("mitigation_kernel_function_ratio", "function"))
    assert_only_the_profiler_is_privileged(exporter)


@pytest.mark.slow
@pytest.mark.usefixtures("privilege")
def test_a_profiler_that_is_starved_while_it_starts_is_waited_for_and_is_not_up(serve):
    # Until strace is ended, the calibration gets 2 ms in each second, as it would beside 500 busy processes.
    starving = [program("strace"), "-D", "-f", "-o", "/dev/null", "--trace=ioctl", "--inject=ioctl:delay_exit=1000000"]
    exporter = serve("--no-probes", "--profiler", under=starving)
    profiler = child_named(exporter.process.pid, "mitigation_prof")
    tracer = int(status_of(profiler, "TracerPid"))
    try:
        assert exporter.fresh().get(UP) is None
        assert exporter.until(lambda metrics: metrics.get(UP) is not None, 60).get(UP) == 0
    finally:
        os.kill(tracer, signal.SIGKILL)
    exporter.until(lambda metrics: metrics.get(UP) == 1)
    assert child_named(exporter.process.pid, "mitigation_prof") == profiler


@pytest.mark.usefixtures("privilege")
def test_without_its_fork_server_a_dead_profiler_says_what_to_do(serve):
    exporter = serve("--no-probes", "--profiler")
    exporter.until(lambda metrics: metrics.get(UP) == 1)
    for pid in children_of(exporter.process.pid):
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: "restart the exporter" in exporter.open("/").read().decode())
    assert exporter.scrape().get(UP) == 0 and children_of(exporter.process.pid) == {}


@pytest.mark.threaded
@pytest.mark.usefixtures("privilege")
def test_stopped_helpers_hold_up_neither_a_scrape_nor_the_other_probes_nor_the_exit(serve):
    exporter = serve("--probe.budget=0.02")
    exporter.until(lambda metrics: metrics.get("mitigation_profiler_coverage_ratio"))
    helpers = children_of(exporter.process.pid)
    for pid in helpers:
        os.kill(pid, signal.SIGSTOP)
    metrics = exporter.until(lambda metrics: metrics.get("mitigation_probe_up", probe="context_switch") == 0)
    rounds = metrics.get("mitigation_probe_rounds_total", probe="syscall")
    exporter.until(lambda metrics: metrics.get("mitigation_probe_rounds_total", probe="syscall") > rounds + 20)
    assert exporter.stop() < 5
    assert not any(map(is_running, helpers))


def test_no_helper_outlives_a_killed_exporter(binary):
    command = [binary, "check", "--duration=1m", "--no-collector.postgres"]
    with subprocess.Popen(command, env=ENVIRONMENT) as process:
        wait_for(lambda: child_named(process.pid, "mitigation_peer"))
        helpers = children_of(process.pid)
        process.kill()
    wait_for(lambda: not any(map(is_running, helpers)))


def test_without_privilege_there_is_an_estimate_and_a_way_to_narrow_it(binary, busy_host):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 0:
        pytest.skip("this kernel lets anyone profile")
    powerless = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    command = [*powerless, binary, "check", "--format=json", "--duration=1s", "--no-collector.postgres"]
    answer = json.loads(subprocess.check_output([*command, *busy_host.flags], env=ENVIRONMENT))
    overhead = answer["overhead"]
    assert (answer["profiler"]["up"], overhead["method"], overhead["by_service"]) == (None, "system_time", None)
    assert overhead["low"] < overhead["ratio"] < overhead["high"]
    assert "CAP_PERFMON" in overhead["would_narrow"][0]


def test_no_probes_means_no_helper_and_no_figure(serve, busy_host):
    exporter = serve("--no-probes", *busy_host.flags)
    assert not re.search("mitigation_(overhead|profiler|probe)_", exporter.fresh().text)
    assert children_of(exporter.process.pid) == {}


def test_an_idle_host_has_no_ratio(run, host):
    answer = json.loads(run("check", "--format=json", "--duration=1s", *host.flags).stdout)
    assert (answer["overhead"], answer["why_no_overhead"]) == (None, "the host is idle")


@pytest.fixture
def with_safe_ret(host):
    """Flags that give the real kernel the lines of one with Safe RET."""
    if platform.machine() != "x86_64":
        pytest.skip("thunks are for x86")
    shutil.rmtree(host.folder / FLAWS)
    (host.folder / FLAWS).mkdir()
    host.write(f"{FLAWS}/spec_rstack_overflow", b"Mitigation: Safe RET\n")
    return ["check", "--no-collector.postgres", f"--path.sysfs={host.folder}/sys"]


@pytest.fixture
def kernel_load():
    with subprocess.Popen(["dd", "if=/dev/zero", "of=/dev/null", "bs=1"]) as process:
        yield
        process.kill()


@pytest.mark.usefixtures("privilege", "kernel_load")
def test_thunks_are_priced_on_this_host_where_the_symbols_can_be_read(binary, with_safe_ret):
    def check(*under):
        return json.loads(subprocess.check_output([*under, binary, *with_safe_ret, "--format=json"], env=ENVIRONMENT))

    found = check()
    overhead = found["overhead"]
    assert found["profiler"]["has_symbols"]
    assert "this_host" in [term["evidence"] for term in overhead["terms"] if term["part"] == "kernel_code"]
    assert sum(overhead["by_evidence"].values()) == pytest.approx(overhead["ratio"])
    assert sum(term["amount"] * term["price"] for term in overhead["terms"]) == pytest.approx(overhead["ratio"])

    unprivileged = ["setpriv", "--bounding-set=-syslog"]
    if int(subprocess.check_output([*unprivileged, "tail", "-1", "/proc/kallsyms"]).split()[0], 16) == 0:
        overhead = check(*unprivileged)["overhead"]
        assert overhead["kernel_code_slow_down"]["ratio"] == pytest.approx(0.48)
        assert any("CAP_SYSLOG" in way for way in overhead["would_narrow"])


@pytest.mark.usefixtures("privilege", "kernel_load")
def test_root_prices_thunks_with_a_program_that_only_its_owner_may_read(binary, with_safe_ret, tmp_path):
    private = shutil.copy(binary, tmp_path / "private")
    os.chown(private, 65534, 65534)
    os.chmod(private, 0o700)
    found = json.loads(subprocess.check_output([private, *with_safe_ret, "--format=json"], env=ENVIRONMENT))
    assert "this_host" in [term["evidence"] for term in found["overhead"]["terms"] if term["part"] == "kernel_code"]
    forecast = [private, "forecast", *with_safe_ret[1:], "--duration=1s"]
    done = subprocess.run(forecast, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0 and "timings of the thunks" not in done.stderr


@pytest.mark.usefixtures("privilege")
def test_a_replica_that_cannot_be_mapped_is_named_as_the_cause(binary, with_safe_ret):
    command = ["/lib64/ld-linux-x86-64.so.2", binary, *with_safe_ret, "--duration=1s"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    assert "keep published prices: /proc/self/exe is not this program" in done.stderr


@pytest.mark.usefixtures("privilege", "kernel_load")
def test_the_sum_is_printed_when_asked_for(run, with_safe_ret):
    text = run(*with_safe_ret, "--explain").stdout
    assert re.search(r"% = +[\d.]+ s of kernel code x [\d.]+%\n +return_thunk \(Safe RET\), against SRSO", text)


@pytest.mark.usefixtures("privilege")
def test_the_registers_show_indirect_calls_in_the_replica_and_in_the_kernel(answer, run):
    found = answer("check", "--duration=1s")
    if "retpoline" not in found["mechanisms"] or not found["profiler"]["has_symbols"]:
        pytest.skip("needs a kernel with retpolines, and its symbols")
    profiler = json.loads(run("diagnose", "--duration=1s").stdout)["profiler"]
    replica = profiler["thunk_trials"]["retpoline"]
    assert profiler["sees_indirect_calls"] and 0.02 < replica["in_thunk"] / replica["samples"] < 0.7
    if "return_thunk" in found["mechanisms"]:
        assert profiler["datagrams"]["in_thunks"]["retpoline"] > 0


@pytest.mark.usefixtures("privilege")
def test_a_service_that_runs_with_ssbd_is_named(answer):
    if "thread" not in status_of("self", "Speculation_Store_Bypass"):
        pytest.skip("this kernel has no switch for SSBD")
    script = "import ctypes; libc = ctypes.CDLL(None); libc.prctl(53, 0, 8, 0, 0); libc.prctl(15, b'guarded', 0, 0, 0)"
    with subprocess.Popen([sys.executable, "-c", script + "\nwhile True: pass"]) as process:
        try:
            wait_for(lambda: status_of(process.pid, "Name") == "guarded")
            assert ["ssbd"] in answer("check")["restricted_services"].values()
        finally:
            process.kill()


@pytest.mark.usefixtures("kernel_load")
def test_the_history_keeps_the_overhead(serve, answer, with_safe_ret):
    exporter = serve(*with_safe_ret[2:], "--compare.before=1m", "--probe.budget=0.01")
    metrics = exporter.until(lambda metrics: metrics.get("mitigation_overhead_low_cpu_seconds_total"))
    assert metrics.get("mitigation_overhead_high_cpu_seconds_total") > metrics.get(
        "mitigation_overhead_low_cpu_seconds_total"
    )
    kept = wait_for(lambda: answer("epochs")["epochs"][-1]["overhead"])
    assert 0 < kept["low"] < kept["ratio"] < kept["high"] <= 1
