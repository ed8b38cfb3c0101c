import re
import subprocess
import time

from support import ENVIRONMENT, Metrics, open_url, wait_for


class Exporter:
    """The real program, serving on a port of the kernel's choice."""

    def __init__(self, command, log_path, address="127.0.0.1", **options):
        self.log_path = log_path
        with open(log_path, "w") as log:
            self.process = subprocess.Popen(
                [*command, f"--web.listen-address={address}:0"], stderr=log, **{"env": ENVIRONMENT, **options}
            )
        self.port = int(wait_for(lambda: re.search(r"listening on \S+:(\d+)/", self.log()))[1])

    def log(self):
        return self.log_path.read_text()

    def open(self, path):
        return open_url(f"http://127.0.0.1:{self.port}{path}", timeout=20)

    def scrape(self):
        with self.open("/metrics") as response:
            return Metrics(response.read().decode())

    def fresh(self):
        """A scrape that cannot be served from an earlier sample."""
        time.sleep(1.1)
        return self.scrape()

    def until(self, condition, timeout=45):
        return wait_for(lambda: condition(metrics := self.scrape()) and metrics, timeout)

    def keeps_to_budget(self, budget, cpu_seconds, scrape):
        """Scrapes for 8 s or more. A stall of the machine can make any round long, and a round is slept off afterwards,
        so this goes on until the probes are within their budget. Those that steadily overspend never are."""
        start = time.monotonic()
        before = cpu_seconds()  # The first rounds are outside the budget.
        while (elapsed := time.monotonic() - start) < 90:
            scrape()
            if elapsed > 8 and 0 < cpu_seconds() - before <= 1.05 * budget * (time.monotonic() - start):
                return True
        return False

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.stop = lambda: None

    def stop(self):
        """Sends SIGTERM, insists on a clean exit, and returns how long it took."""
        start = time.monotonic()
        self.process.terminate()
        try:
            status = self.process.wait(20)
        finally:
            self.process.kill()
        assert status == 0 and "Sanitizer" not in self.log(), self.log()
        return time.monotonic() - start
