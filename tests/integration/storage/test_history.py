"""Epochs as the exporter finds them, and the history through restarts, export and import."""
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing
from itertools import pairwise

import pytest
from simulation import simulate, to_export
from support import ENVIRONMENT, ROOT, SHORT_STEPS, format_of, made_faster, wait_for

FLAWS = "sys/devices/system/cpu/vulnerabilities"
FORMATS = ROOT / "tests/formats"
DOUBLED = (FORMATS / "history-2-doubled.json").read_text()


def test_only_a_patch_starts_an_epoch(serve, host, answer):
    def restart():
        exporter = serve("--no-probes", *host.flags)
        metrics = exporter.scrape()
        exporter.stop()
        return metrics, exporter.log()

    host.write("proc/sys/kernel/version", b"#1 SMP\n")
    first, _ = restart()
    assert first.get("mitigation_history_up") == 1 and "mitigation_patch_" not in first.text
    assert answer("report")["patched_at"] is None

    meltdown = (host.folder / FLAWS / "meltdown").read_bytes()
    host.write(f"{FLAWS}/meltdown", b"")
    started = "mitigation_epoch_start_timestamp_seconds"
    assert restart()[0].get(started) == first.get(started)

    host.write(f"{FLAWS}/meltdown", meltdown)
    host.write("proc/sys/kernel/version", b"#2 SMP\n")
    patched, log = restart()
    assert patched.by("mitigation_patch_detail_info", "change") == {"kernel build #1 SMP to #2 SMP": 1}
    assert patched.get("mitigation_patch_verdict", signal="overall", verdict="inconclusive") == 1
    assert "kernel build #1 SMP to #2 SMP" in log

    (host.folder / "sys/kernel/livepatch/kpatch_1").mkdir(parents=True)
    for state in (b"1\n", b"0\n"):
        host.write("sys/kernel/livepatch/kpatch_1/enabled", state)
        restart()
    changes = [epoch["changes"] for epoch in answer("epochs")["epochs"]]
    assert changes == [
        [],
        ["kernel build #1 SMP to #2 SMP"],
        ["live patches none to kpatch_1"],
        ["live patches kpatch_1 to none"],
    ]


def test_a_protection_that_is_found_lost_when_kvm_is_loaded_starts_an_epoch_then(serve, host, answer):
    host.write(f"{FLAWS}/l1tf", b"Mitigation: PTE Inversion; VMX: conditional cache flushes, SMT vulnerable\n")
    serve("--no-probes", *host.flags).stop()
    host.write(f"{FLAWS}/l1tf", b"Mitigation: PTE Inversion\n")
    serve("--no-probes", SHORT_STEPS, *host.flags)
    wait_for(lambda: answer("epochs")["epochs"][0]["recorded_seconds"] > 3)
    host.write(f"{FLAWS}/l1tf", b"Mitigation: PTE Inversion; VMX: vulnerable\n")
    old, new = wait_for(lambda: len(epochs := answer("epochs")["epochs"]) > 1 and epochs, 20)
    assert new["changes"] == ['guest protection l1tf "conditional cache flushes" to "vulnerable"']
    assert old["recorded_seconds"] > 3


@pytest.mark.threaded
def test_the_servers_work_is_recorded_without_a_scrape(serve, postgres, answer):
    postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
    postgres.client("pgbench", "-n", "-S", "-R", "100", "-T", "60", postgres.admin("shop"))
    serve(SHORT_STEPS, dsn=postgres.dsn)
    [epoch] = wait_for(lambda: (epochs := answer("epochs")["epochs"])[0]["recorded_seconds"] > 11 and epochs)
    assert epoch["signals"]["tps"]["median"] == pytest.approx(100, rel=0.35)
    assert 0 < epoch["signals"]["system"]["median"] < epoch["signals"]["cpu"]["median"] < 101


def test_every_probe_reaches_the_history_but_those_of_mechanisms_that_are_off(serve, answer, host):
    exporter = serve(SHORT_STEPS, "--probe.budget=0.05", "--no-profiler", *host.flags)
    running = set(exporter.fresh().by("mitigation_probe_up", "probe"))
    assert len(running) >= 5

    def recorded():
        return {name for name, one in answer("epochs")["epochs"][0]["probes"].items() if one}

    in_use = {"syscall", "context_switch", "page_fault", "tcp_round_trip", "indirect_branch", "verw"}
    wait_for(lambda: recorded() >= running & in_use)
    assert "bhi_loop" in running - recorded() and "ssbd" not in recorded()


def test_an_unmitigated_epoch_gives_later_ones_their_floor(serve, host, answer, run, tmp_path):
    mitigated = shutil.copytree(host.folder / FLAWS, tmp_path / "mitigated")
    for flaw in (host.folder / FLAWS).iterdir():
        flaw.write_text("Vulnerable\n")
    exporter = serve(SHORT_STEPS, "--probe.budget=0.02", "--no-profiler", *host.flags)
    wait_for(lambda: answer("epochs")["epochs"][0]["has_floor"])
    exporter.stop()

    history = json.loads(run("history", "export").stdout)
    made_faster(history["epochs"][0]["floor"])
    faster = f"--storage.path={tmp_path}/faster"
    assert run("history", "import", "-", faster, input=json.dumps(history)).returncode == 0
    shutil.copytree(mitigated, host.folder / FLAWS, dirs_exist_ok=True)
    exporter = serve(faster, "--probe.budget=0.02", "--no-profiler", *host.flags)
    exporter.until(lambda metrics: metrics.get("mitigation_probe_floor_info", probe="syscall", basis="measured"))
    assert (
        answer("check", "--duration=200ms", "--no-profiler", faster, *host.flags)["probes"]["syscall"]["floor_basis"]
        == "measured"
    )


def test_a_second_writer_is_refused(serve, run, state):
    serve("--no-probes")
    by_variable = {**ENVIRONMENT, "STATE_DIRECTORY": str(state)}
    for done in (
        run("serve", "--no-probes", "--web.listen-address=127.0.0.1:0", f"--storage.path={state}"),
        run("serve", "--no-probes", "--web.listen-address=127.0.0.1:0", env=by_variable),
        run("history", "import", FORMATS / "history-1.json"),
    ):
        assert done.returncode == 1 and f"another exporter is using {state}" in done.stderr
    # One that named no folder still serves.
    metrics = serve("--no-probes").scrape()
    assert metrics.get("mitigation_history_up") == 0 and metrics.get("mitigation_epoch_start_timestamp_seconds") is None
    assert serve("--no-probes", "--no-history").scrape().get("mitigation_history_up") is None


def recorded_intervals(run):
    """The start and the end of each, as stored."""
    done = run("history", "export")
    epochs = json.loads(done.stdout)["epochs"] if done.returncode == 0 else []
    return [(start, start + seconds) for epoch in epochs for start, seconds, *_ in epoch["intervals"]]


def assert_no_time_is_recorded_twice(intervals):
    # An interval's ends are those of samples, which may be a second old.
    assert all(later[0] > earlier[1] - 1.5 for earlier, later in pairwise(intervals))


@pytest.mark.threaded
def test_an_exporter_that_takes_over_records_only_from_then_on(serve, run):
    first, second = serve("--no-probes", SHORT_STEPS), serve("--no-probes", SHORT_STEPS)
    wait_for(lambda: len(recorded_intervals(run)) >= 4)
    first.stop()
    before = len(recorded_intervals(run))
    second.until(lambda metrics: metrics.get("mitigation_history_up"))
    wait_for(lambda: len(recorded_intervals(run)) > before)
    assert_no_time_is_recorded_twice(recorded_intervals(run))


def test_a_folder_that_is_replaced_has_one_writer(serve, run, state):
    first = serve("--no-probes", SHORT_STEPS)
    first.process.send_signal(signal.SIGSTOP)
    shutil.rmtree(state)
    state.mkdir()
    serve("--no-probes", SHORT_STEPS)
    first.process.send_signal(signal.SIGCONT)
    wait_for(lambda: len(recorded_intervals(run)) >= 5)
    assert first.scrape().get("mitigation_history_up") == 0
    assert_no_time_is_recorded_twice(recorded_intervals(run))


def assert_holds_the_doubled_time_once(run, answer):
    stored = json.loads(DOUBLED)["epochs"][0]["intervals"]
    elapsed = stored[-1][0] + stored[-1][1] - stored[0][0]
    assert sum(seconds for _, seconds, *_ in stored) > 1.5 * elapsed
    [epoch] = answer("epochs")["epochs"]
    assert epoch["recorded_seconds"] == pytest.approx(elapsed, abs=0.5)
    first_record = 1 + [later[0] < earlier[0] for earlier, later in pairwise(stored)].index(True)
    kept = json.loads(run("history", "export").stdout)["epochs"][0]["intervals"]
    assert kept[:first_record] == stored[:first_record]
    assert_no_time_is_recorded_twice(recorded_intervals(run))


@pytest.mark.parametrize("version", [1, 2])
def test_a_history_that_a_takeover_doubled_counts_its_time_once_and_is_mended_by_a_writer(
    serve, run, answer, state, version
):
    state.mkdir(parents=True)
    stored = FORMATS / f"history-{version}-doubled.db"
    file = shutil.copy(stored, state / "history.db")
    assert_holds_the_doubled_time_once(run, answer)
    assert file.read_bytes() == stored.read_bytes()

    once = recorded_intervals(run)
    assert serve("--no-probes").scrape().get("mitigation_history_up") == 1
    assert format_of(file) == 5 and recorded_intervals(run)[: len(once)] == once
    with closing(sqlite3.connect(f"{file}.old")) as kept:
        assert kept.execute("SELECT count(*) FROM intervals").fetchone()[0] == len(
            json.loads(DOUBLED)["epochs"][0]["intervals"]
        )
    assert format_of(state / "history.db.old") == version
    assert_no_time_is_recorded_twice(recorded_intervals(run))


@pytest.mark.parametrize("version", [1, 2])
def test_the_export_of_a_doubled_history_is_mended_as_it_is_imported(run, answer, version):
    for _ in range(2):
        assert run("history", "import", "-", input=DOUBLED.replace('history":2', f'history":{version}')).returncode == 0
        assert_holds_the_doubled_time_once(run, answer)


def test_format_3_keeps_the_hours_of_a_clock_that_was_set_back(run, state):
    state.mkdir(parents=True)
    with closing(sqlite3.connect(shutil.copy(FORMATS / "history-2-doubled.db", state / "history.db"))) as database:
        database.execute("PRAGMA user_version = 3")
    assert run("history", "import", "-", input=DOUBLED).returncode == 0
    assert run("history", "export").stdout == DOUBLED


@pytest.mark.parametrize("version, export", [(1, 1), (2, 2), (3, 2), (4, "2-profiled"), (5, "2-profiled")])
def test_each_format_is_read_whole_without_a_change_and_goes_on(serve, run, answer, state, version, export):
    state.mkdir(parents=True)
    stored = FORMATS / f"history-{version}.db"
    shutil.copy(stored, state / "history.db")
    released = json.loads((FORMATS / f"history-{export}.json").read_text())
    assert json.loads(run("history", "export").stdout) == {**released, "mitigation_exporter_history": 2}
    assert [epoch["mechanisms"] for epoch in answer("epochs")["epochs"]] == [
        [],
        ["pti", "verw", "retpoline", "return_thunk"],
    ]
    assert answer("report")["patched_at"] and answer("check", "--duration=1ms", "--no-probes")
    assert [file.read_bytes() for file in state.iterdir()] == [stored.read_bytes()]

    assert serve("--no-probes").scrape().get("mitigation_history_up") == 1
    assert json.loads(run("history", "export").stdout)["epochs"][:2] == released["epochs"]


def test_migrating_changes_no_report(run, state):
    def everything():
        formats = {"report": ["text", "json", "html"], "epochs": ["text", "json"]}
        windows = ["--compare.before=2m", "--compare.settle=0s"]
        return [run(command, *windows, f"--format={one}").stdout for command in formats for one in formats[command]]

    state.mkdir(parents=True)
    file = shutil.copy(FORMATS / "history-1.db", state / "history.db")
    before = everything()
    assert run("history", "import", FORMATS / "history-1.json").returncode == 0
    assert format_of(file) == 5 and all(before) and everything() == before


def test_a_probe_that_this_version_does_not_know_is_kept_and_compared(regressed_host, serve, run, answer, tmp_path):
    storage = f"--storage.path={tmp_path}/later"
    export = run("history", "export").stdout
    assert run("history", "import", "-", storage, input=export.replace('"syscall"', '"time_warp"')).returncode == 0
    serve("--no-probes", storage, *regressed_host.flags).stop()
    assert answer("report", storage)["signals"]["time_warp"]["verdict"] == "regression"
    kept = json.loads(run("history", "export", storage).stdout)
    assert dict(zip(kept["columns"], kept["epochs"][0]["intervals"][0]))["time_warp"] == 1.5e-7
    for name in ("tps", "verw", "<b>"):
        assert "have been changed" in run("history", "import", "-", input=export.replace("syscall", name)).stderr


@pytest.mark.parametrize(
    "text",
    ["[" + "{}," * 2_000_000 + "{}]", "{" + "".join(f'"{key}":0,' for key in range(1_000_000)) + '"":0}'],
    ids=["objects", "keys"],
)
def test_a_large_file_of_something_else_is_read_to_its_end_and_refused(run, text):
    # In quadratic time each would take half an hour, and `run` gives up after a minute.
    assert "not written by `history export`" in run("history", "import", "-", input=text).stderr


def test_import_takes_all_or_nothing(run, answer, tmp_path):
    released = (FORMATS / "history-1.json").read_text()
    exported = released.replace('history":1', 'history":2')
    assert "there is no history in" in run("history", "export").stderr
    for _ in range(2):
        assert run("history", "import", FORMATS / "history-1.json").returncode == 0
        assert run("history", "export").stdout == exported

    overlapping = json.loads(released)
    del overlapping["epochs"][1]
    for cause, text in {
        "overlaps": json.dumps(overlapping),
        "is not valid JSON": released[:-200],
        "newer version": released.replace('history":1', 'history":3'),
        "epoch 1: interval 1: expected a start": released.replace('"intervals":[\n[', '"intervals":[\n[1,'),
    }.items():
        done = run("history", "import", "-", input=text)
        assert done.returncode == 1 and cause in done.stderr
    assert run("history", "export").stdout == exported

    older = to_export(simulate(step=7200), 7200, overlapping["columns"])
    assert run("history", "import", "-", input=older).returncode == 0
    assert len(answer("epochs")["epochs"]) == 4
    found = answer("report", "--patched-at=2026-01-09")
    assert found["verdict"] == "regression" and found["changes"] == ["kernel 6.1.0-58-amd64 to 6.1.0-59-amd64"]
    ratios = [epoch["signals"]["tps"]["ratio"] for epoch in answer("epochs", "--baseline=2")["epochs"]]
    assert ratios[:2] == pytest.approx([1.25, 1], rel=0.05)
    assert "the last epoch is number 4" in run("epochs", "--baseline=5").stderr


def test_an_import_says_what_it_did_and_can_be_undone(run, answer, state, tmp_path):
    own = FORMATS / "history-2-profiled.json"
    assert "undo" not in run("history", "import", own).stderr
    assert "nothing was added" in run("history", "import", own).stderr
    assert list(state.glob("before*")) == [] and (state / "history.db").stat().st_mode & 0o777 == 0o600

    shutil.copy(FORMATS / "history-5.db", state / "history.db")
    host = answer("report")["host"]
    assert host is not None
    # Root may import into a folder whose owner has left a link there.
    (state / "before-import-1.db").symlink_to(tmp_path / "elsewhere")
    strangers = to_export(simulate(step=7200), 7200, json.loads((FORMATS / "history-1.json").read_text())["columns"])
    if os.geteuid() == 0:
        os.chown(state, 65534, 65534)
    assert f"rename {state}/before-import-2.db to history.db" in run("history", "import", "-", input=strangers).stderr
    assert run("history", "export").stdout != own.read_text() and answer("report")["host"] is None

    (undo,) = [line for line in (ROOT / "docs/history.md").read_text().splitlines() if "before-import" in line]
    subprocess.run(undo, shell=True, cwd=state, check=True)
    assert (state / "history.db").stat().st_uid == state.stat().st_uid and (state / "undone/history.db").exists()
    assert answer("report")["host"] == host
    assert run("history", "export").stdout == own.read_text() and not (tmp_path / "elsewhere").exists()


def test_a_history_that_was_copied_here_keeps_its_hosts_name_until_this_host_records(serve, answer, state):
    state.mkdir(parents=True)
    shutil.copy(FORMATS / "history-5.db", state / "history.db")
    assert answer("report")["host"] == "db1"
    serve("--no-probes").stop()
    assert answer("report")["host"] == socket.gethostname()


def test_an_import_keeps_the_last_days_workload(run, state):
    assert run("history", "import", ROOT / "tests/formats/history-2.json").returncode == 0
    with closing(sqlite3.connect(state / "history.db")) as database, database:
        database.execute("INSERT INTO recent_workload VALUES (490000, 'pti', '{}')")
    assert run("history", "import", "-", input=run("history", "export").stdout).returncode == 0
    with closing(sqlite3.connect(state / "history.db")) as database:
        assert database.execute("SELECT hour FROM recent_workload").fetchall() == [(490000,)]


def test_check_says_that_it_could_not_read_the_history(run, state):
    assert run("check", "--duration=100ms", "--no-probes").stderr == ""
    state.mkdir(parents=True)
    (state / "history.db").write_text("not a database, though long enough to have a header " * 10)
    done = run("check", "--duration=100ms", "--no-probes")
    assert done.returncode == 0 and "the history cannot be read" in done.stderr
