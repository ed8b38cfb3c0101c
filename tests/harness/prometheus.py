"""A real Prometheus, and the project's rules and dashboards as it sees them."""
import json
import re
import subprocess
import threading
import urllib.error
import urllib.parse
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import yaml
from support import ENVIRONMENT, ROOT, free_port, open_url, program, wait_for

DASHBOARDS = ROOT / "dashboards"


def rules_in(name):
    return [rule for group in yaml.safe_load((DASHBOARDS / name).read_text())["groups"] for rule in group["rules"]]


def metrics_named_in(text):
    return set(re.findall(r"(?<![\w:\"-])(?:\w+:)?(?:mitigation|process)_[\w:]+", text))


def spelled_series(labels):
    pairs = ",".join(f"{name}={json.dumps(value)}" for name, value in labels.items() if name != "__name__")
    return f"{labels['__name__']}{{{pairs}}}"


class Prometheus:
    """Runs in a folder, on what its `tsdb` holds."""

    def __init__(self, folder):
        self.folder = folder
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self, configuration, *flags):
        self.stop()
        (self.folder / "prometheus.yml").write_text(configuration)
        self.address = f"127.0.0.1:{free_port()}"
        flags += ("--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", f"--web.listen-address={self.address}")
        with open(self.folder / "prometheus.log", "w") as log:
            self.process = subprocess.Popen(
                [program("prometheus"), *flags], cwd=self.folder, env=ENVIRONMENT, stderr=log
            )
        wait_for(lambda: "ready to receive" in (self.folder / "prometheus.log").read_text())

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def backfill(self, series):
        """Takes pairs of a series and its values by time. It reads them when it next starts."""
        with open(self.folder / "series.txt", "w") as file:
            for spelling, values in series:
                file.writelines(f"{spelling} {value} {time}\n" for time, value in sorted(values.items()))
            file.write("# EOF\n")
        command = "tsdb create-blocks-from openmetrics --max-block-duration=2000h series.txt tsdb"
        made = subprocess.run([program("promtool"), *command.split()], cwd=self.folder, capture_output=True, text=True)
        assert made.returncode == 0, made.stderr

    def ask(self, path, **parameters):
        return ask(self.address, path, **parameters)

    def delete_until(self, end):
        """As its retention would. It must run with --web.enable-admin-api."""
        parameters = urllib.parse.urlencode({"match[]": '{__name__=~".+"}', "end": end})
        open_url(f"http://{self.address}/api/v1/admin/tsdb/delete_series?{parameters}", data=b"").close()

    def record(self, rules, start, end, step, *flags):
        """Backfills what the recording rules would have made. A rule that reads another waits for the next round."""
        while rules:
            self.start("", *flags)
            waiting = {rule["record"] for rule in rules}
            ready = [rule for rule in rules if not metrics_named_in(rule["expr"]) & waiting]
            series = [
                (
                    spelled_series({**one["metric"], **rule.get("labels", {}), "__name__": rule["record"]}),
                    dict(one["values"]),
                )
                for rule in ready
                for one in self.ask("query_range", query=rule["expr"], start=start, end=end, step=step)["result"]
            ]
            self.stop()
            self.backfill(series)
            rules = [rule for rule in rules if rule not in ready]
        self.start("", *flags)


def ask(address, path, **parameters):
    try:
        with open_url(f"http://{address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}", timeout=120) as response:
            return json.load(response)["data"]
    except urllib.error.HTTPError as error:
        raise AssertionError(f"{parameters}: {error.read().decode()}") from None


class Gateway:
    """Stands in front of a real server, as Thanos, Mimir or a proxy would.

    `rule` gets a request's parameters and a function that passes it on, and returns a status and a body.
    """

    def __init__(self, address, rule):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urllib.parse.urlsplit(self.path)
                asked = dict(urllib.parse.parse_qsl(url.query))

                def pass_on(parameters=asked):
                    with open_url(
                        f"http://{address}{url.path}?{urllib.parse.urlencode(parameters)}", timeout=60
                    ) as reply:
                        return json.load(reply)

                status, body = rule(asked, pass_on)
                self.send_response(status)
                self.end_headers()
                with suppress(ConnectionError):  # the client hangs up on a reply that is too large
                    self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.flag = f"--prometheus.url=127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02]).start()
        return self.flag

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
