"""A throw-away Zabbix on loopback: its database, its server, and its frontend with the API."""
import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import urllib.request
from pathlib import Path

from postgres import PASSWORD, Postgres
from support import cannot_run, free_port, open_url, program, wait_for

FRONTEND = Path(os.environ.get("ZABBIX_FRONTEND", "/usr/share/zabbix"))
SCHEMA = Path(os.environ.get("ZABBIX_SCHEMA", "/usr/share/zabbix-server-pgsql"))
# The stock data's other tables hold 30 MB of templates, and a host whose agent is not the test's to poll.
SEEDED = """role role_rule users usrgrp users_groups hstgrp config config_autoreg_tls graph_theme dbversion""".split()
IDLE = "Pingers Discoverers HTTPPollers ProxyPollers ODBCPollers".split()
SINGLE = "Pollers PollersUnreachable Preprocessors HistoryPollers Trappers Alerters DBSyncers LLDProcessors".split()
LOGIN = {"username": "Admin", "password": "zabbix"}


class ApiError(Exception):
    pass


class Zabbix:
    """`url` is the frontend's, and `token` an administrator's API token. There is no host and no template.

    The API needs no zabbix_server, so that runs only after start_server().
    """

    def __init__(self, postgres_bindir):
        if not (FRONTEND / "api_jsonrpc.php").exists() or not (SCHEMA / "schema.sql.gz").exists():
            cannot_run("Zabbix is not installed; run tools/setup zabbix")
        self.php, self.zabbix_server = program("php"), program("zabbix_server")
        self.postgres = Postgres(postgres_bindir)
        self.folder = self.postgres.folder
        self.processes = []
        self.server_port, self.web_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.web_port}"
        self.api_url = self.url + "/api_jsonrpc.php"
        self.token = None
        try:
            self.create_database()
            self.start_frontend()
            self.token = self.call("user.login", LOGIN)
            self.token = self.new_token()
        except BaseException:
            self.remove()
            raise

    def create_database(self):
        self.postgres.sql(f"CREATE ROLE zabbix LOGIN PASSWORD '{PASSWORD}'", "CREATE DATABASE zabbix OWNER zabbix")
        schema, data = (gzip.decompress((SCHEMA / f"{name}.sql.gz").read_bytes()) for name in ("schema", "data"))
        rows = re.findall(rf"^INSERT INTO (?:{'|'.join(SEEDED)}) .*\);$", data.decode(), re.MULTILINE)
        self.script("\n".join(["SET ROLE zabbix;", schema.decode(), *rows]))

    def script(self, text):
        """Runs SQL of any length in Zabbix's database, such as a COPY into its history."""
        (self.folder / "script.sql").write_text(text)
        options = ["-XAtq", "-v", "ON_ERROR_STOP=1", "--single-transaction", "-f", self.folder / "script.sql"]
        return self.postgres.run("psql", *options, self.postgres.admin("zabbix"))

    def sql(self, *statements):
        return self.postgres.sql(*statements, database="zabbix")

    def spawn(self, name, command, **environment):
        owner = {**self.postgres.owner, "env": {**self.postgres.owner["env"], **environment}}
        with open(self.folder / f"{name}.log", "a") as log:
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **owner))

    def start_frontend(self):
        database = {"TYPE": "POSTGRESQL", "SERVER": "127.0.0.1", "PORT": self.postgres.port, "DATABASE": "zabbix"}
        database.update(USER="zabbix", PASSWORD=PASSWORD)
        (self.folder / "zabbix.conf.php").write_text(
            "<?php\n"
            + "".join(f"$DB['{key}'] = '{value}';\n" for key, value in database.items())
            + f"$DB['DOUBLE_IEEE754'] = true; $ZBX_SERVER = '127.0.0.1'; $ZBX_SERVER_PORT = '{self.server_port}';\n"
        )
        # The settings' path is a constant of this class, so PHP loads a copy that names ours before Zabbix can load it.
        source = (FRONTEND / "include/classes/core/CConfigFile.php").read_text()
        source, count = re.subn(r"(CONFIG_FILE_PATH = )'.*'", rf"\1'{self.folder}/zabbix.conf.php'", source)
        assert count == 1
        (self.folder / "prepend.php").write_text(source)
        settings = [f"auto_prepend_file={self.folder}/prepend.php", "memory_limit=512M", "date.timezone=UTC"]
        settings += ["post_max_size=16M", "max_execution_time=300", "opcache.enable_cli=1"]
        command = [self.php, *(f"-d{setting}" for setting in settings), "-S", f"127.0.0.1:{self.web_port}"]
        (self.folder / "en_US").symlink_to(
            "/usr/lib/locale/C.utf8"
        )  # it covers each page in errors without this locale
        self.spawn("frontend", [*command, "-t", FRONTEND], PHP_CLI_SERVER_WORKERS="2", LOCPATH=str(self.folder))
        self.version = wait_for(lambda: self.call("apiinfo.version"))

    def start_server(self, **settings):
        """It reads its hosts and items again every second."""
        sockets = self.folder / "sockets"
        sockets.mkdir()
        if "user" in self.postgres.owner:
            shutil.chown(sockets, self.postgres.owner["user"])
        settings = {
            **{"DBHost": "127.0.0.1", "DBPort": self.postgres.port, "DBName": "zabbix", "DBUser": "zabbix"},
            **{"DBPassword": PASSWORD, "ListenIP": "127.0.0.1", "ListenPort": self.server_port, "LogType": "console"},
            **{"PidFile": sockets / "pid", "SocketDir": sockets, "TmpDir": sockets},
            **{"CacheUpdateFrequency": 1, "HousekeepingFrequency": 0},
            **{f"Start{kind}": 0 for kind in IDLE},
            **{f"Start{kind}": 1 for kind in SINGLE},
            **settings,
        }
        (self.folder / "server.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        self.spawn("server", [self.zabbix_server, "--foreground", "--config", self.folder / "server.conf"])
        wait_for(lambda: "started [trapper #1]" in self.log() or self.processes[-1].poll() is not None)
        assert self.processes[-1].poll() is None, self.log()

    def log(self, name="server"):
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def call(self, method, parameters=None, /, **more):
        """As in call("item.get", hostids=[...]), or call("host.delete", [...])."""
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": more if parameters is None else parameters}
        if self.token and method not in ("apiinfo.version", "user.login"):
            request["auth"] = self.token
        headers = {"Content-Type": "application/json-rpc"}
        with open_url(
            urllib.request.Request(self.api_url, json.dumps(request).encode(), headers), timeout=120
        ) as reply:
            answer = json.load(reply)
        if "error" in answer:
            raise ApiError(f"{method}: {answer['error']['data']}")
        return answer["result"]

    def new_token(self, name="tests", user="1"):
        tokens = self.call("token.create", name=name, userid=user)["tokenids"]
        return self.call("token.generate", tokens)[0]["token"]

    def import_template(self, path):
        """Returns the ID of the file's one template."""
        change = {"createMissing": True, "updateExisting": True}
        parts = "items discoveryRules triggers graphs valueMaps templateDashboards".split()
        rules = {"groups": change, "templates": change, **{part: {**change, "deleteMissing": True} for part in parts}}
        self.call("configuration.import", format=path.suffix[1:], source=path.read_text(), rules=rules)
        name = re.search(r'\btemplate"?: "?([^"\n]+)', path.read_text())[1]
        return self.call("template.get", filter={"host": name})[0]["templateid"]

    def add_host(self, name, group="Linux servers", **properties):
        """Returns its ID."""
        found = [has["groupid"] for has in self.call("hostgroup.get", filter={"name": group})]
        groups = found or self.call("hostgroup.create", name=group)["groupids"]
        return self.call("host.create", host=name, groups=[{"groupid": groups[0]}], **properties)["hostids"][0]

    def remove(self):
        for process in reversed(self.processes):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)  # PHP would leave its workers behind
                try:
                    process.wait(20)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
        self.postgres.remove()
