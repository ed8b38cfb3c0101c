"""What `cmake --install` leaves, and whether the manual still fits the program."""
import re
import subprocess

import pytest
from prometheus import rules_in
from support import ROOT, SETTINGS_AFTER_SYSTEMD_239, program

COMMANDS = ([], ["check"], ["measure"], ["report"], ["rollout"], ["epochs"], ["diagnose"])
SETTINGS_THAT_INSTALL_SECCOMP = (
    r"^(SystemCall|Restrict|ProtectKernel|ProtectClock|ProtectHostname|LockPersonality|MemoryDenyWriteExecute"
    r"|PrivateDevices|DynamicUser)"
)
# Before you add a setting here, look up in systemd's manual which version brought it.
SETTINGS_OF_SYSTEMD_239 = """Description Documentation After WantedBy Type User StateDirectory Environment
EnvironmentFile ExecStart ExecReload Restart RestartSec RestartPreventExitStatus TimeoutStopSec TimeoutStartSec
WatchdogSec LimitCORE MemoryMax TasksMax Nice AmbientCapabilities CapabilityBoundingSet NoNewPrivileges ProtectSystem
ProtectHome ProtectControlGroups PrivateMounts PrivateTmp RemoveIPC DevicePolicy UMask ReadOnlyPaths
InaccessiblePaths"""


def test_the_installed_unit_is_valid_and_runs_the_installed_program(installed):
    unit = installed / "lib/systemd/system/mitigation_exporter.service"
    started = re.search(r"^ExecStart=(\S+)", unit.read_text(), re.MULTILINE)[1]
    assert started == str(installed / "bin/mitigation_exporter")
    assert subprocess.check_output([started, "--version"]).startswith(b"mitigation_exporter ")
    subprocess.run([program("systemd-analyze"), "verify", "--man=no", "--recursive-errors=no", unit], check=True)
    assert not re.search(SETTINGS_THAT_INSTALL_SECCOMP, unit.read_text(), re.MULTILINE)
    subprocess.run([program("systemd-analyze"), "security", "--offline=true", "--threshold=60", unit], check=True)


def test_the_unit_asks_for_no_admin_capability_and_systemd_239_lacks_only_hardening(installed):
    unit = (installed / "lib/systemd/system/mitigation_exporter.service").read_text()
    settings = re.findall(r"^(\w+)=(.*)", unit, re.MULTILINE)
    granted = {name for key, value in settings if "Capabilit" in key for name in value.split()}
    assert granted == {"CAP_PERFMON", "38", "CAP_SYSLOG"}
    assert {key for key, _ in settings} - set(SETTINGS_OF_SYSTEMD_239.split()) == set(SETTINGS_AFTER_SYSTEMD_239)


def generator_adds_admin(folder, version, last_capability, level, configured=None):
    """As at boot, on made-up files in a mount namespace."""
    files = {
        "proc/version": f"Linux version {version}",
        "proc/sys/kernel/cap_last_cap": last_capability,
        "proc/sys/kernel/perf_event_paranoid": level,
        "run/sysctl.d/zz-test.conf": configured or "",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
    script = 'mount --bind "$1/run" /run && mount --bind "$1/proc" /proc && exec "$0" "$1/made"'
    if (folder / "systemd").exists():
        script = f'mount --bind "$1/systemd" /usr/lib/systemd && {script}'
    subprocess.run(["unshare", "--mount", "sh", "-c", script, ROOT / "systemd/generator.sh", folder], check=True)
    written = "".join(file.read_text() for file in folder.glob("made/mitigation_exporter.service.d/*.conf"))
    return "AmbientCapabilities=CAP_SYS_ADMIN" in written


@pytest.mark.usefixtures("privilege")
@pytest.mark.parametrize(
    "version, last_capability, level, configured, needs_admin",
    [
        ("4.18.0-553.el8_10.x86_64 (Red Hat 8.5.0-22)", 39, 2, None, False),
        ("4.18.0-193.el8.x86_64 (Red Hat 8.3.1-5)", 37, 2, None, True),
        ("5.14.0-503.el9.x86_64 (Red Hat 11.5.0-2)", 40, 3, None, False),
        ("5.4.0-200-generic (Ubuntu 9.4.0-1ubuntu1)", 37, 0, None, False),
        ("6.8.0-51-generic (Ubuntu 13.3.0-6ubuntu2)", 40, 4, None, True),
        ("6.8.0-51-generic (Ubuntu 13.3.0-6ubuntu2)", 40, 3, None, False),
        ("6.1.0-58-amd64 (Debian 12.2.0-14)", 40, 3, None, True),
        ("6.1.0-58-amd64 (Debian 12.2.0-14)", 40, 2, None, False),
        ("6.1.0-58-amd64 (Debian 12.2.0-14)", 40, 3, "kernel.perf_event_paranoid = 2", False),
        ("6.1.0-58-amd64 (Debian 12.2.0-14)", 40, 2, "-kernel/perf_event_paranoid=3", True),
        ("6.1.0-58-amd64 (Debian 12.2.0-14)", 40, 3, "# kernel.perf_event_paranoid = 2", True),
    ],
)
def test_the_generator_adds_admin_only_where_the_kernel_needs_it(
    tmp_path, version, last_capability, level, configured, needs_admin
):
    assert generator_adds_admin(tmp_path, version, last_capability, level, configured) == needs_admin


@pytest.mark.usefixtures("privilege")
@pytest.mark.parametrize("known, needs_admin", [("cap_audit_read", True), ("cap_audit_read cap_perfmon", False)])
def test_the_generator_adds_admin_where_systemd_239_cannot_grant_perfmon(tmp_path, known, needs_admin):
    (tmp_path / "systemd").mkdir()
    (tmp_path / "systemd/libsystemd-shared-239.so").write_text(known.replace(" ", "\0"))
    assert generator_adds_admin(tmp_path, "5.15.0-300.el8uek.x86_64 (Red Hat 11.2.1-9)", 40, 2) == needs_admin


def test_the_man_page_has_every_flag_and_its_meaning(installed, run):
    page = (installed / "share/man/man1/mitigation_exporter.1").read_text()
    page = re.sub(r"\\(&|f[BR])", "", page).replace("\\-", "-")
    usage = "".join(run(*command, "--help").stdout for command in COMMANDS)
    entries = re.findall(r"^  (--\S+.*?)(?:  +|\n +)(\S.*)", usage, re.MULTILINE)
    assert len(entries) == usage.count("\n  --") > 0
    assert [flag for flag, meaning in entries if f".TP\n{flag}\n{meaning}\n" not in page] == []
    assert ".SS history import\n" in page


def test_bash_completes_commands_flags_and_choices(installed):
    def offers(*words):
        script = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); . "$0"; _mitigation_exporter "$1" "${@: -1}" "${@: -2:1}"'
        completion = installed / "share/bash-completion/completions/mitigation_exporter"
        command = ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', completion, installed / "bin/mitigation_exporter"]
        return set(subprocess.check_output([*command, *words], text=True).split())

    assert offers("") == {"serve", "check", "measure", "forecast", "report", "rollout", "epochs", "history", "diagnose"}
    assert offers("history", "") == {"export", "import"}
    assert offers("--no-prof") == {"--no-profiler"}
    assert offers("--dur") == set() and offers("check", "--dur") == {"--duration"}
    assert offers("check", "--web.li") == {"--web.listen-address"}
    assert offers("report", "--format", "") == offers("report", "--format", "=", "") == {"text", "json", "html"}
    assert offers("--log.level", "d") == {"debug"}
    assert offers("measure", "--", "ls", "--ho") == set()


def test_the_manual_names_every_flag_collector_and_probe(run):
    manual = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    usage = "".join(run(*command, "--help").stdout for command in COMMANDS)
    flags = re.findall(r"^  (--[\w.-]+) ", usage, re.MULTILINE)
    switches = re.findall(r"--\[no-\](?:collector|probe)\.(\w+)", usage)
    switches += re.findall(r"--\[no-\]web\.[\w-]+", usage)
    assert "--duration" in flags and "syscall" in switches
    assert [flag for flag in flags if not re.search(rf"[` ]{re.escape(flag)}(?![\w-]|\.\w)", manual)] == []
    assert [name for name in switches if f"`{name}`" not in manual] == []


def test_the_manual_names_no_metric_that_does_not_exist():
    declared = set(re.findall(r"`(mitigation_\w+)`", (ROOT / "docs/metrics.md").read_text()))
    declared |= {rule["record"].split(":")[1] for rule in rules_in("rules.yml")}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        assert (
            set(re.findall(r"\bmitigation_(?!exporter|prof\b|peer\b|fork\b|wait\b)\w+", page.read_text())) <= declared
        ), page


def test_the_zabbix_template_the_manifests_and_the_playbook_are_installed(installed):
    playbook = [*ROOT.glob("ansible/**/*.yml"), *ROOT.glob("ansible/*/*.py"), *ROOT.glob("ansible/**/*.j2")]
    for path in [ROOT / "dashboards/zabbix/template.yaml", *ROOT.glob("kubernetes/*"), *playbook]:
        assert (installed / "share/doc/mitigation_exporter" / path.relative_to(ROOT)).read_text() == path.read_text()
