"""A throw-away VictoriaMetrics on loopback."""
import subprocess

from prometheus import ask
from support import ENVIRONMENT, free_port, open_url, program, wait_for


class VictoriaMetrics:
    def __init__(self, folder, *flags):
        self.address = f"127.0.0.1:{free_port()}"
        self.log = folder / "victoria.log"
        flags += (f"-storageDataPath={folder}/victoria", f"-httpListenAddr={self.address}", "-retentionPeriod=12")
        with open(self.log, "w") as log:
            self.process = subprocess.Popen([program("victoria-metrics"), *flags], env=ENVIRONMENT, stderr=log)

    def __enter__(self):
        wait_for(lambda: open_url(f"http://{self.address}/health").read())
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def store(self, series):
        """Takes pairs of a series and its values by time, and waits until all can be read."""
        lines = (f"{name} {value} {1000 * time}\n" for name, values in series for time, value in values.items())
        open_url(f"http://{self.address}/api/v1/import/prometheus", data="".join(lines).encode(), timeout=60).close()

        def is_stored():
            open_url(f"http://{self.address}/internal/force_flush").close()
            return ask(self.address, "series/count")[0] >= len(series)

        wait_for(is_stored)
