"""The `forecast` command, on this machine's own work and a made-up Skylake's files."""
import json
import shutil
import subprocess
import time

import pytest
from support import ENVIRONMENT, ROOT, SHORT_STEPS

LINES = {
    "l1tf": "Mitigation: PTE Inversion",
    "mds": "Mitigation: Clear CPU buffers; SMT Host state unknown",
    "retbleed": "Mitigation: IBRS",
    "spec_store_bypass": "Mitigation: Speculative Store Bypass disabled via prctl",
    "spectre_v2": "Mitigation: IBRS; IBPB: conditional; STIBP: conditional; RSB filling",
}
CONFIG = "".join(
    f"CONFIG_{name}=y\n"
    for name in ("PAGE_TABLE_ISOLATION", "RETPOLINE", "CPU_IBRS_ENTRY", "CALL_DEPTH_TRACKING", "HAVE_ARCH_KGDB")
)


@pytest.fixture
def skylake(tmp_path):
    """Flags that show such a host, with this machine's CPU time."""
    shutil.copytree(ROOT / "tests/hosts/pti-without-pcid", root := tmp_path / "skylake")
    for name, line in LINES.items():
        (root / "sys/devices/system/cpu/vulnerabilities" / name).write_text(line + "\n")
    (root / "sys/devices/system/cpu/smt/active").write_text("1\n")
    (root / "proc/cmdline").write_text("ro quiet\n")
    (root / "proc/sys/kernel/osrelease").write_text("6.12.0\n")
    (root / "proc/cpuinfo").write_text(
        "processor : 0\nvendor_id : GenuineIntel\ncpu family : 6\nmodel : 85\nmodel name : Xeon <b>\nstepping : 4\n"
        "flags : hypervisor pcid pti ibrs ibpb stibp ssbd md_clear\n"
    )
    (root / "boot").mkdir()
    (root / "boot/config-6.12.0").write_text(CONFIG)
    for name in ("stat", "vmstat"):
        (root / "proc" / name).unlink()
        (root / "proc" / name).symlink_to(f"/proc/{name}")
    return [f"--path.procfs={root}/proc", f"--path.sysfs={root}/sys", "--no-profiler"]


@pytest.fixture
def calls(syscall_mix):
    with subprocess.Popen([syscall_mix, "share", "0.9", "300"], stdout=subprocess.DEVNULL) as load:
        yield
        load.kill()


@pytest.fixture
def forecast_command(binary):
    def run_to_end(*arguments):
        return subprocess.run([binary, "forecast", *arguments], capture_output=True, text=True, env=ENVIRONMENT)

    return run_to_end


def test_the_table_has_cheaper_and_stronger_settings_for_one_workload(answer, skylake, calls):
    forecast = answer("forecast", *skylake, "--duration=1s")
    options = {option["flags"]: option for option in forecast["options"]}
    now, stuffing = forecast["now"], options["retbleed=stuff"]
    assert stuffing["mechanisms"] == ["pti", "verw", "retpoline", "call_depth_tracking"]
    assert stuffing["exposes"] == ["retbleed"] and all(one["still_mitigated"] for one in stuffing["exposure"])
    assert options["spec_store_bypass_disable=on"]["exposes"] == []
    assert options["mitigations=off"]["overhead"]["high"] == 0
    assert options["mitigations=off"]["saving"]["ratio"] == pytest.approx(now["ratio"])
    assert options["pti=off"]["overhead"]["ratio"] < now["ratio"] and options["pti=off"]["exposes"] == ["meltdown"]
    assert options["spec_store_bypass_disable=on"]["cores_saved"]["cores"] < 0
    assert options["nosmt"]["saving"] is None and options["nosmt"]["cores_saved"] is None
    assert options["nosmt"]["smt"]["on"] is False and forecast["workload"]["from"] == "now"


def test_the_kernels_build_goes_with_the_host_to_other_machines(run, answer, skylake, tmp_path):
    stuffing = ["--duration=0s", "--boot-flags=spectre_v2=retpoline retbleed=stuff"]
    state = run("check", "--format=json", "--duration=0s", *skylake).stdout
    (other := tmp_path / "other.json").write_text(state)
    assert answer("forecast", f"--other-host={other}", *stuffing)["options"][0]["unknown_kernel_options"] == []
    run("diagnose", "--duration=1s", f"--output={tmp_path}/diagnosis.json", *skylake)
    replayed = answer("check", f"--replay={tmp_path}/diagnosis.json")
    assert replayed["kernel_options"] == json.loads(state)["kernel_options"] is not None

    (tmp_path / "skylake/boot/config-6.12.0").unlink()
    text = " ".join(run("forecast", *skylake, *stuffing).stdout.split())
    assert "perhaps Retbleed, a local program" in text and "CONFIG_MITIGATION_CALL_DEPTH_TRACKING" in text


def test_check_warns_of_an_open_flaw_beside_a_flag_that_has_no_rule(run, skylake, tmp_path):
    (tmp_path / "skylake/proc/cmdline").write_text("nopti gather_data_sampling=someday clearcpuid=600\n")
    (tmp_path / "skylake/sys/devices/system/cpu/vulnerabilities/meltdown").write_text("Vulnerable\n")
    cpuinfo = tmp_path / "skylake/proc/cpuinfo"
    cpuinfo.write_text(cpuinfo.read_text().replace(" pti", ""))
    text = " ".join(run("check", "--duration=0s", *skylake).stdout.split())
    assert "Through Meltdown, a local program" in text and "no rule for gather_data_sampling=someday and clear" in text


def test_a_command_is_forecast_on_another_host_and_keeps_its_status(
    run, forecast_command, skylake, syscall_mix, tmp_path
):
    (other := tmp_path / "other.json").write_text(run("check", "--format=json", "--duration=0s", *skylake).stdout)
    command = ["--", "sh", "-c", f"{syscall_mix} work 0 2000000 >/dev/null; exit 7"]
    done = forecast_command(f"--other-host={other}", "--boot-flags=pti=off", "--boot-flags", "mds=off", *command)
    text = " ".join(done.stdout.split())
    assert done.returncode == 7 and "The figures are for this command" in text and "which has Xeon <b>" in text
    assert "Through Meltdown and MDS, a local program could attack the kernel." in text


def test_either_file_of_another_host_gives_the_same_reboots(run, answer, skylake, tmp_path):
    def reboots_by(*command):
        (other := tmp_path / "other.json").write_text(run(*command, "--duration=0s", *skylake).stdout)
        options = answer("forecast", f"--other-host={other}", "--duration=0s", "--no-profiler")["options"]
        return {str(option["flags"]): option["exposes"] for option in options}

    by_check = reboots_by("check", "--format=json")
    assert len(by_check) > 3 and any(by_check.values())
    assert reboots_by("diagnose") == reboots_by("diagnose", "--no-probes") == by_check


@pytest.mark.parametrize("collector, cause", [("vulnerabilities", "which mitigations"), ("cpuinfo", "which CPU")])
def test_a_diagnosis_without_the_hosts_state_is_refused(run, forecast_command, skylake, tmp_path, collector, cause):
    diagnosis = run("diagnose", "--duration=0s", f"--no-collector.{collector}", *skylake).stdout
    (other := tmp_path / "other.json").write_text(diagnosis)
    done = forecast_command(f"--other-host={other}", "--duration=0s")
    assert done.returncode == 2 and cause in done.stderr


def test_an_unknown_flag_is_refused_before_the_command_runs(forecast_command, skylake, tmp_path):
    done = forecast_command(*skylake, "--boot-flags=retbleed=fast", "--", "touch", tmp_path / "ran")
    assert done.returncode == 2 and "no rule for retbleed=fast" in done.stderr and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "text, cause",
    [
        ("Host\n  Kernel", "line 1 is not valid JSON"),
        ("{}", "not written by `check --format json`"),
        (json.dumps({"vulnerabilities": {"mds": {"status": 3}}}), '"status" cannot be a number'),
        (
            json.dumps({"vulnerabilities": {"meltdown": {"status": "Mitigation: PTI"}}, "cpu": {}}),
            "not Intel's or AMD's",
        ),
    ],
)
def test_another_hosts_file_is_refused_with_the_cause(forecast_command, tmp_path, text, cause):
    (tmp_path / "other.json").write_text(text)
    done = forecast_command(f"--other-host={tmp_path}/other.json")
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize(
    "garble",
    [
        lambda check: check["vulnerabilities"]["meltdown"].update(status="Mitigxtion; PTI"),
        lambda check: check["vulnerabilities"]["meltdown"].update(status="Not affected"),
        lambda check: check["vulnerabilities"]["meltdown"].update(status="Mitigation: P\0I"),
        lambda check: check["vulnerabilities"]["meltdown"].update(state="fine"),
        lambda check: check["vulnerabilities"]["meltdown"].pop("status"),
        lambda check: check.update(kernel="six"),
        lambda check: check.update(probes=[]),
        lambda check: check.update(probes={"syscall": {"seconds": -1, "quiet_seconds": 1e9}}),
        lambda check: check["load"].update(cpus=0),
    ],
)
def test_a_garbled_file_of_another_host_is_refused(answer, forecast_command, skylake, tmp_path, garble):
    garble(check := answer("check", "--duration=0s", *skylake))
    (tmp_path / "other.json").write_text(json.dumps(check))
    done = forecast_command(f"--other-host={tmp_path}/other.json", "--duration=0s")
    assert done.returncode == 2 and "the file is damaged" in done.stderr


@pytest.mark.slow
def test_serving_shows_the_table_and_the_saving_and_records_the_workload(serve, answer, skylake, calls, tmp_path):
    # It has IBRS by a flag, though its CPU has no need of that.
    (tmp_path / "skylake/proc/cmdline").write_text("spectre_v2=ibrs\n")
    (tmp_path / "skylake/sys/devices/system/cpu/vulnerabilities/retbleed").write_text("Not affected\n")
    exporter = serve(*skylake, SHORT_STEPS, "--probe.budget=0.01")
    metrics = exporter.until(lambda found: found.by("mitigation_forecast_saving_cores", "flags"))
    saving, low, high = (metrics.by(f"mitigation_forecast_saving{end}_cores", "flags") for end in ("", "_low", "_high"))
    [flags] = saving
    assert flags == "spectre_v2=auto" and low[flags] < saving[flags] < high[flags]
    page = exporter.open("/").read().decode()
    assert "With other boot flags" in page and "MDS, a local program could attack the kernel" in page
    time.sleep(9)
    exporter.stop()

    assert answer("forecast", *skylake)["workload"]["from"] == "history"
    assert answer("forecast", *skylake, "--duration=1s")["workload"]["from"] == "now"
