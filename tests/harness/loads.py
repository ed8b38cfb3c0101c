"""PostgreSQL, Redis, nginx and HAProxy, each on one CPU with its client, under a load that a seed chooses."""
import subprocess

from postgres import PASSWORD, Postgres
from servers import Nginx, Redis, WebServer
from support import ENVIRONMENT, children_of, postgres_programs, program, wait_for


class Site:
    """A server and its client share one CPU. Left to move about, they vary far more than a planted cost."""

    def __init__(self, cpu):
        self.pinned = ["taskset", "--cpu-list", str(cpu)]
        self.client = None
        self.server = self.make_server()
        self.restart()

    def restart(self, under=()):
        self.server.stop()
        self.server.start(under=[*self.pinned, *under])

    def start_load(self, mix):
        command = [*self.pinned, *self.client_command(mix)]
        with open(self.server.folder / "client.log", "w") as log:
            self.client = subprocess.Popen(command, stdout=log, stderr=log, env=ENVIRONMENT)

    def wait_for_clients(self, mix):
        """Only a server that forks for each client has to be waited for."""

    def stop_load(self):
        client, self.client = self.client, None
        assert client.poll() is None, (self.server.folder / "client.log").read_text()[-2000:]
        client.kill()
        client.wait()

    def server_pids(self):
        return [self.server.process.pid, *children_of(self.server.process.pid)]

    def remove(self):
        self.server.remove()


class PostgresSite(Site):
    calls_per_packet = 1.5
    ACCOUNT = "\\set aid random(1, 99000)\n"
    QUERIES = {
        "select": "SELECT abalance FROM pgbench_accounts WHERE aid = :aid;",
        "update": "UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = :aid;",
        "range": "SELECT sum(abalance) FROM pgbench_accounts WHERE aid BETWEEN :aid AND :aid + 100;",
    }

    @classmethod
    def draw(cls, random):
        return {
            "query": random.choice(list(cls.QUERIES)),
            "protocol": random.choice(["simple", "prepared"]),
            "clients": random.choice([1, 2, 4, 8]),
            "rate": random.choice([None, None, random.randrange(5000, 9000)]),
        }

    def make_server(self):
        server = Postgres(postgres_programs())
        server.sql("ALTER ROLE monitor SUPERUSER")
        server.run("pgbench", "--initialize", "--quiet", server.admin("shop"))
        return server

    def wait_for_clients(self, mix):
        wait_for(lambda: len(self.server.monitor_backends()) == mix["clients"])

    def client_command(self, mix):
        script = self.server.folder / "load.sql"
        script.write_text(self.ACCOUNT + self.QUERIES[mix["query"]])
        # The limit keeps a pause from being followed by a flood.
        pace = [f"--rate={mix['rate']}", "--latency-limit=5"] if mix["rate"] else []
        options = ["-n", "-T9999", "-f", script, "-M", mix["protocol"], f"-c{mix['clients']}", *pace]
        return [self.server.bindir / "pgbench", *options, f"{self.server.dsn} dbname=shop sslmode=disable"]


class RedisSite(Site):
    calls_per_packet = 1.2
    FILL = "for n = 0, 999 do redis.call('set', ('key:%012d'):format(n), ARGV[1]); redis.call('lpush', 'list', n) end"

    @staticmethod
    def draw(random):
        command = random.choice(["GET", "SET", "LPUSH", "INCR", "LRANGE"])
        return {
            "command": command,
            "bytes": random.choice([8, 64] if command == "LPUSH" else [8, 256, 4096]),  # A list only grows.
            "pipeline": random.choice([1, 1, 4, 16]),
            "clients": random.choice([1, 4, 16, 50]),
            "duty": random.choice([1, 1, 0.7, 0.5]),  # redis-benchmark cannot keep to a rate, so it gets pauses.
        }

    def make_server(self):
        return Redis()

    def client_command(self, mix):
        key, value = "key:__rand_int__", "x" * mix["bytes"]
        self.server.cli("flushall")
        self.server.cli("eval", self.FILL, "0", value)
        arguments = {
            "GET": [key],
            "SET": [key, value],
            "LPUSH": ["list", value],
            "INCR": ["counter:__rand_int__"],
            "LRANGE": ["list", "0", "49"],
        }
        options = f"-q -p {self.server.port} -a {PASSWORD} -n 2000000000 -r 1000 -c {mix['clients']}".split()
        options += ["-P", str(mix["pipeline"])]
        return [program("redis-benchmark"), *options, mix["command"], *arguments[mix["command"]]]


class FileServer(Nginx):
    SIZES = [100, 4000, 30000, 100000]

    def prepare(self):
        super().prepare()
        settings = self.folder / "nginx.conf"
        settings.write_text(settings.read_text().replace("worker_processes 2", "worker_processes 1"))
        for size in self.SIZES:
            (self.folder / str(size)).write_bytes(b"x" * size)


class NginxSite(Site):
    calls_per_packet = 2
    server_type = FileServer

    @classmethod
    def draw(cls, random):
        pause = random.choice([0, 0, 1])
        return {
            "bytes": random.choice(cls.server_type.SIZES),
            "keep_alive": random.choice([True, False]),
            "clients": random.choice([32, 48] if pause else [1, 4, 16, 50]),
            "pause_ms": pause,
        }

    def make_server(self):
        return self.server_type()

    def client_command(self, mix):
        script = self.server.folder / "load.lua"
        script.write_text(f"function delay() return {mix['pause_ms']} end" if mix["pause_ms"] else "")
        options = ["-t1", "-d9999", f"-c{mix['clients']}", "-s", script]
        options += [] if mix["keep_alive"] else ["-H", "Connection: close"]
        return [program("wrk"), *options, f"http://127.0.0.1:{self.server.port}/{mix['bytes']}"]


class AnsweringProxy(WebServer):
    SIZES = [100, 4000, 30000, 60000]

    def prepare(self):
        lines = ["global", "nbthread 1", "tune.bufsize 65536", "defaults", "mode http", "timeout client 9s"]
        lines += ["frontend site", f"bind 127.0.0.1:{self.port}"]
        for size in self.SIZES:
            (self.folder / str(size)).write_bytes(b"x" * size)
            lines += [f"http-request return content-type text/plain file {size} if {{ path /{size} }}"]
        (self.folder / "haproxy.cfg").write_text(
            "\n".join([*lines, "http-request return content-type text/plain string up\n"])
        )

    def command(self):
        return [program("haproxy"), "-db", "-f", "haproxy.cfg"]


class HaproxySite(NginxSite):
    server_type = AnsweringProxy


SITES = {"postgres": PostgresSite, "redis": RedisSite, "nginx": NginxSite, "haproxy": HaproxySite}
