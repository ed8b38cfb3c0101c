"""The `measure` command, and the reference file that it and the others read."""
import json
import os
import pty
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support import ENVIRONMENT, cannot_run, made_faster, program

COMPUTE = [sys.executable, "-c", "import time\nwhile time.process_time() < 1: sum(range(100000))"]


@pytest.fixture
def measure(binary):
    def run_to_end(*arguments, under=(), **options):
        options = {"env": ENVIRONMENT, **options}
        command = [*under, binary, "measure", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=90, **options)

    return run_to_end


def test_the_command_keeps_its_input_output_and_exit_status(measure):
    done = measure("--", "sh", "-c", 'cat; echo "$1"; ls /proc/$$/fd; exit 7', "sh", "--host $HOME", input="hello\n")
    assert (done.returncode, done.stdout.split("\n")) == (7, ["hello", "--host $HOME", "0", "1", "2", ""])
    assert "Overhead" in done.stderr


@pytest.mark.parametrize(
    "command, status, words",
    [
        (["no-such-program"], 127, "cannot run no-such-program: No such file"),
        (["/etc/passwd"], 126, "Permission denied"),
        (["sh", "-c", "kill -KILL $$"], 137, "Overhead"),
    ],
)
def test_a_command_that_fails_has_a_shells_exit_status(measure, command, status, words):
    done = measure("--no-profiler", "--", *command)
    assert done.returncode == status and words in done.stderr


@pytest.mark.parametrize(
    "script",
    [
        "({compute} 3>&1 &) | cat",
        "mkfifo done; (({compute}; echo >done; sleep 5) >/dev/null 2>&1 &); cat done",
        "{python} -c 'import os, signal, sys; signal.signal(signal.SIGCHLD, signal.SIG_IGN); "
        "os.fork() or os.execv(sys.argv[1], sys.argv[1:])' {compute} | cat",
    ],
    ids=["orphan", "still running", "orphan of a parent that ignores its children"],
)
def test_descendants_that_nobody_waits_for_are_counted(measure, tmp_path, script):
    command = script.format(compute=shlex.join(COMPUTE), python=sys.executable)
    done = measure("--format=json", "--no-probes", "--", "sh", "-c", command, cwd=tmp_path)
    assert 0.95 < json.loads(done.stderr)["cpu_seconds"] < 1.5


@pytest.mark.usefixtures("privilege")
def test_a_proc_of_an_outer_pid_namespace_adds_no_other_processes(measure):
    done = measure("--format=json", "--no-probes", "--", "true", under=[program("unshare"), "--pid", "--fork"])
    assert json.loads(done.stderr)["cpu_seconds"] < 0.1


@pytest.mark.usefixtures("privilege")
def test_a_child_of_which_the_kernel_keeps_no_account_is_counted_by_its_samples(measure):
    script = f"import signal, subprocess as s; signal.signal(signal.SIGCHLD, signal.SIG_IGN); s.run({COMPUTE})"
    assert json.loads(measure("--format=json", "--", sys.executable, "-c", script).stderr)["cpu_seconds"] > 0.7


def test_a_report_that_cannot_be_written_stops_it_before_the_command_runs(measure, tmp_path):
    done = measure(f"--output={tmp_path}/missing/report", "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (1, "") and "missing/report: No such file" in done.stderr


@pytest.mark.threaded
def test_a_signal_reaches_the_command_and_there_is_still_a_report(binary):
    command = [binary, "measure", "--format=json", "--", "sh", "-c", "echo started; exec sleep 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=ENVIRONMENT) as process:
        process.stdout.readline()
        process.terminate()
        report = json.loads(process.communicate(timeout=30)[1])
    assert process.returncode == report["exit_status"] == 128 + signal.SIGTERM
    assert (report["overhead"], report["why_no_overhead"]) == (None, "the command used too little CPU time")


def test_a_hangup_of_the_terminal_ends_the_command(binary, tmp_path):
    screen, terminal = pty.openpty()
    command = [binary, "measure", f"--output={tmp_path}/report", "--", "sh", "-c", "echo started; exec sleep 60"]
    session = ["setsid", "--ctty", "env", "--default-signal=HUP"]  # under nohup, the tests inherit an ignored one
    with subprocess.Popen([*session, *command], stdin=terminal, stdout=terminal, env=ENVIRONMENT) as process:
        os.close(terminal)
        os.read(screen, 100)
        os.close(screen)
    assert process.returncode == 128 + signal.SIGHUP


def test_under_sudo_the_command_runs_as_the_invoking_user(measure):
    if os.geteuid() != 0:
        cannot_run("needs root")
    script = "id -u; id -G; echo $USER; grep CapPrm /proc/self/status"
    sudo = {**ENVIRONMENT, "SUDO_UID": "65534", "SUDO_GID": "65534"}
    done = measure("--format=json", "--", "sh", "-c", script, env=sudo)
    assert done.stdout.split() == ["65534", "65534", "nobody", "CapPrm:", "0" * 16]
    assert json.loads(done.stderr)["profiler"]["up"] is True


def test_without_sudo_the_command_keeps_the_privileges_it_was_given(measure):
    command = ["grep", "-E", "^(Cap|NoNewPrivs|SigBlk|SigIgn|Seccomp|Cpus_allowed)", "/proc/self/status"]
    assert measure("--", *command).stdout == subprocess.check_output(command, text=True)


@pytest.mark.usefixtures("privilege")
def test_a_commands_figure_has_its_children_and_not_its_neighbours(measure, syscall_mix, host):
    def overhead(*command):
        return json.loads(measure("--format=json", *host.flags, "--", *command).stderr)["overhead"]

    with subprocess.Popen([syscall_mix, "share", "1", "120"]) as neighbour:
        computing = overhead(*COMPUTE)
        neighbour.kill()
    calling = overhead("sh", "-c", f"({syscall_mix} share 1 3; true); true")
    assert computing["method"] == calling["method"] == "profiler"
    assert computing["kernel_ratio"] < 0.2 and calling["kernel_ratio"] > 0.7
    assert computing["high"] < calling["ratio"]


@pytest.mark.usefixtures("privilege")
def test_the_host_is_split_by_service(measure, syscall_mix, busy_host, tmp_path):
    # In the test host's procfs, the caller is in a unit and the process that computes is in a container. Each has its
    # name before it can be sampled, and waits until the command opens its pipe.
    services = {"caller.service": "0 2000000", f"docker-{64 * 'c'}.scope": "1000000000 1"}
    with ExitStack() as running:
        for name, work in services.items():
            os.mkfifo(tmp_path / f"{name}.pipe")
            command = ["sh", "-c", f"exec {syscall_mix} work {work} >{name}.pipe"]
            process = running.enter_context(subprocess.Popen(command, cwd=tmp_path))
            running.callback(process.kill)
            (busy_host.folder / f"proc/{process.pid}").mkdir()
            busy_host.write(f"proc/{process.pid}/cgroup", f"0::/system.slice/{name}\n".encode())
        command = ["paste", *tmp_path.glob("*.pipe")]
        report = json.loads(measure("--host", "--format=json", *busy_host.flags, "--", *command).stderr)
    ratios = {service["service"]: service["ratio"] for service in report["overhead"]["by_service"]}
    assert ratios["container " + 12 * "c"] < ratios["caller.service"] / 5


def test_the_hosts_cpu_time_is_null_where_it_was_not_read(measure):
    report = json.loads(measure("--host", "--format=json", "--no-probes", "--no-collector.cpu", "--", "true").stderr)
    assert report["cpu_seconds"] is None and report["wall_seconds"] > 0


def test_a_reference_from_an_unmitigated_host_calibrates_a_mitigated_one(run, measure, host, tmp_path):
    refused = run("check", "--format=reference", *host.flags)
    assert (refused.returncode, refused.stdout) == (1, "") and "uses pti, verw, retpoline" in refused.stderr

    flaws = host.folder / "sys/devices/system/cpu/vulnerabilities"
    for flaw in flaws.iterdir():
        flaw.write_text("Vulnerable\n")
    reference = tmp_path / "reference.json"
    written = json.loads(run("check", "--format=reference", "--duration=500ms", *host.flags).stdout)
    reference.write_text(json.dumps(made_faster(written)))

    def overhead():
        done = measure("--format=json", f"--reference.file={reference}", *host.flags, "--", *COMPUTE)
        return json.loads(done.stderr)["overhead"]

    assert overhead()["ratio"] == 0
    (flaws / "meltdown").write_text("Mitigation: PTI\n")
    assert overhead()["basis"] == "calibrated"
