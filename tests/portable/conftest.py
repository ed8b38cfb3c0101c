"""The packages are made once, and one guest serves all the tests."""
import shutil
import tarfile
from pathlib import Path

import pytest
from guest import output_of
from image import base_system, second_disk
from machine import Machine
from support import ROOT, free_port


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """By the ending of their names. `higher.rpm` is the same program as a higher version."""

    def pack(*version):
        folder = tmp_path_factory.mktemp("packages")
        paths = output_of(ROOT / "tools/package", "--portable", *version).splitlines()
        return {Path(path).suffix[1:]: Path(shutil.copy(path, folder)) for path in paths}

    higher = pack("999.0")  # first, so that the true ones are what stays in build/
    return pack() | {"higher.rpm": higher["rpm"]}


@pytest.fixture(scope="session")
def unpacked(packages, tmp_path_factory):
    """The archive's top folder."""
    folder = tmp_path_factory.mktemp("unpacked")
    with tarfile.open(packages["gz"]) as archive:
        archive.extractall(folder)
    [top] = folder.iterdir()
    return top


@pytest.fixture(scope="session")
def machine(packages, tmp_path_factory):
    """A Debian 12 with rpm and sshd. It reaches nothing, and `ssh_port` on our loopback leads to it."""
    folder = tmp_path_factory.mktemp("machine")
    base = base_system("rpm", "openssh-server", "python3", "iproute2")
    disk = second_disk(folder, folder, {"package.rpm": packages["rpm"], "higher.rpm": packages["higher.rpm"]})
    port = free_port()
    nic = f"user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:{port}-10.0.2.15:22"
    with Machine(base, disk, folder / "console.log", nic) as booted:
        booted.ssh_port = port
        booted.wait_for_boot()
        yield booted
