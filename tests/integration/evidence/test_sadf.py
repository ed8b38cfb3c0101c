"""`report --csv` on what sysstat's own sadf writes of this machine."""
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import cannot_run

SADC = Path("/usr/lib/sysstat/sadc")
FORMS = ["-d", "-d -h", "-d -U", "-d -t", "-d -T", "-d -C", "-p", "-p -U", "-p -C"]
ACTIVITIES = ["-u -b -n DEV", "-u ALL -P ALL -w -b -r -n DEV"]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A few seconds, a comment, a restart, and a few more."""
    if not SADC.exists() or not shutil.which("sadf"):
        cannot_run("sysstat is not installed")
    path = tmp_path_factory.mktemp("sysstat") / "sa"
    for arguments in (["-S", "XALL", "1", "4"], ["-C", "patched; rebooting"], [], ["1", "3"]):
        subprocess.run([SADC, *arguments, path], check=True)
    return path


def sadf(recording, form, activities):
    command = ["sadf", *form.split(), recording, "--", *activities.split()]
    return subprocess.check_output(command, text=True, env={"PATH": "/usr/bin", "TZ": "UTC"})


@pytest.fixture(scope="module")
def truth(recording):
    """The means by sadf's JSON, which the exporter does not read."""
    document = json.loads(sadf(recording, "-j", "-u -b -n DEV"))
    samples = [sample for sample in document["sysstat"]["hosts"][0]["statistics"] if sample]

    def mean(figure):
        return sum(map(figure, samples)) / len(samples)

    return {
        "system": mean(lambda sample: sample["cpu-load"][0]["system"]),
        "cpu": mean(lambda sample: sum(sample["cpu-load"][0][mode] for mode in ("user", "nice", "system"))),
        "iops": mean(lambda sample: sample["io"]["tps"]),
        "tps": mean(lambda sample: sum(device["rxpck"] for device in sample["network"]["net-dev"])),
        "last": "{date}T{time}Z".format(**samples[-1]["timestamp"]),
    }


def means_in(answer, text, truth):
    """All of the recording lies in one bin of the window before."""
    after = subprocess.check_output(["date", "-d", f"{truth['last']} + 1 minute", "+%s"], text=True).strip()
    found = answer("report", "--csv=-", f"--patched-at={after}", input=text)
    return {name: signal["before"] for name, signal in found["signals"].items()}


@pytest.mark.xdist_group("sadf")
@pytest.mark.parametrize("activities", ACTIVITIES)
@pytest.mark.parametrize("form", FORMS)
def test_each_form_for_databases_is_read(answer, recording, truth, form, activities):
    means = means_in(answer, sadf(recording, form, activities), truth)
    for name in ("system", "cpu", "iops", "tps"):
        assert means[name] == pytest.approx(truth[name], abs=0.05), name


@pytest.mark.xdist_group("sadf")
@pytest.mark.parametrize("form", ["-d", "-d -h", "-p"])
def test_every_activity_at_once_is_read(answer, recording, truth, form):
    assert means_in(answer, sadf(recording, form, "-A"), truth)["cpu"] == pytest.approx(truth["cpu"], abs=0.05)


@pytest.mark.xdist_group("sadf")
@pytest.mark.parametrize("form, name", [("-j", "JSON"), ("-x", "XML"), ("-r", "raw form")])
def test_the_other_forms_are_named(run, recording, form, name):
    done = run("report", "--csv=-", input=sadf(recording, form, "-u"))
    assert f"sadf's {name}; export the same day with sadf -d" in done.stderr
    assert "sar's binary file" in run("report", f"--csv={recording}").stderr
