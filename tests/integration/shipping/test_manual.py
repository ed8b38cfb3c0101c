"""The manual's links lead somewhere, and its walk-through and queries work as they are written."""
import re
import subprocess
import time

import pytest
from prometheus import Prometheus
from simulation import DAY
from support import ENVIRONMENT, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OUTCOME = re.compile(r"\b(go|hold|wait|unchanged|regression|improvement|inconclusive)\b")


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text())


def blocks_of(name):
    """Each block of code on a page, as its language and its text."""
    return CODE_BLOCK.findall((ROOT / "docs" / name).read_text())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each relative link, as the file that it leads to and its anchor, which may be empty."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_and_anchor_resolves():
    beside_code = subprocess.check_output(["git", "ls-files", "*/README.md"], cwd=ROOT, text=True).split()
    pages = [*PAGES, *(ROOT / name for name in beside_code)]
    links = [(page, target, anchor) for page in pages for target, anchor in links_of(page)]
    assert any(anchor for _, _, anchor in links)
    assert [(page.name, target) for page, target, _ in links if not target.exists()] == []
    assert [(page.name, anchor) for page, target, anchor in links if anchor and anchor not in anchors_of(target)] == []


def test_the_readme_links_every_page():
    readme, *others = PAGES
    assert set(others) - {target for target, _ in links_of(readme)} == set()


def test_the_walk_through_reaches_the_decisions_that_it_shows(binary, tmp_path):
    blocks = blocks_of("monthly-rollout.md")
    steps = [(commands, shown) for (_, commands), (language, shown) in zip(blocks, blocks[1:]) if language == "text"]
    environment = {**ENVIRONMENT, "PATH": f"{binary.parent}:{ENVIRONMENT['PATH']}"}
    outcomes = []
    for commands, shown in steps:
        shell = ["bash", "-ec", commands.replace("/tmp/", f"{tmp_path}/")]
        done = subprocess.run(shell, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=60)
        assert done.stderr == ""
        assert [passage for passage in shown.split("[...]\n") if passage not in done.stdout] == []
        outcomes.append((OUTCOME.search(done.stdout)[1], done.returncode))
    assert outcomes == [("wait", 4), ("go", 0), ("hold", 3)]
    assert "<svg" in (tmp_path / "rollout.html").read_text()


@pytest.mark.parametrize("days_kept", [15, 31])
def test_the_queries_give_the_monthly_cost(tmp_path, days_kept):
    now = int(time.time())
    times = range(now - days_kept * DAY, now + 1, 1200)
    restart = times[300]
    cores = {
        'mitigation_overhead_cpu_seconds_total{job="db",instance="busy",mechanism="pti"}': 1.5,
        'mitigation_overhead_cpu_seconds_total{job="db",instance="busy",mechanism="verw"}': 0.5,
        'mitigation_overhead_low_cpu_seconds_total{job="db",instance="busy"}': 1,
        'mitigation_overhead_high_cpu_seconds_total{job="db",instance="busy"}': 3,
    }
    series = {
        name: {at: rate * (at - (restart if at > restart else times[0])) for at in times}
        for name, rate in cores.items()
    }
    series['mitigation_overhead_ratio{job="db",instance="busy"}'] = {now: 0.1}
    series |= {f'mitigation_cpus_online{{job="db",instance="{host}"}}': {now: 32} for host in ("busy", "idle")}

    with Prometheus(tmp_path) as server:
        server.backfill(series.items())
        server.start("", "--storage.tsdb.retention.time=1y")
        answers = [server.ask("query", query=query, time=now)["result"] for _, query in blocks_of("monthly-cost.md")]
    core_hours, low, high, money, hosts_without_figure = (float(answer["value"][1]) for [answer] in answers)
    assert (low, core_hours, high) == pytest.approx((720, 1440, 2160), rel=0.01)
    assert money == pytest.approx(0.04 * core_hours)
    assert hosts_without_figure == 1
