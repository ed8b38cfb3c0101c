"""The `check` command."""
import json
import os
import platform
import pty
import shutil

import pytest
from support import ENVIRONMENT, Metrics


def test_json_has_the_state_and_null_for_what_was_not_watched(run, host):
    answer = json.loads(run("check", "--format=json", "--duration=0s", *host.flags).stdout)
    assert answer["kernel"] == "4.19.0-27-amd64"
    assert answer["boot_flags"] == ["pti=on", "spectre_v2=retpoline"]
    assert [answer["cpu"][key] for key in ("pcid", "invpcid", "hypervisor", "smt")] == [False, False, True, True]
    meltdown = {"state": "mitigated", "status": "Mitigation: PTI", "mechanisms": ["pti"]}
    assert answer["vulnerabilities"]["meltdown"] == meltdown
    assert answer["mechanisms"] == ["pti", "verw", "retpoline"]
    assert all(collector["up"] for collector in answer["collectors"].values())
    assert (answer["probes"], answer["load"]["iops"], answer["load"]["cpu_ratios"]) == ({}, None, None)


def test_it_measures_this_host(run):
    answer = json.loads(run("check", "--format=json").stdout)
    assert answer["kernel"] == platform.release()
    assert sum(answer["load"]["cpu_ratios"].values()) == pytest.approx(1)
    probe = answer["probes"]["syscall"]
    assert 0 < probe["quiet_seconds"] <= probe["seconds"]
    if platform.machine() == "x86_64":
        assert 0 < probe["floor_low_seconds"] <= probe["floor_seconds"] <= probe["floor_high_seconds"]
        assert probe["overhead"]["low"] <= probe["overhead"]["ratio"] <= probe["overhead"]["high"]
        assert probe["overhead"]["basis"] == "modelled"


def test_without_the_vulnerabilities_folder_there_is_a_timing_but_no_overhead(run, host):
    shutil.rmtree(host.folder / "sys/devices/system/cpu/vulnerabilities")
    done = run("check", "--format=prometheus", *host.flags)
    metrics = Metrics(done.stdout)
    assert (done.returncode, metrics.up("vulnerabilities")) == (0, 0)
    assert metrics.get("mitigation_probe_operation_seconds", probe="syscall") > 0
    assert "overhead_ratio" not in done.stdout and "mechanism_active" not in done.stdout


def test_prometheus_text_suits_a_textfile_collector(run, host):
    metrics = Metrics(run("check", "--format=prometheus", "--duration=0s", *host.flags).stdout)
    assert metrics.get("mitigation_cpu_seconds_total", mode="system") == 180
    assert all(name.startswith("mitigation_") for name, _, _ in metrics.samples)


@pytest.mark.parametrize(
    "on_terminal, variables, coloured",
    [(True, {}, True), (False, {}, False), (True, {"NO_COLOR": "1"}, False), (True, {"TERM": "dumb"}, False)],
)
def test_colour_only_on_a_terminal(run, host, on_terminal, variables, coloured):
    screen, output = pty.openpty() if on_terminal else os.pipe()
    environment = {**ENVIRONMENT, "TERM": "xterm", "NO_COLOR": "", **variables}
    run("check", "--duration=0s", *host.flags, stdout=output, env=environment)
    text = os.read(screen, 4096)
    os.close(screen)
    os.close(output)
    assert b"meltdown" in text and (b"\x1b[" in text) == coloured


def test_output_that_cannot_be_written_is_a_failure(run):
    with open("/dev/full", "w") as full:
        done = run("check", "--duration=0s", stdout=full)
    assert done.returncode == 1 and "cannot write" in done.stderr


def test_outside_text_cannot_turn_a_line_around(run, host):
    host.write("proc/cpuinfo", "processor : 0\nvendor_id : GenuineIntel\nmodel name : Xeon\u202e51\u2066\n".encode())
    assert "Xeon\ufffd51\ufffd" in run("check", "--duration=0s", *host.flags).stdout
