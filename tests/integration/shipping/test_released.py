"""What a release offered keeps working. tests/released/README.md says how its lists are made."""
import json
import os
import re
import shutil
import subprocess

import pytest
from prometheus import rules_in
from simulation import simulate, to_csv
from support import ENVIRONMENT, ROOT

RELEASES = ROOT / "tests/released"
FORMATS = ROOT / "tests/formats"
COMMANDS = ["", *"check measure forecast diagnose report rollout epochs".split(), "history export", "history import"]
SHORT_WINDOWS = ["--compare.before=2m", "--compare.settle=0s", "--compare.after=2m"]
# CHANGELOG.md has the upgrade step for each.
DEFAULTS_CHANGED = {"--probe.budget SHARE=0.0005": "--probe.budget SHARE=0.0002"}
# The keys of these objects are the host's, and not ours.
OPEN_OBJECTS = ["vulnerabilities", "by_mechanism", "transactions_per_second_by_database", "core_types"]


def assert_still_offered(kind, offered, is_as_good=lambda released, offered: False):
    if release := os.environ.get("RECORD_RELEASE"):
        (RELEASES / release).mkdir(exist_ok=True)
        (RELEASES / release / f"{kind}.txt").write_text("".join(f"{line}\n" for line in sorted(set(offered))))
    lists = list(RELEASES.glob(f"*/{kind}.txt"))
    assert lists
    for released in lists:
        gone = set(released.read_text().splitlines()) - set(offered)
        assert {line for line in gone if not any(is_as_good(line, one) for one in offered)} == set()


def is_same_end_of_interval(released, offered):
    """Version 0.1.0 approximated Student's t."""
    (path, before), (other_path, now) = released.rsplit(" ", 1), offered.rsplit(" ", 1)
    is_end = path == other_path and path.endswith((".low", ".high"))
    return is_end and 1 + float(now) == pytest.approx(1 + float(before), rel=1e-4)


def leaves_in(value, path):
    """Each value's path, and the value."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves_in(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from leaves_in(inner, f"{path}[{index}]")
    if not isinstance(value, dict | list) or not value:
        yield path, value


def fields_in(document, command):
    for path, _ in leaves_in(document, command):
        path = re.sub(rf"\.({'|'.join(OPEN_OBJECTS)})\.[^.]+", r".\1.*", re.sub(r"\[\d+]", "", path))
        # Which probes run, and which have a floor, depends on the CPU.
        parts = re.sub(r"\.probes\.(?!syscall)\w+\..*", ".probes", path).split(".")
        yield from (".".join(parts[:end]) for end in range(2, len(parts) + 1))


def test_the_commands_and_flags_with_their_defaults(binary):
    def flags_of(command):
        text = subprocess.check_output([binary, *command.split(), "--help"], text=True)
        return [f"{command} {flag}".strip() for flag in re.findall(r"^  (--\S+(?: \S+)*)", text, re.MULTILINE)]

    def is_as_good(released, offered):
        return offered.startswith(released + " (Env:") or offered == DEFAULTS_CHANGED.get(released)

    assert_still_offered("flags", [flag for command in COMMANDS for flag in flags_of(command)], is_as_good)


def test_the_metrics_with_their_types_and_labels():
    # A unit test holds this page to the exporter's own table.
    rows = re.findall(r"^\| `(\w+)` \| (\w+) \|(.*?)\|", (ROOT / "docs/metrics.md").read_text(), re.MULTILINE)
    assert_still_offered(
        "metrics", [" ".join([name, kind, *re.findall(r"\w+", labels)]) for name, kind, labels in rows]
    )


def test_the_recording_rules_and_alerts():
    rules = [*rules_in("rules.yml"), *rules_in("alerts.yml")]
    assert_still_offered("rules", [rule.get("record") or rule["alert"] for rule in rules])


@pytest.mark.usefixtures("privilege")
def test_the_json_fields_of_check_and_measure(postgres, answer, binary, host, syscall_mix):
    postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
    postgres.client("pgbench", "-n", "-S", "-T", "90", postgres.admin("shop"))
    mitigated = f"--path.sysfs={host.folder}/sys"
    checked = answer("check", "--duration=4s", mitigated, dsn=postgres.dsn)
    command = [binary, "measure", "--host", "--format=json", mitigated, "--", syscall_mix, "share", "1", "2"]
    measured = json.loads(subprocess.run(command, env=ENVIRONMENT, stderr=subprocess.PIPE, check=True).stderr)
    advised = {"advice": answer("check", "--duration=0s", *host.flags)["advice"]}
    assert_still_offered(
        "check-fields", [*fields_in(checked, "check"), *fields_in(advised, "check"), *fields_in(measured, "measure")]
    )


def test_the_json_fields_of_report_and_epochs(regressed_host, answer):
    from_csv = answer("report", "--csv=-", input=to_csv(simulate(step=7200)))
    fields = [*fields_in(answer("report"), "report"), *fields_in(from_csv, "report")]
    assert_still_offered("report-fields", [*fields, *fields_in(answer("epochs"), "epochs")])


@pytest.mark.parametrize("stored", ["history-1.db", "history-1.json"])
def test_a_stored_history_gives_the_figures_that_it_gave(run, answer, state, stored):
    state.mkdir(parents=True)
    if stored.endswith(".db"):
        shutil.copy(FORMATS / stored, state / "history.db")
    else:
        assert run("history", "import", FORMATS / stored).returncode == 0
    leaves = [leaf for command in ("epochs", "report") for leaf in leaves_in(answer(command, *SHORT_WINDOWS), command)]
    assert_still_offered(
        "history-1-figures",
        [
            f"{path} {value:.6g}" if isinstance(value, float) else f"{path} {json.dumps(value)}"
            for path, value in leaves
        ],
        is_same_end_of_interval,
    )


def test_a_stored_reference_file_is_read(answer):
    assert answer("check", "--duration=0s", f"--reference.file={FORMATS}/reference-1.json")["kernel"]
