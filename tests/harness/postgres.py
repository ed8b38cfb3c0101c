import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from support import ENVIRONMENT, children_of, free_port, program, wait_for

PASSWORD = "hunter2"


class Postgres:
    """A throw-away server on loopback. `monitor` is a plain login role, and `shop` an empty database."""

    def __init__(self, bindir):
        self.bindir = bindir
        self.folder = Path(tempfile.mkdtemp(prefix="mitigation_pg_", dir="/tmp"))
        self.port = free_port()
        self.process = None
        self.helpers = []
        self.owner = {"cwd": self.folder, "env": ENVIRONMENT}
        if os.geteuid() == 0:  # the servers refuse to run as root
            shutil.chown(self.folder, "nobody")
            self.folder.chmod(0o750)  # the exporter gives up root's way past permissions, and keeps its group
            self.owner["user"] = "nobody"

        self.dsn = f"host=127.0.0.1 port={self.port} user=monitor password={PASSWORD} dbname=postgres"
        options = ["--username=admin", "--encoding=UTF8", "--auth-local=trust", "--auth-host=md5", "-N"]
        subprocess.run([bindir / "initdb", "data", *options], check=True, capture_output=True, **self.owner)
        # Without autovacuum, every transaction is the test's or the exporter's.
        self.configure(f"port={self.port}", "listen_addresses='127.0.0.1'", f"unix_socket_directories='{self.folder}'")
        self.configure("autovacuum=off", "fsync=off", "shared_buffers=32MB", "log_connections=on")
        self.start()
        self.sql(f"CREATE ROLE monitor LOGIN PASSWORD '{PASSWORD}'", "CREATE DATABASE shop")

    def configure(self, *settings):
        with open(self.folder / "data/postgresql.conf", "a") as file:
            file.writelines(setting + "\n" for setting in settings)

    def start(self, under=()):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen([*under, self.bindir / "postgres", "-D", "data"], stderr=log, **self.owner)
        self.wait_until_ready()

    def wait_until_ready(self):
        ready = [self.bindir / "pg_isready", "--quiet", "--dbname", self.admin("template1")]
        wait_for(lambda: subprocess.run(ready, env=ENVIRONMENT).returncode == 0)

    def stop(self, how=signal.SIGINT):
        self.resume()
        self.process.send_signal(how)
        self.process.wait(30)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)
        for pid in children_of(self.process.pid):
            try:
                os.kill(pid, signal.SIGCONT)
            except ProcessLookupError:
                continue

    def remove(self):
        for helper in self.helpers:
            helper.kill()
            helper.wait()
        if self.process.poll() is None:
            self.stop()
        shutil.rmtree(self.folder)

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def admin(self, database):
        return f"host={self.folder} port={self.port} user=admin dbname={database}"

    def client(self, name, *arguments, **options):
        process = subprocess.Popen(
            [self.bindir / name, *arguments], stdout=subprocess.PIPE, text=True, env=ENVIRONMENT, **options
        )
        self.helpers.append(process)
        return process

    def run(self, name, *arguments):
        process = self.client(name, *arguments, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output.strip()

    def sql(self, *statements, database="template1"):
        commands = [part for statement in statements for part in ("-c", statement)]
        return self.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", *commands, self.admin(database))

    def work(self, transactions, database="shop"):
        """Commits this many transactions. Opening the session commits one or two more."""
        script = self.folder / "work.sql"
        script.write_text("SELECT count(*) FROM pg_am;\n" * transactions)
        self.run("psql", "-XAtq", "-f", script, self.admin(database))

    def monitor_backends(self):
        return [pid for pid, title in children_of(self.process.pid).items() if re.search(r"\bmonitor\b", title)]

    def start_pgbouncer(self):
        """In transaction mode, with one server connection for all clients. Returns a DSN for it."""
        port = free_port()
        (self.folder / "users").write_text(f'"monitor" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host={self.folder} port={self.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_file = users\npool_mode = transaction\n"
            "default_pool_size = 1\n"
        )
        self.helpers.append(subprocess.Popen([program("pgbouncer"), "--quiet", "pgbouncer.ini"], **self.owner))
        return f"{self.dsn} port={port}"
