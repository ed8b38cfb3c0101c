"""What must hold of the exporter in any container."""
import json

from service import Service

BUSYBOX = "localhost/mitigation-exporter-test-load:1"
CALLS = "/busybox dd if=/dev/zero of=/dev/null bs=1"
UNITS_CAPABILITIES = 1 << 21 | 1 << 34 | 1 << 38  # SYS_ADMIN, SYSLOG and PERFMON, as on the guest's Debian kernel


def until_it_names(machine, service):
    metrics = machine.scrape_until(lambda seen: (seen.get("mitigation_service_busy_ratio", service=service) or 0) > 0.2)
    assert metrics.get("mitigation_profiler_up") == metrics.get("mitigation_history_up") == 1
    assert metrics.get("mitigation_probe_seccomp_filter") == 0
    assert json.loads(machine.get("/status.json").partition("\r\n\r\n")[2])["profiler"]["has_symbols"]
    return metrics


def assert_no_more_privilege_than_the_unit(machine):
    processes = machine.run("grep -l '^Name:.mitigation_' /proc/[0-9]*/status | cut -d/ -f3 || true").split()
    statuses = Service(machine).statuses(processes)
    for status in statuses:
        assert status["Uid"].split() == ["15754"] * 4 and status["NoNewPrivs"] == "1"
        assert int(status["CapBnd"], 16) == UNITS_CAPABILITIES
    assert [int(status["CapPrm"], 16) for status in statuses if status["Name"] == "mitigation_expo"] == [0]
