"""The Ansible role, over ssh, with the portable .deb."""
import base64
import json
import re
import subprocess

import pytest
from guest import output_of
from service import SETTINGS, Service
from support import ENVIRONMENT, ROOT, hashed

AWKWARD = """a "b" $HOME `c` \\ 'd' %i"""


@pytest.fixture
def play(machine, packages, tmp_path):
    output_of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    machine.run(f"mkdir -p /root/.ssh; echo '{(tmp_path / 'key.pub').read_text()}' >/root/.ssh/authorized_keys")
    machine.run("card=$(ls /sys/class/net | grep -vx lo); ip link set $card up; ip addr replace 10.0.2.15/24 dev $card")
    host = {
        "ansible_host": "127.0.0.1",
        "ansible_port": machine.ssh_port,
        "ansible_user": "root",
        "ansible_ssh_private_key_file": f"{tmp_path}/key",
        "ansible_ssh_args": f"-F /dev/null -o UserKnownHostsFile={tmp_path}/hosts -o StrictHostKeyChecking=accept-new",
        "ansible_python_interpreter": "/usr/bin/python3",
        "mitigation_exporter_package_dir": str(packages["deb"].parent),
    }
    (tmp_path / "ansible.cfg").write_text("[defaults]\ntimeout = 120\n[connection]\npipelining = true\n")
    # The developer's own settings could name real hosts.
    environment = {name: value for name, value in ENVIRONMENT.items() if not name.startswith("ANSIBLE_")}
    environment |= {"HOME": str(tmp_path), "LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}

    def run(**settings):
        own = {f"mitigation_exporter_{name}": value for name, value in settings.items()}
        (tmp_path / "inventory.json").write_text(json.dumps({"all": {"hosts": {"guest": host | own}}}))
        command = ["ansible-playbook", "-i", "inventory.json", "--diff", "-v", ROOT / "ansible/install.yml"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(command, cwd=tmp_path, env=environment, timeout=900, **streams).stdout

    return run


def changes_and_failures(output):
    return tuple(int(re.search(rf" {kind}=(\d+)", output)[1]) for kind in ("changed", "failed", "unreachable"))


def test_it_installs_and_configures_and_then_changes_nothing(machine, play, tmp_path):
    dsn = "host=/nowhere password='hunter2 \\'\" $x'"
    settings = {
        "basic_auth_users": {"monitor": hashed("secret")},
        "data_source_name": dsn,
        "disabled_collectors": ["disk"],
        "extra_args": [f"--app.counter=/{AWKWARD}"],
    }
    first = play(**settings)
    changes, *failures = changes_and_failures(first)
    assert changes > 0 and failures == [0, 0] and "hunter2" not in first, first

    service = Service(machine)
    started, process = service["InvocationID"], service["MainPID"]
    arguments, variables = (
        base64.b64decode(machine.run(f"base64 /proc/{process}/{name}")).decode().split("\0")
        for name in ("cmdline", "environ")
    )
    assert {"--no-collector.disk", f"--app.counter=/{AWKWARD}"} <= set(arguments)
    assert f"DATA_SOURCE_NAME={dsn}" in variables
    assert [machine.get(path).split()[1] for path in ("/healthz", "/metrics")] == ["200", "401"]
    assert machine.run(f"stat --format='%a %U' {SETTINGS}") == "600 root"

    second = play(**settings)
    assert changes_and_failures(second) == (0, 0, 0) and service["InvocationID"] == started, second

    # A failed upgrade may have replaced any of the files, so going back must install the old package again.
    (tmp_path / "mitigation-exporter_9_amd64.deb").write_text(
        "This is long enough for dpkg to see that it is no package."
    )
    failed = play(**settings, package_dir=str(tmp_path))
    assert changes_and_failures(failed)[1:] == (1, 0) and "not a Debian format archive" in failed, failed
    back = play(**settings)
    assert changes_and_failures(back)[1:] == (0, 0) and "Setting up mitigation-exporter" in back, back


def test_a_password_that_is_not_hashed_is_refused_and_not_shown(play):
    output = play(basic_auth_users={"monitor": "hunter2"})
    assert changes_and_failures(output) == (0, 1, 0) and "htpasswd" in output and "hunter2" not in output, output
