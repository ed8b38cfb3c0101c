"""What `cmake --install` leaves, and whether the manual still fits the program."""
import re
import subprocess

from prometheus import rules_in
from support import ROOT, program

COMMANDS = ([], ["check"], ["measure"], ["report"], ["rollout"], ["epochs"], ["diagnose"])
SETTINGS_THAT_INSTALL_SECCOMP = (
    r"^(SystemCall|Restrict|ProtectKernel|ProtectClock|ProtectHostname|LockPersonality|MemoryDenyWriteExecute"
    r"|PrivateDevices|DynamicUser)"
)


def test_the_installed_unit_is_valid_and_runs_the_installed_program(installed):
    unit = installed / "lib/systemd/system/mitigation_exporter.service"
    started = re.search(r"^ExecStart=(\S+)", unit.read_text(), re.MULTILINE)[1]
    assert started == str(installed / "bin/mitigation_exporter")
    assert subprocess.check_output([started, "--version"]).startswith(b"mitigation_exporter ")
    subprocess.run([program("systemd-analyze"), "verify", "--man=no", "--recursive-errors=no", unit], check=True)
    assert not re.search(SETTINGS_THAT_INSTALL_SECCOMP, unit.read_text(), re.MULTILINE)
    subprocess.run([program("systemd-analyze"), "security", "--offline=true", "--threshold=60", unit], check=True)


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
    manual = (ROOT / "docs/commands.md").read_text()
    usage = "".join(run(*command, "--help").stdout for command in COMMANDS)
    flags = re.findall(r"^  (--[\w.-]+) ", usage, re.MULTILINE)
    switches = re.findall(r"--\[no-\](?:collector|probe)\.(\w+)", usage)
    switches += re.findall(r"--\[no-\]web\.[\w-]+", usage)
    assert "--duration" in flags and "syscall" in switches
    assert [name for name in flags + switches if f"`{name}" not in manual] == []


def test_the_manual_names_no_metric_that_does_not_exist():
    declared = set(re.findall(r"`(mitigation_\w+)`", (ROOT / "docs/metrics.md").read_text()))
    declared |= {rule["record"].split(":")[1] for rule in rules_in("rules.yml")}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        assert (
            set(re.findall(r"\bmitigation_(?!exporter|prof\b|peer\b|fork\b|wait\b)\w+", page.read_text())) <= declared
        ), page


def test_the_zabbix_template_the_manifests_and_the_playbook_are_installed(installed):
    playbook = [*ROOT.glob("ansible/**/*.yml"), *ROOT.glob("ansible/*/*.py")]
    for path in [ROOT / "dashboards/zabbix/template.yaml", *ROOT.glob("kubernetes/*"), *playbook]:
        assert (installed / "share/doc/mitigation_exporter" / path.relative_to(ROOT)).read_text() == path.read_text()
