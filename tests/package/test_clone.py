"""The manual's way to install from source, on the last commit."""
import json
import os
import shutil

from exporter import Exporter
from guest import output_of
from support import ENVIRONMENT, ROOT, wait_for


def test_installed_from_a_clone_it_works_with_the_clone_gone(tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    output_of("git", "clone", "--quiet", ROOT.as_uri(), clone)
    output_of(clone / "tools/build", env={**os.environ, "BUILD_DIR": "build"})
    output_of("cmake", "--install", clone / "build", "--prefix", prefix)
    shutil.rmtree(clone)

    program = [prefix / "bin/mitigation_exporter", "--no-collector.postgres"]
    seen = json.loads(output_of(*program, "check", "--format=json", cwd="/", env=ENVIRONMENT))
    assert seen["vulnerabilities"] and seen["probes"]["syscall"]["seconds"] > 0

    exporter = Exporter([*program, f"--storage.path={tmp_path}/history"], tmp_path / "log")
    try:
        wait_for(lambda: exporter.scrape().get("mitigation_probe_up", probe="syscall") == 1)
        metrics = exporter.scrape()
        assert metrics.up("vulnerabilities") == 1 and metrics.get("mitigation_history_up") == 1
    finally:
        exporter.stop()
