"""Shows each server of a pool to Prometheus as a host with one CPU and a made-up kernel release."""
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

from support import free_port


class Host:
    def __init__(self, server, release):
        self.server = server
        self.lock = threading.Lock()
        self.reboot(release, ())

    def reboot(self, release, under):
        """Its counters start again from zero, as a real host's do."""
        with self.lock:
            self.release, self.booted = release, time.monotonic()
            self.user = self.system = 0
            self.server.restart_under(under)

    def metrics(self):
        with self.lock:
            requests, busy = self.server.requests(), self.server.cpu_seconds()
            self.system += (busy - self.user - self.system) * self.server.system_share()
            self.user = max(self.user, busy - self.system)
            modes = {"user": self.user, "system": self.system, "idle": time.monotonic() - self.booted - busy}
            lines = [f'node_cpu_seconds_total{{cpu="0",mode="{mode}"}} {seconds}' for mode, seconds in modes.items()]
            lines += [f'node_uname_info{{release="{self.release}"}} 1', f"nginx_http_requests_total {requests}"]
        return "\n".join(lines) + "\n"


class Exporters:
    """Serves the metrics of the hosts, which it takes by name."""

    def __init__(self, hosts):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = hosts[self.path.removeprefix("/")].metrics().encode()
                with suppress(ConnectionError):  # Prometheus hangs up on a scrape that takes over a second.
                    self.send_response(200)
                    self.send_header("Content-Type", "text/plain; version=0.0.4")
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", free_port()), Handler)
        address = f"127.0.0.1:{self.server.server_port}"
        targets = [
            {"targets": [address], "labels": {"instance": name, "__metrics_path__": f"/{name}"}} for name in hosts
        ]
        self.job = {"job_name": "pool", "scrape_interval": "1s", "static_configs": targets}

    def __enter__(self):
        """Returns Prometheus's configuration."""
        threading.Thread(target=self.server.serve_forever).start()
        return json.dumps({"scrape_configs": [self.job]})

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
