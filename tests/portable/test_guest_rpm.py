"""The RPM's files and scripts, through an installation, a reboot, an upgrade and a removal, in that order."""
import pytest
from service import HASTE, SETTINGS, UNIT, Service
from support import SETTINGS_AFTER_SYSTEMD_239, wait_for

# Debian's own packages are not in rpm's database.
RPM = "rpm --force-debian --nodeps"
SYS_ADMIN, SYSLOG, PERFMON = 1 << 21, 1 << 34, 1 << 38
SYSCTL = "/etc/sysctl.d/perf.conf"


@pytest.fixture(scope="module")
def service(machine):
    said = machine.run(f"{RPM} --install /mnt/package.rpm")
    assert all(line.startswith("Creating ") for line in said.splitlines()), said  # the user and its group
    installed = Service(machine)
    assert (installed["ActiveState"], installed["UnitFileState"]) == ("active", "enabled")
    machine.run(f"echo 'ARGS=\"{HASTE}\"' >>{SETTINGS}; systemctl restart {UNIT}")
    return installed


def capabilities_while_profiling(service):
    """All that the service could ever have, and what the profiler keeps."""
    service.machine.scrape_until(lambda seen: seen.get("mitigation_profiler_coverage_ratio") == 1)
    processes = service.statuses(service.cgroup_file("cgroup.procs").split())
    [profiler] = [process for process in processes if process["Name"] == "mitigation_prof"]
    return int(profiler["CapBnd"], 16), int(profiler["CapPrm"], 16)


def test_on_debians_kernel_the_profiler_gets_the_admin_capability(machine, service):
    assert machine.run("cat /proc/sys/kernel/perf_event_paranoid") == "3"
    assert capabilities_while_profiling(service) == (SYS_ADMIN | SYSLOG | PERFMON, SYS_ADMIN)
    assert machine.run(f"stat --format='%a %U' {SETTINGS}") == "600 root"
    assert machine.run(f"systemd-analyze verify --man=no --recursive-errors=no {UNIT}") == ""
    machine.run(
        "cd /usr/share/doc/mitigation-exporter; test -s docs/alerts.md -a -s dashboards/rules.yml -a -s LICENSE"
    )


def test_it_works_with_only_what_systemd_239_understands(machine, service):
    lacking = "|".join(SETTINGS_AFTER_SYSTEMD_239)
    machine.run(
        f"sed -E '/^({lacking})=/d; s/=CAP_PERFMON /=/' /usr/lib/systemd/system/{UNIT} >/run/systemd/system/{UNIT}"
    )
    service.restart_with()
    found = capabilities_while_profiling(service), service["PrivateIPC"], service["Environment"]
    machine.run(f"rm /run/systemd/system/{UNIT}")
    service.restart_with()
    assert found == ((SYS_ADMIN | SYSLOG | PERFMON, SYS_ADMIN), "no", "STATE_DIRECTORY=/var/lib/mitigation_exporter")


def test_where_the_paranoia_is_2_it_gets_no_admin_capability(machine, service):
    machine.run(f"echo 'kernel.perf_event_paranoid = 2' >{SYSCTL}")
    machine.reboot()
    assert capabilities_while_profiling(service) == (SYSLOG | PERFMON, PERFMON)
    print(machine.run(f"systemd-analyze security {UNIT} | tail -1"))


def test_an_upgrade_restarts_it_and_keeps_the_history_and_the_settings(machine, service):
    before, old = wait_for(service.intervals, 120), service["InvocationID"]
    assert machine.run(f"{RPM} --upgrade /mnt/higher.rpm") == ""
    assert machine.run("rpm --query --queryformat='%{VERSION}' mitigation-exporter") == "999.0"
    assert (service["ActiveState"], service["UnitFileState"]) == ("active", "enabled") and service[
        "InvocationID"
    ] != old
    assert HASTE in machine.run(f"cat {SETTINGS}") and service.intervals()[: len(before)] == before


def test_a_removal_stops_it_and_keeps_the_history(machine, service):
    before = service.intervals()
    assert "rpmsave" in machine.run(f"{RPM} --erase mitigation-exporter")
    assert not machine.succeeds("grep -qs ^mitigation /proc/[0-9]*/comm")
    left = machine.run("find /etc /usr/bin /usr/share /usr/lib/sys* /var/lib -name '*mitigation?exporter*'")
    assert left.split() == [f"{SETTINGS}.rpmsave", "/var/lib/mitigation_exporter"]

    machine.run(f"{RPM} --install /mnt/package.rpm")
    assert before and service.intervals()[: len(before)] == before
    machine.run(f"{RPM} --erase mitigation-exporter")
