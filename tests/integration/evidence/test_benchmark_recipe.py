"""The manual's recipe for judging one canary with a benchmark, on made-up hosts."""
import json
import math
import random
import re
import time

import pytest
from prometheus import Prometheus
from simulation import DAY, PATCHED_AT, counters_of, fleet_lines, to_export
from support import ROOT

MINUTE, HOUR, STEP = 60, 3600, 30
CASES = [(1, "unchanged"), (1.15, "regression")]


def recipe_flags():
    recipe = (ROOT / "docs/report.md").read_text().split("## Judge one canary with a benchmark")[1]
    flags = re.findall(r"(--compare\.\w+) (\w+)", recipe.split("```")[1])
    assert len(flags) == 3
    return [f"{flag}={value}" for flag, value in flags]


def canary(cost, is_flat_out, booted_at=PATCHED_AT):
    """It serves traffic, is drained, and is benchmarked on each side of a reboot. It idles around both runs."""
    noise = random.Random(1)
    first, second = booted_at - HOUR - 6 * MINUTE, booted_at + 5 * MINUTE
    for now in [*range(first - 10 * HOUR, booted_at - 2 * MINUTE, STEP), *range(booted_at, second + 2 * HOUR, STEP)]:
        dearness = noise.gauss(1, 0.02) * (cost if now >= booted_at else 1)
        if now >= second:
            dearness *= 1 + 0.25 * math.exp((second - now) / (2 * MINUTE))
        if now < first - 20 * MINUTE:
            tps = 1500 * (1 + 0.6 * math.sin(2 * math.pi * (now - booted_at) / DAY))
            cpu = tps / 50 * dearness
        elif first <= now < first + HOUR or second <= now < second + HOUR + 5 * MINUTE:
            tps = 8000 / dearness if is_flat_out else noise.gauss(4000, 20)
            cpu = 0.99 * tps / 80 * dearness
        else:
            tps, cpu = 0.2, 0.6
        kernel = f"6.1.0-{58 + (now >= booted_at)}-amd64"
        yield {"time": now, "kernel": kernel, "system": 0.3 * cpu, "user": 0.7 * cpu, "tps": tps}


def assert_finds(found, cost, verdict):
    cpu = found["signals"]["cpu"]
    assert (found["verdict"], cpu["verdict"], found["provisional"]) == (verdict, verdict, False)
    assert cpu["change"] == pytest.approx(cost - 1, abs=0.02) and cpu["high"] - cpu["low"] < 0.12
    assert found["confounders"] == []


@pytest.mark.parametrize("is_flat_out", [False, True])
@pytest.mark.parametrize("cost, verdict", CASES)
def test_an_hour_on_each_side_gives_a_final_verdict(answer, run, is_flat_out, cost, verdict):
    text = "".join(fleet_lines([("canary", canary(cost, is_flat_out))]))
    assert_finds(answer("report", "--csv=-", *recipe_flags(), input=text), cost, verdict)
    assert "week" not in run("report", "--csv=-", *recipe_flags(), input=text).stdout


@pytest.mark.parametrize("cost, verdict", CASES)
def test_the_recipe_works_from_the_history(answer, run, cost, verdict):
    columns = json.loads((ROOT / "tests/formats/history-1.json").read_text())["columns"]
    minutes = [row for row in canary(cost, is_flat_out=True) if row["time"] % MINUTE == 0]
    assert run("history", "import", "-", input=to_export(minutes, MINUTE, columns)).returncode == 0
    assert_finds(answer("report", *recipe_flags()), cost, verdict)


@pytest.mark.slow
def test_the_recipe_works_from_prometheus(answer, prometheus, tmp_path):
    booted_at = int(time.time() - 4 * HOUR) // HOUR * HOUR + 17 * MINUTE
    cases = [(cost, verdict, is_flat_out) for cost, verdict in CASES for is_flat_out in (False, True)]
    hosts = {f"db{index}": list(canary(cost, flat, booted_at)) for index, (cost, _, flat) in enumerate(cases)}
    Prometheus(tmp_path).backfill(counters_of(hosts, STEP).items())
    url = f"--prometheus.url=http://{prometheus('')}"
    for host, (cost, verdict, _) in zip(hosts, cases):
        found = answer("report", url, f'--prometheus.selector=instance="{host}:9100"', *recipe_flags())
        assert_finds(found, cost, verdict)
