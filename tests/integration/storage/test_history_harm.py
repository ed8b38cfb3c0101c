"""Whatever happens to the history's file, the exporter serves, says so, and destroys nothing."""
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from support import ENVIRONMENT, ROOT, SHORT_STEPS, cannot_run, format_of, program, wait_for

RELEASED = ROOT / "tests/formats/history-1.db"
EPOCHS = json.loads(RELEASED.with_suffix(".json").read_text())["epochs"]


@pytest.fixture
def file(state):
    state.mkdir(parents=True)
    return shutil.copy(RELEASED, state / "history.db")


def history_up(metrics):
    return metrics.get("mitigation_history_up")


def assert_serves_and_says(exporter, cause):
    assert exporter.until(lambda metrics: history_up(metrics) == 0).get("mitigation_epoch_info") == 1
    wait_for(lambda: cause in exporter.log())
    assert cause in exporter.open("/").read().decode().replace("&#39;", "'")


@pytest.mark.parametrize("name", ["1", "2-doubled", "3", "4"], ids=["migrating", "mending", "adding", "recording"])
def test_kill_9_at_each_write_of_a_commit_leaves_the_history_whole(binary, run, serve, file, name):
    stored = RELEASED.with_name(f"history-{name}.db")
    shutil.copy(stored, file)
    epochs = json.loads(run("history", "export").stdout)["epochs"]
    command = [binary, "--no-probes", "--no-collector.postgres", "--web.listen-address=127.0.0.1:0"]
    only = [f"--trace-path={file}{suffix}" for suffix in ("", "-journal")]
    torn = 0
    for write in count(1):
        shutil.copy(stored, file)
        # The commit ends when its journal is emptied.
        kill = [f"--inject=pwrite64:signal=KILL:when={write}", "--inject=ftruncate:signal=KILL"]
        traced = subprocess.run(
            [program("strace"), "--trace=pwrite64,ftruncate", *only, *kill, *command],
            env=ENVIRONMENT,
            stderr=subprocess.PIPE,
            timeout=60,
        )
        assert b"killed by SIGKILL" in traced.stderr
        torn += file.read_bytes() != stored.read_bytes()
        assert json.loads(run("history", "export").stdout)["epochs"] == epochs
        assert file.read_bytes() == stored.read_bytes()
        if b"ftruncate(" in traced.stderr:
            break
    assert torn >= 2
    assert history_up(serve("--no-probes").scrape()) == 1


def test_kill_9_loses_no_finished_interval(serve, answer):
    exporter = serve("--no-probes", SHORT_STEPS)
    recorded = wait_for(lambda: answer("epochs")["epochs"][0]["recorded_seconds"])
    exporter.kill()
    assert history_up(serve("--no-probes").scrape()) == 1
    [epoch] = answer("epochs")["epochs"]
    assert epoch["recorded_seconds"] >= recorded


def overwrite(offset, data):
    def damage(file):
        with open(file, "r+b") as opened:
            opened.seek(offset)
            opened.write(data)

    return damage


def execute(script):
    def damage(file):
        with closing(sqlite3.connect(file)) as database:
            database.executescript(script)

    return damage


@pytest.mark.parametrize(
    "damage, cause",
    [
        (overwrite(0, 100 * b"x"), "is damaged"),
        (overwrite(2 * 4096, 64 * b"\xff"), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:9000]), "is damaged"),
        (execute("UPDATE epochs SET facts = '{' WHERE id = 1"), "is damaged"),
        (execute("PRAGMA journal_mode = WAL; PRAGMA user_version = 6"), "newer version"),
        (execute("PRAGMA user_version = 0; PRAGMA application_id = 0"), "another program's"),
    ],
    ids=["header", "page", "cut short", "row", "newer", "foreign"],
)
def test_a_file_that_cannot_be_used_is_left_as_it_is(serve, run, file, damage, cause):
    damage(file)
    before = file.read_bytes()
    exporter = serve("--no-probes", SHORT_STEPS)
    assert_serves_and_says(exporter, cause)
    assert exporter.scrape().get("mitigation_epoch_start_timestamp_seconds") is None
    done = run("report")
    assert done.returncode == 1 and cause in done.stderr

    aside = file.rename(file.with_name("aside"))
    exporter.until(history_up)
    exporter.stop()
    assert aside.read_bytes() == before


@pytest.fixture
def small_disk(tmp_path):
    """A file system of its own, in a mount namespace: how to enter that, and where the test sees the disk."""
    (tmp_path / "disk").mkdir()
    script = "mount -t tmpfs -o size=256k none disk && echo mounted && exec cat"
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            cannot_run("cannot make a mount namespace")
        seen = Path(f"/proc/{holder.pid}/root{tmp_path}/disk")
        shutil.copy(RELEASED, seen / "history.db")
        yield ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"], seen


def test_a_disk_that_fills_at_any_point_of_the_migration_leaves_format_1_whole(binary, small_disk, tmp_path):
    enter, seen = small_disk
    export = RELEASED.with_suffix(".json")
    command = [*enter, binary, "history", "import", export, f"--storage.path={tmp_path}/disk"]
    subprocess.run([*enter, "cp", "/dev/zero", tmp_path / "disk/filler"], stderr=subprocess.DEVNULL)
    for pages_freed in count(1):
        os.truncate(seen / "filler", (seen / "filler").stat().st_size - 4096)
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
        if format_of(shutil.copy(seen / "history.db", tmp_path / "copy.db")) == 5:
            break
        assert "disk is full" in done.stderr and (seen / "history.db").read_bytes() == RELEASED.read_bytes()
    assert pages_freed > 3


@pytest.mark.parametrize("room_for_copies, cause", [(0, "before-import-1.db: No space left"), (1, "disk is full")])
def test_an_import_without_room_leaves_the_folder_as_it_was(binary, small_disk, tmp_path, room_for_copies, cause):
    enter, seen = small_disk
    shutil.copy(RELEASED.with_name("history-5.db"), seen / "history.db")
    before = (seen / "history.db").read_bytes()
    subprocess.run([*enter, "cp", "/dev/zero", tmp_path / "disk/filler"], stderr=subprocess.DEVNULL)
    os.truncate(seen / "filler", (seen / "filler").stat().st_size - room_for_copies * len(before))
    command = [*enter, binary, "history", "import", "-", f"--storage.path={tmp_path}/disk"]
    later = subprocess.check_output([ROOT / "tools/demo-history"], text=True)
    done = subprocess.run(command, env=ENVIRONMENT, input=later, capture_output=True, text=True)
    assert done.returncode == 1 and cause in done.stderr
    assert (seen / "history.db").read_bytes() == before and list(seen.glob("before*")) == []


def test_an_import_on_a_failing_disk_changes_nothing_or_can_be_undone(binary, run, state):
    before = RELEASED.with_name("history-5.db").read_bytes()
    later = subprocess.check_output([ROOT / "tools/demo-history"], text=True)
    saved_though_it_failed = 0
    for sync in count(1):
        shutil.rmtree(state, ignore_errors=True)
        state.mkdir(parents=True)
        (state / "history.db").write_bytes(before)
        old = run("history", "export").stdout
        failing = ["--trace=fsync,fdatasync", f"--inject=fsync,fdatasync:error=EIO:when={sync}"]
        command = [program("strace"), *failing, binary, "history", "import", "-"]
        done = subprocess.run(command, env=ENVIRONMENT, input=later, capture_output=True, text=True)
        if "INJECTED" not in done.stderr:
            break
        if run("history", "export").stdout != old:
            saved_though_it_failed += "disk I/O error" in done.stderr
            assert (state / "before-import-1.db").read_bytes() == before
            assert "before-import-1.db to history.db" in done.stderr
    assert saved_though_it_failed


@pytest.mark.threaded
@pytest.mark.parametrize("cause", ["disk is full", "readonly"])
def test_what_a_full_or_read_only_disk_refuses_is_saved_later(serve, binary, small_disk, tmp_path, cause):
    enter, seen = small_disk

    def inside(*command):
        return subprocess.run([*enter, *command], env=ENVIRONMENT, stdout=subprocess.PIPE).stdout

    is_full = cause == "disk is full"
    inside(
        *(
            ["cp", "/dev/zero", tmp_path / "disk/filler"]
            if is_full
            else ["mount", "-o", "remount,bind,ro", tmp_path / "disk"]
        )
    )
    storage = f"--storage.path={tmp_path}/disk"
    exporter = serve("--no-probes", SHORT_STEPS, storage, under=enter)
    assert_serves_and_says(exporter, cause)
    # The patch that it could not save is still compared, and dated.
    metrics = exporter.until(
        lambda metrics: metrics.get("mitigation_patch_average", signal="cpu", window="after") is not None
    )
    assert (seen / "history.db").read_bytes() == RELEASED.read_bytes()

    inside(*(["rm", tmp_path / "disk/filler"] if is_full else ["mount", "-o", "remount,bind,rw", tmp_path / "disk"]))
    exporter.until(history_up)
    *old, new = json.loads(inside(binary, "history", "export", storage))["epochs"]
    assert old == EPOCHS and new["intervals"][0][0] == new["start"]
    assert int(new["start"]) == metrics.get("mitigation_epoch_start_timestamp_seconds")
