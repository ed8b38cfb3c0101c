"""The file for a bug report, its replay, and the debug log."""
import json
import re
import socket

import pytest
from postgres import PASSWORD
from servers import Redis
from support import ROOT, free_port, host_flags

STATE = "kernel boot_flags cpu vulnerabilities mechanisms undecided_mechanisms other_mechanisms".split()


@pytest.fixture
def diagnose(run):
    def write(*flags, **options):
        done = run("diagnose", *flags, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return write


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("tests/hosts/*") if path.is_dir()))
def test_a_replay_has_the_hosts_state(diagnose, answer, name):
    flags = host_flags(name)
    seen = answer("check", "--duration=0s", *flags)
    replayed = answer("check", "--replay=-", input=diagnose("--duration=0s", *flags))
    assert {field: replayed[field] for field in STATE} == {field: seen[field] for field in STATE}
    assert [one["up"] for one in replayed["collectors"].values()] == [one["up"] for one in seen["collectors"].values()]


def test_a_slow_clock_source_is_shown_and_advised_on_in_a_replay_too(diagnose, answer, run, host):
    folder = "sys/devices/system/clocksource/clocksource0"
    (host.folder / folder).mkdir(parents=True)
    host.write(f"{folder}/current_clocksource", b"hpet\n")
    host.write(f"{folder}/available_clocksource", b"tsc hpet acpi_pm \n")
    text = diagnose("--duration=0s", *host.flags)
    for found in (answer("check", "--duration=0s", *host.flags), answer("check", "--replay=-", input=text)):
        assert (found["clock_source"], found["available_clock_sources"]) == ("hpet", ["tsc", "hpet", "acpi_pm"])
        assert "slow_clock_source" in [advice["id"] for advice in found["advice"]]
    assert re.search(r"Clock source +hpet", run("check", "--replay=-", input=text).stdout)
    assert answer("check", f"--replay={ROOT}/tests/formats/diagnosis-1.json")["clock_source"] is None


def test_it_holds_no_planted_secret(
    diagnose, answer, run, host, postgres, start_server, tmp_path, keep_calling, privilege
):
    redis, closed = start_server(Redis), free_port()
    postgres.sql("CREATE DATABASE payroll")
    host.write("proc/cmdline", b"root=UUID=c0ffee42 ip=192.0.2.77 rd.iscsi.password=tr0ub4dor mds=full nopti\n")
    host.write("proc/sys/kernel/version", b"#1 SMP (builder@forge.corp.example)\n")
    host.write("proc/cpuinfo", b"Serial\t: 5e71a1no\n" + (host.folder / "proc/cpuinfo").read_bytes())
    host.write("proc/diskstats", b"253 0 vg-ledgers 1 0 8 1 1 0 8 1 0 2 2\n8 0 sda 1 0 8 1 1 0 8 1 0 2 2\n")
    (host.folder / "sys/block/vg-ledgers/slaves/sda").mkdir(parents=True)
    (tmp_path / "my.cnf").write_text(f"[client]\nuser=treasurer\npassword=opensesame\nhost=127.0.0.1\nport={closed}\n")
    flags = [
        *host.flags,
        redis.flag,
        f"--postgres.dsn=salaries@host=127.0.0.1 port={postgres.port} user=auditor password=swordfish dbname=payroll",
        f"--mysql.defaults-file={tmp_path}/my.cnf",
        f"--nginx.url=http://watcher:letmein@127.0.0.1:{closed}/backoffice",
        f"--app.counter=checkout@{tmp_path}/invoices.prom#invoices_total",
        f"--probe.fsync.path={tmp_path}",
    ]
    worker = keep_calling("bonuses")
    (host.folder / f"proc/{worker}").mkdir()
    host.write(f"proc/{worker}/cgroup", b"0::/system.slice/bonuses.service\n")
    text = diagnose(*flags, dsn=postgres.dsn)

    secrets = "c0ffee42 192.0.2.77 tr0ub4dor builder forge 5e71a1no ledgers treasurer opensesame salaries auditor"
    secrets += " swordfish payroll watcher letmein backoffice checkout invoices bonuses 127.0.0.1 .service"
    assert [word for word in [*secrets.split(), PASSWORD, str(tmp_path)] if word in text] == []
    words = set(re.findall(r"[\w.-]+", json.dumps(json.loads(text)["collectors"])))
    assert not words & {str(closed), str(postgres.port), str(redis.port), socket.gethostname()}

    file, replayed = json.loads(text), answer("check", "--replay=-", input=text)
    assert file["version"] in run("--version").stdout
    assert file["commit"] is None if not (ROOT / ".git").exists() else re.fullmatch("[0-9a-f]{40}", file["commit"])
    assert any(name.startswith("service-") for name in file["activity"]["services"])
    assert replayed["boot_flags"] == ["mds=full", "nopti"]
    causes = {name: one["cause"] for name, one in replayed["collectors"].items()}
    assert (causes["postgres"], causes["redis"], causes["postgres:1"]) == (None, None, "the login was refused")
    assert causes["nginx"] == "the connection was refused" and causes["app:1"] == "a socket or a file is missing"
    assert (
        replayed["probes"]["syscall"]["seconds"] == file["timings"]["probes"]["syscall"]["by_core_type"][0]["seconds"]
    )
    assert "the login was refused" in run("check", "--replay=-", input=text).stdout


def test_a_server_that_hangs_is_said_to(diagnose, answer):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        text = diagnose(f"--redis.address=127.0.0.1:{silent.getsockname()[1]}", "--no-probes")
    assert answer("check", "--replay=-", input=text)["collectors"]["redis"]["cause"] == "it did not answer in time"


def test_a_file_of_the_first_format_replays_with_its_overhead(answer, run):
    path = ROOT / "tests/formats/diagnosis-1.json"
    overhead = answer("check", f"--replay={path}")["overhead"]
    assert overhead["method"] == "profiler" and 0 < overhead["low"] < overhead["ratio"] < overhead["high"]
    assert overhead["by_service"][0]["service"].startswith("service-")
    assert "mitigation_overhead_ratio " in run("check", f"--replay={path}", "--format=prometheus").stdout


@pytest.mark.parametrize(
    "place, value",
    [
        ("timings probes syscall by_core_type 0 seconds", 0),
        ("timings probes barrier by_core_type 0 cycle_seconds", 0),
        ("timings probes safe_ret by_core_type 0 cycle_seconds", 1e-320),
        ("profiler thunk_trials return_thunk loss value", 0),
        ("profiler thunk_trials return_thunk loss high", 1e15),
        ("profiler thunk_trials retpoline samples", 0),
        ("activity sampled_seconds", 0),
    ],
)
def test_a_file_with_an_impossible_figure_is_refused(run, place, value):
    part = file = json.loads((ROOT / "tests/formats/diagnosis-1.json").read_text())
    *path, last = place.split()
    for key in path:
        part = part[int(key) if key.isdigit() else key]
    part[last] = value
    done = run("check", "--replay=-", input=json.dumps(file))
    assert done.returncode == 2 and last.replace("value", "loss") in done.stderr and done.stdout == ""


def test_the_kind_of_a_failure_does_not_come_from_its_words(diagnose, answer, tmp_path):
    (tmp_path / "count").write_text("timeout\n")
    (tmp_path / "timeout-tls-password").mkdir()
    flags = [f"--app.counter=a@{tmp_path}/count", f"--app.counter=b@{tmp_path}/timeout-tls-password", "--duration=0s"]
    collectors = answer("check", "--replay=-", input=diagnose(*flags))["collectors"]
    assert all(collectors[name]["cause"].startswith("the cause is left out") for name in ("app:1", "app:2"))


def test_another_file_is_refused_by_name(run):
    done = run("check", f"--replay={ROOT}/tests/formats/history-1.json")
    assert done.returncode == 2 and "history-1.json: it was not written by `diagnose`" in done.stderr


def test_the_debug_log_says_once_what_was_read_and_decided(serve, run, host):
    exporter = serve("--log.level=debug", "--no-probes", *host.flags)
    exporter.scrape(), exporter.fresh()
    lines = [line.split(" debug ")[1] for line in exporter.log().splitlines() if " debug " in line]
    assert f"read 16 bytes of {host.folder}/sys/devices/system/cpu/vulnerabilities/meltdown" in lines
    assert lines.count('flaw meltdown: mitigated, as the kernel says "Mitigation: PTI"') == 1
    assert "overhead: there is no figure, as the syscall probe has no timing" in lines
    assert run("check", "--duration=0s", *host.flags).stderr == ""
