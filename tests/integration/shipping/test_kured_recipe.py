"""The manual's script for kured runs against the real gate, with a stand-in for kubectl."""
import re
import subprocess

import pytest
from support import ENVIRONMENT, ROOT, program
from waves import END, FIRST, FIRST_AT, HOSTS, HOUR, SECOND, SECOND_AT, record

KUBECTL = """#!/bin/sh
case "$*" in
  "get nodes --selector kernel-wave=cleared --output name") cat cleared ;;
  "get nodes --selector !kernel-wave --output name") grep -vxFf cleared nodes ;;
  "label node/"*" kernel-wave=cleared") echo "$2" >>cleared ;;
  *) exit 9 ;;
esac
"""


@pytest.mark.parametrize(
    "cleared, until, cost, status, cleared_after",
    [
        pytest.param(FIRST, SECOND_AT, 0, 0, FIRST + SECOND, id="go"),
        pytest.param(FIRST, SECOND_AT, 0.3, 3, FIRST, id="hold"),
        pytest.param(FIRST, FIRST_AT + HOUR, 0, 4, FIRST, id="wait"),
        pytest.param(FIRST + SECOND, SECOND_AT, 0, 4, FIRST + SECOND, id="stale go"),
        pytest.param(FIRST + SECOND, END, 0, 0, HOSTS, id="second go"),
        pytest.param(FIRST, 0, 0, 1, FIRST, id="no data"),
    ],
)
def test_only_a_go_that_covers_the_last_wave_clears_the_next(
    binary, tmp_path, cleared, until, cost, status, cleared_after
):
    program("jq")
    [script] = re.findall(r"^```bash\n(.*?)^```$", (ROOT / "docs/gate-recipes.md").read_text(), re.M | re.S)
    script, sources = re.subn(r"--prometheus.url \S+", "--csv fleet.csv", script.replace("wave=20", "wave=3"))
    assert sources == 1
    record(tmp_path / "fleet.csv", until, cost)
    for name, nodes in (("nodes", HOSTS), ("cleared", cleared)):
        (tmp_path / name).write_text("".join(f"node/{node}\n" for node in nodes))
    (tmp_path / "kubectl").write_text(KUBECTL)
    (tmp_path / "kubectl").chmod(0o755)

    environment = {**ENVIRONMENT, "PATH": f"{tmp_path}:{binary.parent}:{ENVIRONMENT['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, timeout=60)
    assert done.returncode == status, done
    assert (tmp_path / "cleared").read_text().split() == [f"node/{node}" for node in cleared_after]
