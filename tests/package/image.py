"""The guest's disks: a minimal Debian 12, made once, and the packages that it may install."""
import shutil
import tempfile
from pathlib import Path

from guest import SUITE, mirror, output_of
from support import ROOT

CACHE = ROOT / "build/package-guest"
# No more than boots, so that nothing here can hide a dependency that our package forgot.
BASE_PACKAGES = "systemd-sysv,udev,dbus,linux-image-cloud-amd64"
# Installed only once the package has been seen to work without them.
NEIGHBOURS = ["postgresql-15", "openssl"]


def make_disk(folder, disk, size):
    output_of("mke2fs", "-q", "-t", "ext4", "-d", folder, disk, size)
    return disk


def bootstrap(suite, root, *packages):
    # In a mount namespace, so that a failure leaves no /proc mounted in a folder that we then delete.
    debootstrap = ["unshare", "--mount", "debootstrap", "--variant=minbase"]
    output_of(*debootstrap, *([f"--include={','.join(packages)}"] if packages else []), suite, root, mirror())


def base_system(*more_packages):
    """The folder with its disk, kernel, initrd and dpkg's status."""
    folder = CACHE / "-".join(["base", *more_packages])
    if folder.exists():
        return folder
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        root, made = Path(scratch, "root"), Path(scratch, "made")
        bootstrap(SUITE, root, BASE_PACKAGES, *more_packages)
        for archive in root.glob("var/cache/apt/archives/*.deb"):
            archive.unlink()
        (root / "etc/hostname").write_text("guest\n")
        (root / "etc/apt/sources.list").write_text("deb [trusted=yes] file:/mnt/dependencies ./\n")
        made.mkdir()
        shutil.copy(next(root.glob("boot/vmlinuz-*")), made / "kernel")
        shutil.copy(next(root.glob("boot/initrd.img-*")), made / "initrd")
        shutil.copy(root / "var/lib/dpkg/status", made / "status")
        make_disk(root, made / "disk", "2G")
        made.rename(folder)
    return folder


def download_dependencies(purpose, packages):
    """A folder with what the base system lacks for these packages. Nothing is installed here."""
    folder = CACHE / f"apt-{purpose}"
    for name in ("lists/partial", "archives/partial", "none"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "sources.list").write_text(f"deb {mirror()} {SUITE} main\n")
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": folder / "none",
        "Dir::State": folder,
        "Dir::State::status": base_system() / "status",
        "Dir::Cache": folder,
        "APT::Sandbox::User": "root",
    }
    # Only a file can clear this machine's own hooks, which would act on its own lists and cache.
    lines = [f'{name} "{value}";\n' for name, value in settings.items()]
    (folder / "apt.conf").write_text("".join(lines) + "#clear APT::Update;\n#clear DPkg;\n")
    apt = ["apt-get", "-qq", "--config-file", folder / "apt.conf"]
    output_of(*apt, "update")
    output_of(*apt, "install", "--download-only", "--no-install-recommends", *packages)
    return folder / "archives"


def second_disk(folder, archives, other_files):
    """A disk with an apt repository of the archives, the agent, and the other files by their new names."""
    files = folder / "files"
    repository = files / "dependencies"
    repository.mkdir(parents=True)
    for name, path in {"agent.sh": ROOT / "tests/package/agent.sh", **other_files}.items():
        shutil.copy(path, files / name)
    for archive in archives.glob("*.deb"):
        shutil.copy(archive, repository / archive.name.replace("%3a", "-"))  # apt would decode it as a URL
    (repository / "Packages").write_text(output_of("dpkg-scanpackages", ".", cwd=repository))
    return make_disk(files, folder / "disk", "512M")
