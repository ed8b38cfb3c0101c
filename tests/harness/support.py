"""Small tools that every test uses."""
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import time
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# No test may follow the developer's own settings to a real server.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(("PG", "MYSQL", "DATA_SOURCE_"))}
ENVIRONMENT.pop("SUDO_UID", None)
ENVIRONMENT.pop("STATE_DIRECTORY", None)
ENVIRONMENT["no_proxy"] = "*"
ENVIRONMENT["LC_ALL"] = "C"
SHORT_STEPS = "--compare.before=1m"  # the history then gets an interval every 2 s
# Linux gives clients the ports from 32768 on, and zabbix_server takes none of those.
SERVER_PORTS = range(20000, 32768)
SETTINGS_AFTER_SYSTEMD_239 = ["WatchdogSignal", "PrivateIPC", "NoExecPaths"]
open_url = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


def cannot_run(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") or cannot_run(f"{name} is not installed")


def postgres_programs():
    bindir = Path(os.environ.get("POSTGRES_BIN", "/usr/lib/postgresql/15/bin")).resolve()
    if not (bindir / "initdb").exists():
        cannot_run(f"no PostgreSQL in {bindir}")
    return bindir


def chromium_flags(profile):
    """For a browser that reaches nothing but loopback."""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync disable-dev-shm-usage hide-scrollbars no-proxy-server" + " no-sandbox" * (os.geteuid() == 0)
    own = [f"user-data-dir={profile}", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return ["--" + flag for flag in flags.split() + own]


def host_flags(name):
    """For one of the captured hosts under tests/hosts."""
    return [f"--path.procfs={ROOT}/tests/hosts/{name}/proc", f"--path.sysfs={ROOT}/tests/hosts/{name}/sys"]


def certify_loopback(folder):
    """Writes key.pem, and ca.pem, which is the server's certificate too."""
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *request.split(), "-keyout", "key.pem", "-out", "ca.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def hashed(password, cost=4):
    line = subprocess.check_output([program("htpasswd"), "-nbBC", str(cost), "", password], text=True)
    return line.strip().removeprefix(":")


def made_faster(reference):
    """The probes timed this machine, whatever its files said. A reference that is no faster would be refused."""
    for probe in reference["probes"].values():
        probe.update(seconds=probe["seconds"] / 10, quiet_seconds=probe["quiet_seconds"] / 10)
    return reference


def format_of(history_file):
    with closing(sqlite3.connect(history_file)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def free_port():
    """A port that no client and no other test takes before the server binds it, or while the server restarts."""
    for port in SERVER_PORTS:
        with socket.socket() as listener, socket.socket(socket.AF_UNIX) as claim, suppress(OSError):
            claim.bind(f"\0mitigation_exporter test port {port}")
            listener.bind(("127.0.0.1", port))
            claim.detach()  # The claim now lasts until this process ends.
            return port
    pytest.fail(f"no port is free in {SERVER_PORTS}")


def wait_for(condition, timeout=45):
    """Returns the first true result. A server that is not listening yet counts as false."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except OSError:
            pass
        time.sleep(0.2)
    pytest.fail(f"still not so after {timeout} s")


def children_of(pid):
    """Each child's process ID and title."""
    children = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1]) == pid:
                children[int(folder.name)] = (folder / "cmdline").read_text(errors="replace")
        except OSError:
            continue
    return children


def child_named(pid, name):
    wanted = name.encode() + b"\n"
    return next((child for child in children_of(pid) if Path(f"/proc/{child}/comm").read_bytes() == wanted), None)


def cpu_seconds_of(pid):
    return time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid() would name


def listening_ports(pid):
    sockets = {link.readlink().name for link in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [row.split() for kind in ("tcp", "tcp6") for row in Path(f"/proc/{pid}/net/{kind}").read_text().splitlines()]
    return {int(row[1][-4:], 16) for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets}


class Metrics:
    def __init__(self, text):
        self.text = text
        self.samples = [
            (name, dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels)), float(value))
            for name, labels, value in re.findall(r"^(\w+)(\{.*\})? (\S+)$", text, re.MULTILINE)
        ]
        assert len({(name, *labels.items()) for name, labels, _ in self.samples}) == len(self.samples)

    def get(self, name, **labels):
        """The one matching sample's value, or None."""
        values = [value for found, has, value in self.samples if found == name and labels.items() <= has.items()]
        assert len(values) <= 1
        return values[0] if values else None

    def by(self, name, label, **wanted):
        """The values under one label. A wanted label that is None must be absent."""
        return {
            labels[label]: value
            for found, labels, value in self.samples
            if found == name and all(labels.get(key) == text for key, text in wanted.items())
        }

    def up(self, collector):
        return self.get("mitigation_collector_up", collector=collector)
