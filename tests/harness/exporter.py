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

    def until_the_probes_have_rested(self):
        """A round is paid for afterwards, and a stall of the machine can make any round long. This waits for the end
        of the one that may be running, and for the next, which shows that the rest between them is over."""

        def rounds(metrics):
            return sum(metrics.by("mitigation_probe_rounds_total", "probe").values())

        so_far = rounds(self.fresh())
        return self.until(lambda metrics: rounds(metrics) >= so_far + 2, timeout=120)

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
