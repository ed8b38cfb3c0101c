"""Throw-away MariaDB, Redis, HAProxy, nginx and PgBouncer servers on loopback, each with a load of known size."""
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from postgres import PASSWORD
from support import ENVIRONMENT, children_of, cpu_seconds_of, free_port, open_url, program, wait_for


def number_after(words, output):
    return int(re.search(rf"{words}\s+(\d+)", output)[1])


class Server:
    """Where it can, each runs as a user of its own, so that its processes can be told from another test's."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="mitigation_server_", dir="/tmp"))
        self.port = free_port()
        self.owner = {"cwd": self.folder, "env": ENVIRONMENT}
        if os.geteuid() == 0:
            os.chown(self.folder, 100000 + self.port, -1)
            self.folder.chmod(0o750)
            self.owner["user"] = 100000 + self.port
        self.prepare()
        self.start()

    def start(self, under=()):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen([*under, *self.command()], stdout=log, stderr=log, **self.owner)
        wait_for(self.is_ready)

    def is_ready(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True

    def signal_all(self, number):
        for pid in [self.process.pid, *children_of(self.process.pid)]:
            try:
                os.kill(pid, number)
            except ProcessLookupError:
                continue

    def cpu_seconds(self):
        """By the processes' CPU clocks, which the exporter does not read."""
        return sum(map(cpu_seconds_of, [self.process.pid, *children_of(self.process.pid)]))

    def stop(self):
        if self.process.poll() is None:
            self.signal_all(signal.SIGCONT)
            self.process.terminate()
            self.process.wait(60)

    def restart(self):
        self.stop()
        self.start()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def output_of(self, name, *arguments):
        return subprocess.check_output([program(name), *arguments], text=True, env=ENVIRONMENT)


class WebServer(Server):
    reload_signal = signal.SIGHUP

    def is_ready(self):
        return open_url(f"http://127.0.0.1:{self.port}/").read()

    def reload(self):
        old = children_of(self.process.pid).keys()
        self.process.send_signal(self.reload_signal)
        wait_for(lambda: (new := children_of(self.process.pid).keys()) and not new & old)

    def load(self, size=1):
        """Half of the requests have a connection each, and half share four."""
        command = ["ab", "-q", "-c4", f"-n{500 * size}"]
        outputs = [self.output_of(*command, *more, f"http://127.0.0.1:{self.port}/") for more in ([], ["-k"])]
        requests = sum(number_after("Complete requests:", output) for output in outputs)
        return {"requests": requests, "connections": requests / 2 + 4}


class Nginx(WebServer):
    source = "nginx"

    def prepare(self):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (self.folder / "users").write_text(f"monitor:{{PLAIN}}{PASSWORD}\n")
        (self.folder / "nginx.conf").write_text(
            "daemon off; pid pid; worker_processes 2; events {}\n"
            "http { access_log off; keepalive_requests 1000000;\n"
            + "".join(f"{kind}_temp_path temporary;\n" for kind in kinds)
            + f"server {{ listen 127.0.0.1:{self.port}; root .;\n"
            "location = / { return 200 ok; }\n"
            "location = /moved { return 302 /status; }\n"
            "location = /status { stub_status; auth_basic status; auth_basic_user_file users; } } }\n"
        )
        self.url = f"http://monitor:{PASSWORD}@127.0.0.1:{self.port}/status"
        self.flag = f"--nginx.url={self.url}"

    def command(self):
        return [program("nginx"), "-p", self.folder, "-e", "stderr", "-c", "nginx.conf"]


class Haproxy(WebServer):
    source = "haproxy"
    reload_signal = signal.SIGUSR2

    def prepare(self):
        self.stats_port, self.socket_port = free_port(), free_port()
        (self.folder / "haproxy.cfg").write_text(
            f"global\n maxconn 100\n stats socket {self.folder}/stats mode 666 level user\n"
            f" stats socket ipv4@127.0.0.1:{self.socket_port} level user\n"
            "defaults\n mode http\n timeout connect 9s\n timeout client 9s\n timeout server 9s\n"
            f"frontend web\n bind 127.0.0.1:{self.port}\n"
            " http-request return status 200 content-type text/plain string ok\n"
            f"frontend stats\n bind 127.0.0.1:{self.stats_port}\n stats uri /stats\n stats auth monitor:{PASSWORD}\n"
        )
        self.flag = f"--haproxy.address={self.address()}"

    def address(self):
        return self.folder / "stats"

    def command(self):
        return [program("haproxy"), "-W", "-db", "-f", self.folder / "haproxy.cfg"]


class HaproxyByPort(Haproxy):
    def address(self):
        return f"127.0.0.1:{self.socket_port}"


class HaproxyByUrl(Haproxy):
    def address(self):
        return f"http://monitor:{PASSWORD}@127.0.0.1:{self.stats_port}/stats"


class MariaDb(Server):
    """`monitor` has no privilege. InnoDB counts its commits."""

    source = "mysql"

    def prepare(self):
        self.options = ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}"]
        self.options += ["--innodb-log-file-size=8M", "--innodb-buffer-pool-size=32M", "--skip-name-resolve"]
        self.options += ["--innodb-flush-log-at-trx-commit=0", "--innodb-use-native-aio=0"]
        install = [program("mariadb-install-db"), *self.options, "--auth-root-authentication-method=normal"]
        subprocess.run([*install, "--skip-test-db"], check=True, capture_output=True, **self.owner)
        self.option_file = self.folder / "monitor.cnf"
        self.option_file.write_text(f"[client]\nhost=127.0.0.1\nport={self.port}\nuser=monitor\npassword={PASSWORD}\n")
        self.flag = f"--mysql.defaults-file={self.option_file}"

    def __init__(self):
        super().__init__()
        self.sql(f"CREATE USER monitor IDENTIFIED BY '{PASSWORD}' WITH MAX_USER_CONNECTIONS 3; CREATE DATABASE sbtest")
        self.sysbench("prepare")

    def command(self):
        listening = [f"--socket={self.folder}/socket", "--bind-address=127.0.0.1", f"--port={self.port}"]
        counting = "--innodb-monitor-enable=trx_rw_commits,trx_ro_commits,trx_nl_ro_commits"
        return [program("mariadbd"), *self.options, *listening, counting]

    def is_ready(self):
        with socket.socket(socket.AF_UNIX) as client:  # a crash leaves the file behind
            return client.connect_ex(str(self.folder / "socket")) == 0

    def reload(self):
        self.sql("FLUSH STATUS; FLUSH PRIVILEGES")

    def sql(self, statements):
        return self.output_of("mariadb", "--no-defaults", f"--socket={self.folder}/socket", "-uroot", "-Ne", statements)

    def sysbench(self, *arguments):
        access = [f"--mysql-socket={self.folder}/socket", "--mysql-user=root"]
        return self.output_of("sysbench", "oltp_read_write", *access, "--table-size=1000", *arguments)

    def load(self, size=1):
        output = self.sysbench(f"--events={300 * size}", "--time=0", "run")
        return {unit: number_after(unit + ":", output) for unit in ("queries", "transactions")}


class Redis(Server):
    """`monitor` may run INFO and nothing else. REDIS_SERVER may name another program, such as Valkey's."""

    source = "redis"

    def prepare(self):
        self.options = ["--requirepass", PASSWORD, "--user", "monitor", "on", f">{PASSWORD}", "+info"]
        self.flag = f"--redis.address=redis://monitor:{PASSWORD}@127.0.0.1:{self.port}"

    def command(self):
        listening = ["--bind", "127.0.0.1", "--port", str(self.port), "--unixsocket", self.folder / "socket"]
        listening += ["--unixsocketperm", "777"]
        return [os.environ.get("REDIS_SERVER") or program("redis-server"), *listening, "--save", "", *self.options]

    def cli(self, *words):
        return self.output_of("redis-cli", "-s", self.folder / "socket", "--no-auth-warning", "-a", PASSWORD, *words)

    def reload(self):
        self.cli("config", "resetstat")

    def load(self, size=1):
        access = ["-h", "127.0.0.1", "-p", str(self.port), "-a", PASSWORD]
        output = self.output_of("redis-benchmark", *access, "-c", "4", "-n", str(2000 * size), "-t", "set,get")
        return {"operations": sum(map(int, re.findall(r"(\d+) requests completed", output)))}


class PgBouncer(Server):
    """In front of the test's PostgreSQL. `monitor` may see its statistics."""

    source = "pgbouncer"

    def __init__(self, postgres):
        self.postgres = postgres
        postgres.sql(f"ALTER ROLE admin PASSWORD '{PASSWORD}'")
        postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
        super().__init__()

    def prepare(self):
        if "user" in self.owner:  # it looks its user up
            shutil.chown(self.folder, "nobody")
            self.owner["user"] = "nobody"
        (self.folder / "users").write_text(f'"monitor" "{PASSWORD}"\n"admin" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\nshop = host=127.0.0.1 port={self.postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {self.port}\nunix_socket_dir = {self.folder}\nauth_file = users\nstats_users = monitor\n"
            "pool_mode = transaction\nlog_connections = 0\nlog_disconnections = 0\n"
        )
        self.shop = f"host=127.0.0.1 port={self.port} user=admin password={PASSWORD} dbname=shop"
        self.flag = f"--pgbouncer.dsn=host={self.folder} port={self.port} user=monitor password={PASSWORD}"

    def command(self):
        return [program("pgbouncer"), "pgbouncer.ini"]

    def reload(self):
        self.process.send_signal(signal.SIGHUP)

    def load(self, size=1):
        output = self.postgres.run("pgbench", "-n", f"--transactions={400 * size}", self.shop)
        transactions = number_after("actually processed:", output)
        return {"transactions": transactions, "queries": 7 * transactions}
