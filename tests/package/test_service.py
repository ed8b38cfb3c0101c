"""The installed service, under its unit."""
import re
import time

from service import SETTINGS, UNIT
from support import ROOT, wait_for

CAP_SYS_ADMIN = 1 << 21
RELOADED = "mitigation_config_last_reload_successful"
PROBES_UP = ("mitigation_probe_up", "probe")


def is_profiling(metrics):
    return metrics.get("mitigation_profiler_up") == 1


def has_profiled_busy(metrics):
    return "busy.service" in metrics.by("mitigation_service_overhead_ratio", "service")


def test_it_serves_as_soon_as_apt_returns(machine, as_installed):
    print(machine.run("uname -r; systemctl --version | sed -n 1p"))
    assert as_installed["state"] == "active"
    assert as_installed["metrics"].get("mitigation_vulnerability_info", vulnerability="meltdown") == 1
    assert as_installed["metrics"].get("mitigation_history_up") == 1


def test_the_files_are_in_place(machine, service):
    assert machine.run(f"stat --format='%a %U' {SETTINGS}") == "600 root"
    provider = machine.run("cat /usr/share/mitigation-exporter/dashboards/provisioning/dashboards.yml")
    machine.run(f"test -s {re.search(r'path: (.+)', provider)[1]}/host.json")
    machine.run("cd /usr/share/doc/mitigation-exporter/docs; test -s ../dashboards/rules.yml; test -s ../LICENSE")
    machine.run("test -s /usr/share/mitigation-exporter/ansible/rollout.yml")
    machine.run("cd /usr/share; test -s man/man1/mitigation_exporter.1.gz")
    machine.run(". /usr/share/bash-completion/completions/mitigation_exporter; complete -p mitigation_exporter")


def test_the_unit_is_understood_and_scores_at_most_6(machine, service):
    assert machine.run(f"systemd-analyze verify --man=no --recursive-errors=no {UNIT}") == ""
    score = re.search(r"Overall exposure level for \S+: ([\d.]+)", machine.run(f"systemd-analyze security {UNIT}"))[1]
    print("exposure:", score)
    assert float(score) <= 6


def test_the_profiler_and_every_collector_and_probe_work(machine, service, busy):
    metrics = machine.scrape_until(lambda seen: has_profiled_busy(seen) and len(seen.by(*PROBES_UP)) >= 6)
    assert metrics.get("mitigation_overhead_info", method="profiler") == 1
    assert metrics.get("mitigation_profiler_coverage_ratio") == 1
    assert set(metrics.by("mitigation_collector_up", "collector").values()) == {1}
    assert set(metrics.by(*PROBES_UP).values()) == {1}
    assert metrics.get("mitigation_probe_seccomp_filter") == 0
    page = machine.get("/")
    assert "What the mitigations cost" in page and "CAP_SYSLOG" not in page


def test_only_the_profiler_has_a_capability_or_a_filter(machine, service):
    machine.scrape_until(lambda seen: seen.get("mitigation_probe_up", probe="context_switch") == 1)
    threads = service.statuses(service.cgroup_file("cgroup.threads").split())
    (profiler,) = [thread for thread in threads if thread["Name"] == "mitigation_prof"]
    assert (int(profiler["CapPrm"], 16), profiler["Seccomp"]) == (CAP_SYS_ADMIN, "2")

    (fork_server,) = [thread for thread in threads if thread["Name"] == "mitigation_fork" and int(thread["CapPrm"], 16)]
    assert int(fork_server["CapPrm"], 16) == CAP_SYS_ADMIN
    threads.remove(profiler)
    threads.remove(fork_server)
    assert service["MainPID"] in [thread["Pid"] for thread in threads]
    for thread in threads:
        assert [int(thread[kind], 16) for kind in ("CapPrm", "CapEff", "CapInh", "CapAmb")] == [0] * 4, thread
        assert (thread["Seccomp"], thread["NoNewPrivs"]) == ("0", "1") and "0" not in thread["Uid"].split(), thread


def test_a_killed_profiler_is_back_within_a_minute(machine, service):
    def profiler():
        processes = service.statuses(service.cgroup_file("cgroup.procs").split())
        (found,) = [process for process in processes if process["Name"] == "mitigation_prof"]
        return found

    machine.scrape_until(is_profiling)
    exporter, old = service["MainPID"], profiler()
    start = time.monotonic()
    machine.run(f"kill -KILL {old['Pid']}")
    machine.scrape_until(lambda seen: not is_profiling(seen))
    machine.scrape_until(is_profiling)
    print("back after", took := time.monotonic() - start, "s")
    assert took < 60 and service["MainPID"] == exporter
    new = profiler()
    assert new["Pid"] != old["Pid"] and (new["CapPrm"], new["Seccomp"]) == (old["CapPrm"], "2")
    assert int(service.statuses([exporter])[0]["CapPrm"], 16) == 0


def test_a_reload_reads_the_reference_files_again(machine, service):
    def reload_with(text):
        machine.run(f"cat >/etc/reference.json <<'END'\n{text}\nEND\nsystemctl reload {UNIT}")

    sound = (ROOT / "tests/formats/reference-1.json").read_text()
    reload_with(sound)
    service.restart_with_flags("--reference.file=/etc/reference.json")
    exporter = service["MainPID"]
    for text, is_read in (("{", 0), (sound, 1)):
        reload_with(text)
        machine.scrape_until(lambda seen: seen.get(RELOADED, config="reference") == is_read)
    assert (service["MainPID"], service["ActiveState"]) == (exporter, "active")
    assert "reference files again" in machine.run(f"journalctl --unit={UNIT}")
    service.restart_with()


def test_it_writes_only_its_own_folders_and_can_run_nothing_from_them(machine, service):
    inside = f"nsenter --mount --target {service['MainPID']}"
    for folder in ("/etc", "/var/lib", "/dev/shm"):
        assert "Read-only" in machine.attempt(f"{inside} touch {folder}/trial")[1]
    for folder in ("/var/lib/mitigation_exporter", "/tmp", "/var/tmp"):
        machine.run(f"{inside} cp /bin/true {folder}/trial")
        assert "Permission denied" in machine.attempt(f"{inside} {folder}/trial")[1]
        machine.run(f"{inside} rm {folder}/trial")


def test_no_limit_is_near_and_nothing_can_throttle_it(machine, service, as_installed):
    print({name: service.cgroup_file(name) for name in ("memory.peak", "memory.max", "pids.current", "pids.max")})
    assert int(service.cgroup_file("memory.peak")) < int(service.cgroup_file("memory.max")) / 4
    assert int(service.cgroup_file("pids.current")) < int(service.cgroup_file("pids.max")) / 4
    controllers = machine.run("cat /sys/fs/cgroup/system.slice/cgroup.subtree_control")
    assert controllers == as_installed["controllers before"] and "cpu" not in controllers.split()
    assert "throttled" not in service.cgroup_file("cpu.stat")


def test_a_quota_would_change_how_other_services_share_a_cpu(machine, service):
    def share_of_the_larger():
        read = "sed -n s/usage_usec//p /sys/fs/cgroup/system.slice/spin[14].service/cpu.stat"
        small, large, small_after, large_after = map(int, machine.run(f"{read}; sleep 4; {read}").split())
        return (large_after - large) / (large_after - large + small_after - small)

    shares = []
    for settings in ([], ["CPUQuota=100%"]):
        service.restart_with(*settings)
        for count in (1, 4):
            spin = f"for _ in $(seq {count}); do while :; do :; done & done; wait"
            machine.run(f"systemd-run --unit=spin{count} --property=CPUAffinity=1 sh -c '{spin}'")
        shares.append(share_of_the_larger())
        machine.run("systemctl stop spin1 spin4")
    service.restart_with()
    print("share of four processes against one, without and with a quota on the exporter:", shares)
    assert shares[0] > 0.7 and shares[1] < 0.6


def test_it_feeds_the_watchdog(service):
    assert service["WatchdogUSec"] == "5min"
    fed_at = service["WatchdogTimestampMonotonic"]
    wait_for(lambda: service["WatchdogTimestampMonotonic"] != fed_at, timeout=120)
    assert service["NRestarts"] == "0"


def test_the_watchdog_restarts_a_stopped_process(machine, service):
    service.restart_with("WatchdogSec=20")
    stopped = service["MainPID"]
    machine.run(f"kill -STOP {stopped}")
    wait_for(lambda: service["NRestarts"] == "1" and service["ActiveState"] == "active", timeout=180)
    assert service["MainPID"] != stopped
    machine.scrape_until(is_profiling)
    log = machine.run(f"journalctl --unit={UNIT}")
    service.restart_with()
    assert "Failed with result 'watchdog'" in log and "code=killed, status=9/KILL" in log


def test_a_crash_leaves_no_core_dump(machine, service):
    def result_of_a_crash(*settings):
        service.restart_with("Restart=no", *settings)
        machine.run(f"kill -ABRT {service['MainPID']}")
        wait_for(lambda: service["ActiveState"] == "failed", timeout=120)
        return service["Result"]

    machine.run("echo /tmp/core >/proc/sys/kernel/core_pattern")
    results = result_of_a_crash(), result_of_a_crash("LimitCORE=infinity")
    service.restart_with()
    assert results == ("signal", "core-dump")


def test_with_a_web_config_it_asks_for_a_password(machine, service):
    config = "/run/web.yml"
    # A well-formed hash of no known password.
    machine.run(f"echo 'basic_auth_users: {{monitor: $2y$04${'.' * 53}}}' >{config}")
    service.restart_with_flags(f"--web.config.file={config}")
    answers = [machine.get(path).split()[1] for path in ("/healthz", "/metrics")]
    service.restart_with()
    assert answers == ["200", "401"]


def test_without_capabilities_it_estimates_from_system_time(machine, service, busy):
    service.restart_with("AmbientCapabilities=", "CapabilityBoundingSet=")
    metrics = machine.scrape_until(lambda seen: seen.get("mitigation_overhead_info"))
    service.restart_with()
    assert metrics.get("mitigation_overhead_info", method="system_time") == 1
