"""A cost that is planted in the real kernel, found by the real program. Other tests keep the host busy meanwhile."""
import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from datetime import datetime, timezone

import pytest
from support import SHORT_STEPS, wait_for

pytestmark = pytest.mark.usefixtures("privilege")
RECORDING = [SHORT_STEPS, "--compare.settle=0s", "--profiler.frequency=500"]


@contextmanager
def copying(program, *under):
    with subprocess.Popen([*under, program, "if=/dev/zero", "of=/dev/null", "bs=1"]) as process:
        try:
            yield
        finally:
            process.kill()


def own_share(status):
    services = [service for entry in status["kernel_time"] or [] for service in entry["services"]]
    return sum(service["ratio"] for service in services if service["service"] == "copier")


@pytest.mark.slow
def test_a_seccomp_filter_is_found_through_serve_a_restart_and_report(serve, run, answer, binary, tmp_path):
    copier = shutil.copy(shutil.which("dd"), tmp_path / "copier")

    def record(*under):
        exporter = serve(*RECORDING)

        def has_enough():
            status = json.load(exporter.open("/status.json"))
            return own_share(status) * (status["kernel_time_samples"] or 0) > 1500 and status

        with copying(copier, *under):
            status = wait_for(has_enough, 120)
            metrics = exporter.scrape()
        exporter.stop()
        return status, metrics

    status, metrics = record()
    assert {"read", "write", "syscall_boundary"} <= {entry["entry"] for entry in status["kernel_time"]}
    assert 0 < metrics.get("mitigation_kernel_time_ratio", entry="read") < 1
    assert "ffffffff" not in json.dumps(status) + metrics.text
    time.sleep(1)
    changed = datetime.now(timezone.utc).strftime("--patched-at=%Y-%m-%dT%H:%M:%SZ")
    record(binary.with_name("slow_calls"))

    [cause] = [one for one in answer("report", changed, *RECORDING)["causes"] if one["area"] == "seccomp"]
    assert (cause["entry"], cause["service"], cause["is_mitigation"]) == ("syscall_boundary", "copier", False)
    assert "seccomp" in cause["function"] and 0.01 < cause["low"] < cause["ratio"] < cause["high"]
    assert "A seccomp filter takes" in run("report", changed, *RECORDING).stdout
    assert 'class="added"' in run("report", changed, *RECORDING, "--format=html").stdout
