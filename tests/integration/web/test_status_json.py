"""/status.json, for monitoring systems that read JSON."""
import json

import pytest
from support import wait_for


def status_of(exporter):
    response = exporter.open("/status.json")
    assert response.headers["Content-Type"] == "application/json"
    return json.load(response)


def test_it_is_what_check_prints_and_has_no_patch_before_there_is_one(serve, answer):
    status, checked = status_of(serve("--no-probes")), answer("check", "--duration=0s")
    assert status.pop("patch") is None and status.pop("drift_causes") is None
    assert status.keys() == checked.keys()
    for field in ("kernel", "cpu", "vulnerabilities", "mechanisms"):
        assert status[field] == checked[field]


def test_its_patch_is_what_report_prints(regressed_host, serve, answer):
    exporter = serve(*regressed_host.flags, "--no-probes")
    patch, report = wait_for(lambda: status_of(exporter)["patch"]), answer("report")
    assert patch.keys() == report.keys() and patch["verdict"] == "regression"
    for field in ("host", "patched_at", "verdict", "changes", "load"):
        assert patch[field] == report[field]
    assert patch["signals"]["cpu"] == pytest.approx(report["signals"]["cpu"], rel=0.01)


def test_metrics_that_were_put_at_its_path_stay_there(serve):
    assert serve("--web.telemetry-path=/status.json").open("/status.json").read().startswith(b"# HELP")
