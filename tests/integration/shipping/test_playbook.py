"""The real ansible-playbook runs the shipped playbook on made-up hosts, and asks the real gate about made-up data."""
import json
import os
import runpy
import signal
import subprocess
from contextlib import suppress

import pytest
from support import ENVIRONMENT, ROOT, program, wait_for
from waves import END, FIRST, FIRST_AT, HOSTS, HOUR, NEW, OLD, SECOND, SECOND_AT, record

# The made-up patch step only writes a file.
PATCH = """
- name: Pretend to patch
  ansible.builtin.raw: cd {{ folder | quote }} && cp {{ boots | default('new') }} {{ inventory_hostname }}
"""


class Fleet:
    """Each host is a file that holds its kernel release."""

    def __init__(self, folder, binary):
        self.folder = folder
        self.data = folder / "the $HOME fleet; 'all'.csv"  # No shell may see this name.
        self.process = None
        self.host_settings = {host: {} for host in HOSTS}
        self.settings = {
            "rollout_kernel": NEW,
            "rollout_flags": [f"--csv={self.data}"],
            "rollout_waves": [3, "33%"],
            "rollout_at_once": 2,
            "rollout_program": str(binary),
            "rollout_patch_tasks": f"{folder}/patch.yml",
            "rollout_release_command": ["cat", "{{ folder }}/{{ inventory_hostname }}"],
            "rollout_ask_every_minutes": 0.005,
            "folder": str(folder),
            "ansible_connection": "local",
            "ansible_python_interpreter": "/usr/bin/python3",
        }
        (folder / "patch.yml").write_text(PATCH)
        (folder / "ansible.cfg").write_text("[defaults]\nnocows = 1\n[connection]\npipelining = true\n")
        self.boot([*HOSTS, "old"], OLD)
        self.boot(["new"], NEW)

    def boot(self, hosts, release):
        for host in hosts:
            (self.folder / host).write_text(release)

    def patched(self):
        return [host for host in HOSTS if (self.folder / host).read_text() == NEW]

    def start(self, **settings):
        (self.folder / "settings.json").write_text(json.dumps(self.settings | settings))
        (self.folder / "inventory.json").write_text(json.dumps({"all": {"hosts": self.host_settings}}))
        # The developer's own settings could name real hosts.
        environment = {name: value for name, value in ENVIRONMENT.items() if not name.startswith("ANSIBLE_")}
        environment |= {"HOME": str(self.folder), "LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
        environment |= {"ANSIBLE_REMOTE_TMP": f"{self.folder}/remote", "PYTHONUNBUFFERED": "1"}
        command = [program("ansible-playbook"), "-i", "inventory.json", "-e", "@settings.json"]
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [*command, ROOT / "ansible/rollout.yml"],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def output(self):
        return (self.folder / "log").read_text()

    def wait_until_said(self, words):
        wait_for(lambda: words in self.output() or self.process.poll() is not None, timeout=120)
        assert self.process.poll() is None, self.output()

    def succeeds(self):
        return self.process.wait(120) == 0

    def stop(self):
        if self.process and self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


@pytest.fixture
def fleet(tmp_path, binary):
    made = Fleet(tmp_path, binary)
    yield made
    made.stop()
    print(made.output())


def test_it_waits_through_a_wait_and_a_stale_go_and_goes_on_at_a_go(fleet):
    """An earlier run stopped after one host, which is too few for the gate ever to judge."""
    fleet.boot(["web1"], NEW)
    record(fleet.data, FIRST_AT + HOUR, patched_at={"web1": FIRST_AT})
    fleet.start()
    fleet.wait_until_said("The gate says wait.")
    assert fleet.patched() == FIRST

    record(fleet.data, SECOND_AT)
    fleet.wait_until_said(f"has not judged the new kernel on {', '.join(SECOND)}.")
    assert fleet.patched() == FIRST + SECOND

    record(fleet.data, END)
    assert fleet.succeeds()
    assert fleet.patched() == HOSTS
    assert fleet.output().count("The gate says go. ") == 2


def test_it_stops_at_a_hold_and_stays_stopped_after_a_rollback(fleet, run):
    record(fleet.data, FIRST_AT)
    fleet.start()
    fleet.wait_until_said("The gate says wait.")
    record(fleet.data, SECOND_AT, cost=0.3)
    assert not fleet.succeeds()
    assert fleet.patched() == FIRST
    answer = json.loads(run("rollout", *fleet.settings["rollout_flags"], "--format=json").stdout)["answer"]
    assert json.dumps(f"The gate says hold. {answer}", ensure_ascii=False)[:-1] in fleet.output()

    fleet.boot(FIRST, OLD)
    fleet.start()
    assert not fleet.succeeds()
    assert "The gate says hold." in fleet.output()
    assert fleet.patched() == []


def test_a_second_run_asks_first_and_fails_at_the_deadline(fleet):
    fleet.boot(FIRST, NEW)
    record(fleet.data, FIRST_AT + HOUR)
    fleet.start(rollout_deadline_hours=0.0002)
    assert not fleet.succeeds()
    assert "The deadline has passed, so no more hosts are patched. The gate says wait." in fleet.output()
    assert fleet.patched() == FIRST


def test_an_error_of_the_gate_stops_it_and_is_shown_as_text(fleet):
    (fleet.folder / "bad.csv").write_text("time,host,kernel,user,system\n{{ 6 * 7 }},web1,6.1,1,1\n")
    fleet.start(rollout_flags=["--csv=bad.csv"])
    assert not fleet.succeeds()
    assert "The gate failed with status" in fleet.output() and "{{ 6 * 7 }}" in fleet.output()
    assert fleet.patched() == []


def test_a_host_that_boots_the_old_kernel_stops_its_wave(fleet):
    """The gate has said go here, for hosts that it knows by other names or not at all."""
    fleet.boot(HOSTS[:4], NEW)
    record(fleet.data, SECOND_AT, names={"web1": "web1.example"})
    fleet.host_settings |= {"web1": {"rollout_name": "web1.example"}, "web4": {"rollout_unjudged": True}}
    fleet.host_settings["web5"] = {"boots": "old"}
    fleet.start(rollout_waves=[4], rollout_deadline_hours=0)
    assert not fleet.succeeds()
    assert f"The host runs {OLD} after its patch" in fleet.output()
    assert fleet.patched() == [*HOSTS[:4], "web6"]


def plan(sizes, done, pending, at_once):
    plan_waves = runpy.run_path(ROOT / "ansible/filter_plugins/plan_waves.py")["plan_waves"]
    return plan_waves(sizes, {"rollout_done": range(done), "rollout_pending": range(pending)}, at_once)


def test_no_batch_reaches_across_a_gate_and_a_second_run_keeps_the_waves():
    assert plan([5, "25%"], 0, 40, 8) == {"waves": [5, 10, 25], "batches": [5, 8, 2, 8, 8, 8, 1], "gates": [0, 5, 15]}
    assert plan([5, "25%"], 7, 33, "50%") == {"waves": [8, 25], "batches": [8, 20, 5], "gates": [0, 8]}


@pytest.mark.parametrize("sizes", [[], [2], [3, 5], ["100%"], [3, 0], [3, "half"]])
def test_waves_that_the_gate_cannot_judge_are_refused(sizes):
    with pytest.raises(Exception, match="cannot judge these waves|not a number of hosts"):
        plan(sizes, 0, 10, 1)
