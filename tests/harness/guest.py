"""A Debian kernel in QEMU, with no network, running one script on programs copied from this machine."""
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import ROOT, program

SUITE = "bookworm"
# The suites of the kernels that this system's own sources lack.
OTHER_SUITES = {"5.10": "bullseye", "6.16": "trixie-backports", "6.17": "trixie-backports", "7.3": "trixie-backports"}
INIT = """#!/usr/bin/bash
export PATH=/usr/bin:/applets
busybox mkdir -p /applets /proc /sys /dev /tmp
/usr/bin/busybox --install -s /applets
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
mkdir /dev/shm; chmod 1777 /tmp /dev/shm; chmod 755 /
ip link set lo up
# Prints a JSON value from stdin as one result.
result() { echo "RESULT $1 $(tr -d '\\n')"; }
(set -e; . /script)
echo "ENDED $?"
poweroff -f
"""


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def console_of(*command, timeout):
    # The guest's timers go by the wall clock, so with a small share of a CPU it does little but serve them. In a
    # session of its own it does not share one autogroup with every other test's load.
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT, "errors": "replace"}
    try:
        return output_of(*command, **streams, start_new_session=True, timeout=timeout)
    except subprocess.TimeoutExpired as late:
        return late.output.decode(errors="replace") + f"\nThe guest still ran after {timeout} s."


def mirror():
    wanted = (f"Release: {SUITE}", "Component: main")
    found = output_of("apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)", *wanted).split()
    assert found, f"apt has no source for Debian {SUITE}"
    return found[0]


def kernel_packages(version, apt_options):
    """Those of the newest build. Debian's later kernels have their image and config in packages of their own."""
    pattern = rf"^linux-(image|binary|base)-{re.escape(version)}\.[0-9].*[0-9]-cloud-amd64$"
    names = re.findall(r"^\S+", output_of("apt-cache", *apt_options, "search", "--names-only", pattern), re.MULTILINE)
    assert names, f"apt has no Linux {version}"
    newest = max(names, key=lambda name: [int(number) for number in re.findall(r"\d+", name)]).split("-", 2)[2]
    return [name for name in names if name.endswith(f"-{newest}")]


def debian_kernel(version="6.12"):
    """The folder of the unpacked package. It is only downloaded, never installed."""
    folder = ROOT / f"build/guest-kernel-{version}"
    if folder.exists():
        return folder
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        # Lists of our own: the system's may be stale, and only root can update them.
        Path(scratch, "lists").mkdir()
        settings = [f"Dir::State::lists={scratch}/lists", f"Dir::Cache={scratch}", "APT::Sandbox::User=root"]
        if version in OTHER_SUITES:
            Path(scratch, "sources.list").write_text(f"deb {mirror()} {OTHER_SUITES[version]} main\n")
            settings += [f"Dir::Etc::sourcelist={scratch}/sources.list", "Dir::Etc::sourceparts=-"]
        own = [f"--option={setting}" for setting in settings]
        subprocess.run(["apt-get", *own, "-qq", "update"])
        output_of("apt-get", *own, "-qq", "download", *kernel_packages(version, own), cwd=scratch)
        for package in Path(scratch).glob("*.deb"):
            output_of("dpkg", "-x", package, f"{scratch}/unpacked")
        Path(scratch, "unpacked").rename(folder)
    return folder


def kernel_file(folder, name):
    """Its image or its config, and its release."""
    if found := next(folder.glob(f"boot/{name}-*"), None):
        return found, found.name.split("-", 1)[1]
    found = next(folder.glob(f"usr/lib/modules/*/{name}"))
    return found, found.parent.name


def archive_of(folder):
    names = "\n".join(str(path.relative_to(folder)) for path in sorted(folder.rglob("*")))
    command = [program("cpio"), "--quiet", "--create", "--format=newc", "--owner=0:0"]
    return subprocess.run(command, input=names.encode(), cwd=folder, check=True, stdout=subprocess.PIPE).stdout


class Guest:
    def __init__(self, folder, *programs, kernel="6.12"):
        self.folder = folder
        self.root = folder / "root"
        self.kernel = debian_kernel(kernel)
        for path in (program("bash"), program("busybox"), program("setpriv"), *programs):
            self.add_program(path, Path("/usr/bin", Path(path).name))
        config, release = kernel_file(self.kernel, "config")
        shutil.copy(config, self.place(f"/boot/config-{release}"))
        self.write("/init", INIT).chmod(0o755)
        self.write("/etc/passwd", "root:x:0:0::/:/usr/bin/bash\nnobody:x:65534:65534::/tmp:/usr/bin/bash\n")

    def place(self, name):
        path = self.root / Path(name).relative_to("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name, text):
        self.place(name).write_text(text)
        return self.place(name)

    def add_program(self, path, name):
        shutil.copy(path, self.place(name))
        for library in re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", path], capture_output=True, text=True).stdout):
            shutil.copy(library, self.place(library))

    def run(self, script, boot_flags, *qemu_options, files={}, timeout=1800):
        """Boots, runs the script, and returns what it passed to `result`, by name."""
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            extra = Path(scratch, "extra")
            extra.mkdir()
            for name, text in {**files, "script": script}.items():
                (extra / name).write_text(text)
            Path(scratch, "initrd").write_bytes(archive_of(self.root) + archive_of(extra))
            console = console_of(
                program("qemu-system-x86_64"),
                # With a thread for each CPU the kernel can panic, probably as QEMU runs code from before a patch.
                *"-accel tcg,thread=single -cpu Skylake-Server -m 1500 -nic none -nographic -no-reboot".split(),
                *("-kernel", kernel_file(self.kernel, "vmlinuz")[0], "-initrd", f"{scratch}/initrd"),
                # On a busy host the emulator's timer is late, which Linux would take for a broken one.
                *("-append", f"console=ttyS0 loglevel=1 panic=-1 no_timer_check {boot_flags}", *qemu_options),
                timeout=timeout,
            )
        assert "ENDED 0" in console and not re.search(r"RESULT \S+ $", console, re.MULTILINE), console[-4000:]
        return {name: json.loads(value) for name, value in re.findall(r"RESULT (\S+) (.*)", console)}
