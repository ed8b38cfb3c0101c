"""A report gives its size in all CPU time, and says no more than it knows."""
import html
import random
import re

import pytest
from simulation import DAY, PATCHED_AT, simulate, to_csv


def harmless_host(change):
    """`change` takes a row and whether it is from after the patch, and gives the cells that differ."""
    rows = simulate(cost=1, traffic=1, step=3600)
    return to_csv({**row, **change(row, row["time"] >= PATCHED_AT)} for row in rows)


def page_of(run, text):
    return html.unescape(re.sub(r"<[^>]*>", " ", run("report", "--csv=-", "--format=html", input=text).stdout))


def test_slower_programs_are_no_improvement_where_the_work_is_not_counted(answer, run):
    text = harmless_host(lambda row, after: {"tps": "", "user": row["user"] * (1.3 if after else 1)})
    found = answer("report", "--csv=-", input=text)
    assert {found["verdict"], *(found["signals"][name]["verdict"] for name in ("cpu", "system"))} == {"inconclusive"}
    assert found["signals"]["cpu"]["high"] > 0.2 and "user_time_stepped" in found["confounders"]
    assert "it rose by 30%" in found["answer"] and "count this host's work" in found["next_step"]
    assert re.search(r"All CPU time\s+unclear", page_of(run, text))


@pytest.mark.parametrize(
    "change, reason",
    [
        (lambda row, after: {"system": row["system"] * (0.06 if after else 0.04)}, "system_change_small"),
        (
            lambda row, after: {"system": 1.3 * row["system"], "user": 0.85 * row["user"]} if after else {},
            "system_change_not_in_total",
        ),
    ],
)
def test_system_time_that_adds_next_to_nothing_stops_no_rollout(answer, run, change, reason):
    text = harmless_host(change)
    found = answer("report", "--csv=-", input=text)
    assert (found["verdict"], found["decided_by"], found["confounders"]) == ("unchanged", "cpu", [reason])
    assert found["signals"]["system"]["low"] > 0.2 and found["signals"]["system"]["verdict"] == "inconclusive"
    done = run("report", "--csv=-", "--fail-on-regression", input=text)
    assert done.returncode == 0 and re.search(r"^System time .*% +does not count$", done.stdout, re.MULTILINE)


def test_a_regression_that_only_system_time_shows_leads_with_all_cpu_time(answer, run):
    text = harmless_host(lambda row, after: {"system": row["system"] * (1.12 if after else 1)})
    found = answer("report", "--csv=-", input=text)
    assert (found["verdict"], found["decided_by"]) == ("regression", "system")
    size = f"{found['signals']['cpu']['change']:.1%}"
    assert found["answer"].startswith(f"The data put the change in CPU time at +{size}")
    assert "System time shows a clear rise of 12%" in found["answer"]
    assert f"afford {size} more CPU time" in found["next_step"]
    page = page_of(run, text)
    assert re.search(rf"All CPU time\s+\+{size}", page).start() < re.search(r"System time\s+\+12%", page).start()


@pytest.mark.parametrize("has_system_time", [True, False])
@pytest.mark.parametrize(
    "count, words",
    [
        (lambda noise, after: noise.uniform(500, 1500), "was counted but does not explain the CPU time"),
        (lambda noise, after: noise.uniform(1, 2), "was counted but is too small"),
        (lambda noise, after: noise.uniform(500, 1500) if after else "", "was counted on only one side"),
    ],
)
def test_a_load_that_is_drawn_is_not_called_unknown(run, has_system_time, count, words):
    noise = random.Random(1)
    text = to_csv({**row, "tps": count(noise, row["time"] >= PATCHED_AT)} for row in simulate(2, 1, step=3600))
    page = page_of(run, text if has_system_time else text.replace("system,user", "other,cpu", 1))
    assert "CPU time against load" in page and words in page
    assert not re.search("load is not known|not counted|unknown load|load unknown", page)


def test_a_useless_interval_gives_no_headline_figure(answer, run):
    def swing(row, after):
        factor = (0.4 if row["time"] // DAY % 2 else 0.04) * (4 if after else 1)
        return {name: row[name] * factor for name in ("system", "user")}

    text = harmless_host(swing)
    found = answer("report", "--csv=-", input=text)
    assert found["verdict"] == "inconclusive" and found["signals"]["cpu"]["high"] > 5
    assert "%" not in found["answer"]
    page = page_of(run, text)
    cards = re.search(r"Verdict(.*?)What to do", page, re.DOTALL)[1]
    assert re.search(r"All CPU time\s+unclear", cards) and "%" not in cards
    assert "now gives about" not in page
