"""What each panel shows when Grafana's libraries draw it, on a month of a fleet whose true costs are known."""
import os
import re
import shutil
from pathlib import Path
from statistics import mean

import pytest
from dashboards import BOARDS, END, FLAGS, HOSTS, START, View, fill, panels_of
from fleet import HOUR, NEW_KERNEL, OLD_KERNEL, MadeUpHost
from grafana import open_viewer, scene_of
from prometheus import Prometheus
from pytest import approx
from simulation import DAY

# One worker runs them all, as it takes far longer to fill Prometheus than to ask it.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("panels")]

RED, ORANGE, GREEN = "rgb(242, 73, 92)", "rgb(255, 152, 48)", "rgb(115, 191, 105)"
UNKNOWN = "–"
ENDS = ("", "_low", "_high")
PRICED = [name for name in HOSTS if name != "db5"]
SHARE = "Mitigations' share of busy CPU time"
SYSTEM_CHART, CPU_CHART = (f"{signal} for the same work, day by day" for signal in ("System time", "All CPU time"))
SAVINGS = "What cheaper boot flags would save"
VERDICT_LINE = "Change since the patch, with its 95% interval"
PRICES = "Where the prices come from"
CAUSES, ENTRIES = "What got dearer in the kernel", "By way into the kernel"
# These scroll on some of the hosts.
LONG_LISTS = {"Trouble", "Advice", "What changed", "Open flaws", SAVINGS}
LONG_HOST = "postgres01.payments.production.frankfurt.example.internal:9100"
LONG_JOB = 'job="monitoring/mitigation_exporter_databases",cluster="production_eu_central_1_payments"'


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    with open_viewer(tmp_path_factory.mktemp("browser")) as opened:
        yield opened


@pytest.fixture(scope="module")
def shared_prometheus(tmp_path_factory):
    with Prometheus(tmp_path_factory.mktemp("month")) as server:
        yield server


@pytest.fixture
def month(shared_prometheus, replay_host):
    if not shared_prometheus.process:
        fill(shared_prometheus, replay_host)
    return shared_prometheus


def overflow_of(answer):
    """A headline has one line, and a caption at most two."""
    return [one["text"] for one in answer.texts if one["lines"] > (1 if one["text"] == answer.headline else 2)]


def draw_whole(viewer, view):
    """The long lists are drawn tall enough to read the rows that one would scroll to."""
    scene = scene_of(view)
    for panel in scene["panels"]:
        if panel["title"] in LONG_LISTS:
            panel["gridPos"] = {**panel["gridPos"], "h": 24}
    panels = viewer.draw(scene)
    answers = [panel["title"] for panel in scene["panels"] if panel["type"] == "stat"]
    assert {title: overflow for title in answers if (overflow := overflow_of(panels[title]))} == {}
    assert {title: panel.clipped for title, panel in panels.items() if panel.clipped} == {}
    return panels


@pytest.fixture
def show(viewer, month):
    """Draws a dashboard, of which nothing may be clipped."""
    return lambda board, **picked: draw_whole(viewer, View(month, board, **picked))


@pytest.fixture
def show_only(viewer, tmp_path):
    """The same, on nothing but the given series, with their values now."""

    def draw(board, series, **picked):
        with Prometheus(tmp_path) as server:
            server.backfill((spelling, {END: value}) for spelling, value in series.items())
            server.start("", *FLAGS)
            return draw_whole(viewer, View(server, board, **picked))

    return draw


def draw_answers(viewer, folder, board, series, **picked):
    """Only the large figures, on nothing but the given series."""
    with Prometheus(folder) as server:
        server.backfill((spelling, {END: value}) for spelling, value in series.items())
        server.start("", *FLAGS)
        scene = scene_of(View(server, board, **picked))
    panels = viewer.draw({**scene, "panels": [panel for panel in scene["panels"] if panel["type"] == "stat"]})
    assert {title: spilt for title, panel in panels.items() if (spilt := overflow_of(panel) + panel.clipped)} == {}
    return panels


def wave_series(job, rules):
    signal = {rule: ',signal="cpu"' for rule in ("change:ratio", "margin:ratio", "harm:ratio")}
    return {f"job:mitigation_wave_{rule}{{{job}{signal.get(rule, '')}}}": value for rule, value in rules.items()}


def numbers_in(text):
    return [float(number.replace(",", "")) for number in re.findall(r"(?<![\w.])[-+]?\d[\d,.]*", text)]


def estimate_in(panel):
    """The headline, and its interval's ends."""
    return numbers_in(panel.headline) + numbers_in(panel.caption.removeprefix("95%"))[:2]


def value_of(server, query):
    [series] = server.ask("query", query=query, time=END)["result"]
    return float(series["value"][1])


def cores_now(server, hosts, end):
    busy = 'sum by (instance) (mitigation_cpu_ratio{mode=~"user|system"})'
    ratio = f'mitigation_overhead{end}_ratio{{instance=~"{"|".join(hosts)}"}}'
    return value_of(server, f"sum(16 * {busy} * on (instance) {ratio})")


def month_of(server, hosts):
    counters = [f'mitigation_overhead{end}_cpu_seconds_total{{instance=~"{"|".join(hosts)}"}}' for end in ENDS]
    return [value_of(server, f"sum(rate({counter}[30d]))") for counter in counters]


def test_the_viewer_sees_what_is_clipped(viewer, month):
    scene = scene_of(View(month, "fleet"))
    assert "Intel Core Processor (Haswell, no TSX)" in viewer.draw(scene, width=1000)["Patch levels"].clipped
    next(panel for panel in scene["panels"] if panel["title"] == "Hosts that regressed")["gridPos"] = dict(
        x=0, y=0, w=24, h=5
    )
    assert "db7" in viewer.draw(scene)["Hosts that regressed"].clipped


def test_the_viewer_fails_on_an_error_in_the_console(viewer, month):
    viewer.browser.execute_script("console.error('something broke')")
    with pytest.raises(AssertionError, match="something broke"):
        viewer.draw(scene_of(View(month, "host")))


@pytest.mark.parametrize("board", BOARDS)
def test_every_query_has_data(month, board):
    views = [View(month, board, instance=name) for name in ("db1", "db3")]
    assert views[0].options["job"] == ["db"] and set(views[0].options["instance"]) == set(HOSTS)
    assert all(view.annotations() for view in views)
    targets = [(title, target) for title, panel in panels_of(board).items() for target in panel["targets"]]
    empty = {title for title, target in targets if not any(view.run(target) for view in views)}
    assert empty <= {SAVINGS}  # which has hosts of its own below


@pytest.mark.parametrize("board, picked", [("patch", {}), ("host", {}), ("fleet", {"group": "team"})])
def test_each_board_opens_with_a_large_answer_and_a_small_interval(month, viewer, board, picked):
    panels = viewer.draw(scene_of(View(month, board, **picked)))
    caption, headline = next(iter(panels.values())).texts
    assert headline["size"] > 2 * caption["size"] and headline["colour"] != caption["colour"]
    if folder := os.environ.get("SCREENSHOTS"):
        viewer.save_screenshot(Path(folder) / f"dashboard-{board}.png")


@pytest.mark.parametrize("board", BOARDS)
def test_tables_are_as_tall_as_what_they_usually_hold(viewer, month, board):
    panels = viewer.draw(scene_of(View(month, board)))
    tables = {title: panel["gridPos"]["h"] for title, panel in panels_of(board).items() if panel["type"] == "table"}
    assert [title for title in tables if panels[title].blank > 0.45] == []
    assert [title for title, height in tables.items() if not panels[title].rows and height > 4] == []
    assert [title for title in tables if panels[title].clipped] == []


@pytest.mark.parametrize(
    "wave, decision",
    [
        ({"change:ratio": 1.25, "margin:ratio": 0.25, "harm:ratio": 1.25}, "Hold the next wave"),
        ({"hurt_change:ratio": 1.25, "hurt_hosts:count": 1000, "hosts_so_far:count": 1234}, "Hold the next wave"),
        ({}, "Cannot tell"),
        ({"hosts_so_far:count": 1234}, "No warning"),
    ],
)
def test_the_answers_of_a_large_fleet_with_long_names_fit(viewer, tmp_path, wave, decision):
    series = {f"level:mitigation_hosts{part}:count{{{LONG_JOB}}}": 5678 for part in ("", "_with_figure")}
    series[f"level:mitigation_busy_cores:sum{{{LONG_JOB}}}"] = 98765
    series[f"job:mitigation_hosts:count{{{LONG_JOB}}}"] = 5678
    for end, cores in zip(ENDS, (23456.78, 12345.67, 45678.89)):
        series[f"level:mitigation_overhead{end}_cores:sum{{{LONG_JOB}}}"] = cores
        series[f'instance:mitigation_overhead{end}_cores:avg30d{{{LONG_JOB},instance="{LONG_HOST}"}}'] = cores
    series |= wave_series(LONG_JOB, wave)
    for host in (f'{LONG_JOB},instance="db{number}"' for number in range(1234)):
        series[f"mitigation_patch_timestamp_seconds{{{host}}}"] = END - DAY
        series[f'mitigation_overhead_info{{{host},basis="modelled"}}'] = 1
        series[f'mitigation_vulnerability_info{{{host},vulnerability="mds",state="vulnerable"}}'] = 1
    panels = draw_answers(viewer, tmp_path, "fleet", series, price="4500", currency="JPY")
    assert panels["The rollout"].headline == decision
    assert (panels["Progress"].headline, panels["Exposed hosts"].headline) == ("1234 of 5678", "1234")
    assert panels["Hosts with a figure"].headline == "5678 of 5678"
    assert panels["All mitigations, a month"].headline == "105,555,510 JPY"
    assert panels["Least certain host"].caption.startswith("postgres01.payments")


@pytest.mark.parametrize("board", ["host", "patch"])
@pytest.mark.parametrize(
    "verdict, basis", [("regression", "measured"), ("improvement", "calibrated"), ("inconclusive", "modelled")]
)
def test_the_answers_of_a_large_host_fit(viewer, tmp_path, board, verdict, basis):
    host = 'job="db",instance="db1"'
    series = {
        f"mitigation_cpus_online{{{host}}}": 896,
        f'mitigation_cpu_ratio{{{host},mode="user"}}': 0.99,
        f'mitigation_overhead_info{{{host},basis="{basis}"}}': 1,
        f"mitigation_patch_provisional{{{host}}}": 1,
        f"mitigation_patch_timestamp_seconds{{{host}}}": END - DAY,
    }
    for signal in ("overall", "system", "cpu", "tps"):
        series[f'mitigation_patch_verdict{{{host},signal="{signal}",verdict="{verdict}"}}'] = 1
    for end, ratio in zip(ENDS, (0.444, 0.222, 0.888)):
        series[f"mitigation_overhead{end}_ratio{{{host}}}"] = ratio
        for signal in ("system", "cpu", "tps"):
            series[f'mitigation_patch_change{end}_ratio{{{host},signal="{signal}"}}'] = 10 * ratio
    for number in range(20):
        series[f'mitigation_vulnerability_info{{{host},vulnerability="flaw{number}",state="unknown"}}'] = 1
    panels = draw_answers(viewer, tmp_path, board, series, job="db", instance="db1")
    assert panels["The last patch"].headline == verdict.capitalize()


def test_a_regression_that_traffic_hides(show):
    panels = show("patch", instance="db1")
    verdict = panels["The last patch"]
    assert verdict.words == ["The verdict is final", "Regression"] and verdict.colour_of("Regression") == RED
    for title in ("System time at equal load", "All CPU time at equal load"):
        assert panels[title].headline == "+20%" and panels[title].colour_of("+20%") == RED
        assert re.fullmatch(r"95% interval: \+1\d% to \+2\d%", panels[title].caption)
    headroom, low, high = estimate_in(panels["Headroom: work at equal CPU time"])
    assert low < headroom < high < 0
    assert panels["What to do"].headline == "Hold the rollout" and "likely cause" in panels["What to do"].caption
    assert panels["Patched"].words == ["2026-01-15 13:00"]
    assert panels["What changed"].column("Change") == [f"kernel {OLD_KERNEL} to {NEW_KERNEL}"]

    rows = panels["Before and after"].by("Signal")
    assert list(rows)[:3] == ["All CPU time, %", "System time, %", "Load, and its headroom"]
    assert list(rows["Load, and its headroom"].values())[1:4] == ["1.50 K", "1.13 K", "-25%"]
    assert (rows["System time, %"]["Plain change"], rows["System time, %"]["Verdict"]) == ("0%", "Regression")
    probe, before, after, plain, *_ = panels["Probes, which explain the verdict and do not decide it"].rows[0].values()
    assert (probe, before, after, plain) == ("System call", "150 ns", "450 ns", "+200%")

    # The hooks take 18% of the kernel's third of the busy time.
    causes = [list(row.values()) for row in panels[CAUSES].rows]
    assert [[area, *rest] for area, _, *rest in causes] == [
        ["firewall", "No", "nft_do_chain", "sendto", "postgresql.service"],
        ["audit", "No", "audit_filter_syscall", "recvfrom", "postgresql.service"],
    ]
    assert [numbers_in(size) for _, size, *_ in causes] == [
        approx([4, 2.8, 7.2], abs=0.2),
        approx([2, 1.4, 3.6], abs=0.2),
    ]


@pytest.mark.parametrize("name, verdict", [("db1", "Regression"), ("db2", "Unchanged")])
def test_the_main_charts_show_what_the_verdict_says_whatever_traffic_did(show, name, verdict):
    panels, patched_at, change = show("patch", instance=name), START + HOSTS[name].patched_at, HOSTS[name].cost - 1
    assert panels["The last patch"].headline == verdict
    assert (panels[CAUSES].rows == [{"Area": "No cause was found"}]) == (verdict == "Unchanged")
    assert [title for title, panel in panels.items() if panel.lines][:2] == [CPU_CHART, SYSTEM_CHART]
    for lines in (panels[SYSTEM_CHART].lines, panels[CPU_CHART].lines):
        assert (lines["This host"][patched_at - DAY], lines["This host"][END]) == approx((0, change), abs=0.02)
        assert min(lines[VERDICT_LINE]) == patched_at
        assert lines["Low"][END] < lines[VERDICT_LINE][END] == approx(change, abs=0.01) and change < lines["High"][END]


def test_the_week_before_lies_under_the_weeks_after(show, month):
    panels, patched_at = show("patch", instance="db1"), START + 14 * DAY
    assert View(month, "patch", instance="db1").annotations() == {(NEW_KERNEL, patched_at)}
    system = panels["Before and after"].by("Signal")["System time, %"]
    known = {"Load": (1500, 1125), "IOPS": (400, 300), "Steal": (0.005, 0.005), "I/O latency": (0.0008, 0.0008)}
    known["Cost of a system call"] = (150e-9, 450e-9)
    known["System time"] = (float(system["Before"]) / 100, float(system["After"]) / 100)
    for title, (before, after) in known.items():
        lines = panels[title].lines
        *_, (on_top, host) = lines.items()
        assert on_top.split() == (["postgres", "transactions"] if title == "Load" else ["This", "host"])
        assert min(lines["Week before"]) == min(lines["Mean after"]) == patched_at
        for at in (patched_at + day * DAY for day in (3, 10, 15)):
            assert (lines["Week before"][at], host[at]) == approx((before, after), rel=0.03)
        assert (lines["Mean before"][END], lines["Mean after"][END]) == approx((before, after), rel=0.01)


def test_a_new_patch_is_provisional(show):
    panels = show("patch", instance="db3")
    assert panels["The last patch"].words == ["Provisional: more data will come", "Regression"]
    assert len(panels["What changed"].rows) > 3
    assert not panels[CAUSES].rows and panels[CAUSES].words[0].startswith("Not known")  # its symbols are hidden


def test_an_unpatched_host_says_so_once(show):
    panels = show("patch", instance="db4")
    assert panels["The last patch"].headline == "No patch seen" and panels["What to do"].headline == "Nothing"
    assert panels["System time at equal load"].words == [UNKNOWN]
    assert list(panels[SYSTEM_CHART].lines) == list(panels["IOPS"].lines) == ["This host"]
    assert not [words for panel in panels.values() for words in panel.words if "No verdict" in words]


def test_a_host_that_is_down_does_not_look_healthy(show):
    host, patch = (show(board, instance="db1", end=END + 2 * HOUR) for board in ("host", "patch"))
    assert host[SHARE].headline == host["CPU flaws"].headline == patch["The last patch"].headline == "No data"
    assert host["Trouble"].words == host["Advice"].words == ["The exporter does not answer"]
    assert patch["What to do"].headline == "Check the exporter"


@pytest.mark.parametrize(
    "controls, headline, reason",
    [(0.2, "Look for another cause", "moved by +20%"), (0.05, "Hold the rollout", "moved by +5%")]
    + [(None, "Hold the rollout", "no unpatched hosts")],
)
def test_a_regression_is_held_against_the_unpatched_hosts(show_only, controls, headline, reason):
    host = 'job="db",instance="db1"'
    series = {
        f'mitigation_patch_verdict{{{host},signal="overall",verdict="regression"}}': 1,
        f'mitigation_patch_change_low_ratio{{{host},signal="cpu"}}': 0.15,
    }
    if controls:
        series[f'instance:mitigation_controls_step:ratio{{{host},signal="cpu"}}'] = controls
    panel = show_only("patch", series, job="db", instance="db1")["What to do"]
    assert panel.headline == headline and reason in panel.caption


@pytest.mark.parametrize(
    "name, basis", [("db1", "Estimated, not measured"), ("db3", "Measured against a boot without mitigations")]
)
def test_a_hosts_cost_and_what_it_rests_on(show, month, name, basis):
    panels = show("host", instance=name)
    shares = [value_of(month, f'100 * mitigation_overhead{end}_ratio{{instance="{name}"}}') for end in ENDS]
    assert estimate_in(panels[SHARE]) == approx(shares, abs=0.051)
    assert estimate_in(panels["In cores, now"]) == approx([cores_now(month, [name], end) for end in ENDS], abs=0.01)
    assert panels[SHARE].caption.endswith(basis)
    assert sum(numbers_in(" ".join(panels[PRICES].column("Part of the cost")))) == approx(100, abs=1)
    assert re.fullmatch(
        rf"All CPU time \+{round(100 * HOSTS[name].cost - 100)}% \(.*\)", panels["The last patch"].caption
    )

    in_all = mean(panels["In all"].lines["Estimate, with its interval"].values())
    for title in ("By mechanism", "By service"):
        assert sum(mean(part.values()) for part in panels[title].lines.values()) == approx(in_all, rel=0.1)


@pytest.mark.parametrize(
    "states, words, colour",
    [
        (["vulnerable", "partial", "unknown", "mitigated"], ["2 more may be partly open", "1 open"], RED),
        (["vulnerable", "vulnerable"], ["The table of flaws names them", "2 open"], RED),
        (["partial", "unknown", "mitigated"], ["Partly mitigated, or not known", "2 in doubt"], ORANGE),
        (["mitigated", "not_affected"], ["1 mitigated", "None open"], GREEN),
        (["not_affected"], ["0 mitigated", "None open"], GREEN),
        ([], ["The kernel's list was not read", "Not known"], ORANGE),
    ],
)
def test_a_host_opens_with_whether_it_is_protected(show_only, states, words, colour):
    host = 'job="db",instance="db1"'
    series = {f"mitigation_exporter_build_info{{{host}}}": 1}
    for number, state in enumerate(states):
        series[f'mitigation_vulnerability_info{{{host},vulnerability="flaw{number}",state="{state}",status="x"}}'] = 1
    panel = show_only("host", series)["CPU flaws"]
    assert panel.words == words and panel.colour_of(panel.headline) == colour


def test_no_answer_is_green_where_the_boot_flags_may_expose_a_mitigated_flaw(viewer, tmp_path):
    host = 'job="db",instance="db1"'
    series = [
        f"mitigation_exporter_build_info{{{host}}}",
        f'mitigation_vulnerability_info{{{host},vulnerability="tsa",state="mitigated",status="x"}}',
        f'mitigation_advice_info{{{host},advice="boot_flags_may_expose"}}',
    ]
    with Prometheus(tmp_path) as server:
        server.backfill((spelling, {END: 1}) for spelling in series)
        server.start("", *FLAGS)
        assert draw_whole(viewer, View(server, "host"))["CPU flaws"].words == ["Check the boot flags", "In doubt"]
        assert draw_whole(viewer, View(server, "fleet"))["Exposed hosts"].words == [
            "See their own advice",
            "1 in doubt",
        ]


def test_only_a_host_that_answers_is_said_to_have_no_advice(viewer, tmp_path):
    with Prometheus(tmp_path) as server:
        last_seen = {"db1": END, "db2": END - HOUR}
        server.backfill(
            (f'mitigation_exporter_build_info{{job="db",instance="{name}"}}', {at: 1}) for name, at in last_seen.items()
        )
        server.start("", *FLAGS)
        answering, silent = (
            draw_whole(viewer, View(server, "host", instance=name))["Advice"] for name in ("db1", "db2")
        )
    assert answering.column("What would help") == ["No advice"]
    assert silent.words and "No advice" not in " ".join(silent.words)


def test_advice_on_protection_is_in_words_and_is_not_taken_for_a_lack_of_pcid(viewer, tmp_path):
    host = 'job="db",instance="db1"'
    names = ["open_flaws", "unknown_flaws", "boot_flags_may_expose", "tiny_reads", "from_a_newer_exporter"]
    series = [f"mitigation_exporter_build_info{{{host}}}"]
    series += [f'mitigation_advice_info{{{host},advice="{name}"}}' for name in names]
    with Prometheus(tmp_path) as server:
        server.backfill((spelling, {END: 1}) for spelling in series)
        server.start("", *FLAGS)
        advice = draw_whole(viewer, View(server, "host"))["Advice"].column("What would help")
        assert draw_whole(viewer, View(server, "fleet"))["PTI without PCID"].words == ["None found"]
    assert len(advice) == len(names) and [words for words in advice if "_" in words] == ["from_a_newer_exporter"]
    assert "boot flags" in advice[0]


def test_two_servers_of_one_kind_keep_their_own_figures(show):
    panels = show("host", instance="db1")
    rows = panels["Cost of one unit of work"].by("Server")
    assert list(rows["edge"].values()) == ["nginx", "edge", "requests", "3 K", UNKNOWN, UNKNOWN]
    assert list(rows["reports"].values()) == ["postgres", "reports", "transactions", "150", UNKNOWN, UNKNOWN]
    each, low, high = numbers_in(rows["(unnamed)"]["Of that, mitigations"])
    assert low < each < high and 1125 * each / 1e6 == approx(float(panels["In cores, now"].headline), rel=0.05)

    work, cpu_time = panels["Work a second"].line_colours, panels["CPU time for each"].line_colours
    assert len(set(work.values())) == 3 and len(cpu_time) == 1 and cpu_time.items() <= work.items()


def test_the_kernels_time_adds_up_by_entry_by_area_and_by_service(show):
    panels = show("host", instance="db1")
    entries = panels[ENTRIES].by("Entry")
    assert [*entries][:2] == ["sendto", "Entering and leaving calls"] and [*entries][-1] == "All others"
    assert sum(numbers_in(" ".join(panels[ENTRIES].column("Time")))) == approx(100 / 3, abs=0.6)
    for row in entries.values():
        part, low, high = numbers_in(row["Mitigations' part, estimated"])
        assert low <= part <= high <= numbers_in(row["Time"])[0]
    assert panels["By function"].rows[1] == {"Function": "nft_do_chain [nf_tables]", "Area": "firewall", "Time": "4%"}
    for title in ("Kernel time by area", "Kernel time by service"):
        assert sum(line[END] for line in panels[title].lines.values()) == approx(1 / 3, abs=0.005)


def test_causes_that_lack_a_function_keep_their_own_figures(show_only):
    host = 'job="db",instance="db1"'
    causes = {
        'since="patch",area="pti",is_mitigation="true"': 0.12,
        'since="patch",area="memory",function="kfree",entry="page_fault",service="a",is_mitigation="unknown"': 0.02,
        'since="drift",area="memory",function="kmalloc",is_mitigation="false"': 0.5,
    }
    series = {
        f"mitigation_cause{end}_ratio{{{host},{labels}}}": factor * ratio
        for labels, ratio in causes.items()
        for end, factor in zip(ENDS, (1, 0.5, 2))
    }
    assert [list(row.values()) for row in show_only("patch", series, job="db", instance="db1")[CAUSES].rows] == [
        ["pti", "12% (6% to 24%)", "Yes", UNKNOWN, UNKNOWN, UNKNOWN],
        ["memory", "2% (1% to 4%)", "Not known", "kfree", "Page faults", "a"],
    ]


def test_a_failing_collector_comes_first(show):
    panels = show("host", instance="db8")
    assert panels["Trouble"].column("What is wrong") == ["The collector postgres is failing"]
    assert panels["Trouble"].colour_of("The collector postgres is failing") == RED
    assert panels["Collectors"].headline == "6 of 7" and panels["Collectors"].colour_of("6 of 7") == RED


def test_a_healthy_host_says_that_nothing_is_wrong_and_advises_only_on_its_calls(show):
    panels = show("host", instance="db4")
    assert panels["Trouble"].rows == [{"What is wrong": "Nothing is wrong", "What to do": "Nothing"}]
    advice = panels["Advice"].column("What would help")
    assert advice == ["Have the dearest service make fewer, larger system calls"]
    assert panels["The last patch"].headline == "No patch seen"


def test_open_flaws_come_first_and_only_a_host_without_the_profiler_is_told_to_run_it(show):
    panels = show("host", instance="db9")
    states = panels["Flaws that affect this CPU"].column("State")
    assert states == 2 * ["Vulnerable"] + ["Partial", "Unknown"] + 2 * ["Mitigated"]
    assert panels["Trouble"].rows[0]["What is wrong"] == "Flaws that are open: 2"
    assert "Let the profiler run" in panels["Trouble"].column("What to do")
    assert panels[ENTRIES].words == panels["By function"].words == ["Not known: the exporter's page says why"]
    assert any("PCID" in advice for advice in panels["Advice"].column("What would help"))


def test_an_unpriced_host_has_no_figure_and_not_zero(show):
    panels = show("host", instance="db5")
    assert panels[SHARE].headline == "No figure" and panels["In cores, now"].words == [UNKNOWN]
    assert "No price: branch_history_clearing" in panels["Mechanisms"].column("Always on")
    assert not [words for panel in panels.values() for words in panel.words if "profiler" in words]


def test_a_costly_rollout_is_on_hold(show):
    panels = show("fleet")
    assert panels["The rollout"].colour_of("Hold the next wave") == RED
    hurt = panels["Patched against unpatched hosts"]
    assert numbers_in(hurt.headline) == approx([21], abs=1) and hurt.caption.endswith("on 4 of 5 hosts")
    [job] = panels["Patched against unpatched hosts, by job"].rows
    assert list(job.values())[:4] == ["db", "Hold: 4 hurt", "5", "5"]
    change, low, high = numbers_in(job["All CPU time"])
    assert 0 < low < change == approx(19, abs=1) and change < high  # db3's patch is too new to count here

    assert panels["Progress"].headline == "5 of 10"
    assert panels["Exposed hosts"].headline == "2"
    kernels = panels["Hosts on each kernel"].lines
    assert list(kernels) == [OLD_KERNEL, NEW_KERNEL]
    assert [kernels[NEW_KERNEL][START + day * DAY] for day in (17, 25, 30)] == [1, 4, 5]
    levels = [row for row in panels["Patch levels"].rows if row["CPU model"] == "AMD EPYC"]
    found = {row["Kernel"]: (row["Hosts"], row["System call"]) for row in levels}
    assert found == {OLD_KERNEL: ("3", "150 ns"), NEW_KERNEL: ("4", "450 ns")}


@pytest.mark.parametrize("days, regressed", [(18, ["db3", "db6", "db1", "db7"]), (14, ["db3", "db6", "db7"])])
def test_the_verdicts_count_the_hosts_that_are_listed(show, days, regressed):
    panels = show("fleet", lasting=days * DAY)
    assert panels["Hosts that regressed"].column("Host") == regressed
    counts = {row["Verdict"]: int(row["Hosts"]) for row in panels["Each host's own verdict"].rows}
    assert counts == {"Regression": len(regressed), "Unchanged": 1}


@pytest.mark.parametrize("day, headline, progress", [(12, "No patch seen", 0), (19, "Cannot tell", 1)])
def test_too_few_patched_hosts_decide_nothing(show, day, headline, progress):
    panels = show("fleet", end=START + day * DAY)
    assert (panels["The rollout"].headline, panels["Progress"].headline) == (headline, f"{progress} of 10")
    assert panels["Patched against unpatched hosts"].words == [UNKNOWN]
    assert panels["In cores"].caption.endswith(f"last {day} days")


CALM = {"change:ratio": 0.01, "margin:ratio": 0.03, "hosts_so_far:count": 20}
UNCLEAR = {**CALM, "change:ratio": 0.05, "margin:ratio": 0.08}
HARMED = {**CALM, "change:ratio": 0.04, "margin:ratio": 0.02, "harm:ratio": 0.04}
PARTLY_HURT = {**CALM, "hurt_change:ratio": 0.25, "hurt_hosts:count": 6}


@pytest.mark.parametrize(
    "waves, headline, change",
    [
        ({"db": CALM}, "No warning", ["+1%", " (-2% to +4%)"]),
        ({"db": CALM, "web": UNCLEAR}, "No warning", ["+5%", " (-3% to +13%)"]),
        ({"db": HARMED, "web": UNCLEAR}, "Hold the next wave", ["+4%", " (+2% to +6%)"]),
        ({"db": HARMED, "web": PARTLY_HURT}, "Hold the next wave", ["+25%", ", on 6 of 20 hosts"]),
    ],
)
def test_the_worst_job_is_shown_and_none_is_green(show_only, waves, headline, change):
    series = {name: value for job, wave in waves.items() for name, value in wave_series(f'job="{job}"', wave).items()}
    panels = show_only("fleet", series)
    warning, size = panels["The rollout"], panels["Patched against unpatched hosts"]
    assert warning.headline == headline and size.words == [f"All CPU time at equal load{change[1]}", change[0]]
    colours = {warning.colour_of(headline), size.colour_of(change[0])}
    assert colours == {RED} if headline.startswith("Hold") else not colours & {RED, ORANGE, GREEN}


def test_hosts_that_differ_only_in_cluster_stay_apart(viewer, replay_host, tmp_path):
    operator = {"instance": "node1", "namespace": "monitoring", "container": "exporter", "pod": "mitigation-x7k2p"}
    hosts = {
        "eu": MadeUpHost(labels={**operator, "cluster": "eu"}, patched_at=8 * DAY, cost=1.3, patched_call_ns=450),
        "us": MadeUpHost(labels={**operator, "cluster": "us"}, patched_at=8 * DAY),
    }
    with Prometheus(tmp_path) as server:
        fill(server, replay_host, hosts, days=14)
        fleet, narrowed = (draw_whole(viewer, View(server, "fleet", cluster=one)) for one in ("All", "us"))
        patches = {one: draw_whole(viewer, View(server, "patch", cluster=one)) for one in hosts}
        shares = {one: estimate_in(draw_whole(viewer, View(server, "host", cluster=one))[SHARE])[0] for one in hosts}
    assert [(row["Host"], row["Cluster"]) for row in fleet["Hosts that regressed"].rows] == [("node1", "eu")]
    assert sorted(fleet["The month by host"].column("Cluster")) == ["eu", "us"]
    assert (fleet["Progress"].headline, narrowed["Progress"].headline) == ("2 of 2", "1 of 1")
    assert [next(iter(panels.values())).headline for panels in patches.values()] == ["Regression", "Unchanged"]
    assert shares["eu"] > shares["us"]


def test_the_month_in_cores_and_money(show, month):
    panels, cores = show("fleet", price="1000", currency="EUR"), month_of(month, PRICED)
    assert estimate_in(panels["In cores"]) == approx(cores, rel=0.02)
    money = panels["All mitigations, a month"]
    assert re.fullmatch(r"\d,\d{3} EUR", money.headline) and money.caption.endswith("at 1000 a core")
    assert estimate_in(money) == approx([1000 * end for end in cores], rel=0.02)

    # db5's cost is unknown, and must not count as 0.
    assert panels["Hosts with a figure"].words == ["8 are modelled estimates", "9 of 10"]
    busy = value_of(month, 'sum(16 * mitigation_cpu_ratio{instance!="db5",mode=~"user|system"})')
    shares = [100 * cores_now(month, PRICED, end) / busy for end in ENDS]
    assert estimate_in(panels["Of busy CPU time"]) == approx(shares, abs=0.051)
    assert sorted(panels["The month by host"].column("Host")) == sorted(PRICED)


def test_any_label_groups_the_month(show, month):
    assert {"team", "kernel", "cpu_model"} <= set(View(month, "fleet").options["group"])
    teams = show("fleet", group="team")["The month by $group"].by("Group")
    assert set(teams) == {"shop", "search", "(none)"}
    for team, row in teams.items():
        cores = month_of(month, [name for name in PRICED if HOSTS[name].labels.get("team", "(none)") == team])
        assert numbers_in(row["Cores"]) == approx(cores, rel=0.02, abs=0.01)
        assert numbers_in(row["Money a month"]) == approx([30 * end for end in cores], rel=0.02, abs=0.6)

    # Hosts move from one kernel to the next, and must be counted once.
    kernels = show("fleet", group="kernel")["The month by $group"].column("Cores")
    assert sum(numbers_in(cell)[0] for cell in kernels) == approx(month_of(month, PRICED)[0], rel=0.02)


def test_a_host_with_a_wide_interval_stands_out(show, month):
    panels = show("fleet")
    (_, low, high), (_, all_low, all_high) = month_of(month, ["db9"]), month_of(month, PRICED)
    widest = panels["Least certain host"]
    assert widest.caption.startswith("db9") and widest.colour_of(widest.headline) == ORANGE
    assert numbers_in(widest.headline) == approx([100 * (high - low) / (all_high - all_low)], abs=1)
    assert panels["The month by host"].by("Host")["db9"]["Part of the uncertainty"] == widest.headline


def test_savings_add_up_by_their_flags(show_only):
    forecasts = {
        ("db1", "spectre_v2=eibrs"): (30, -50, 70),
        ("db2", "spectre_v2=eibrs"): (20, 5, 40),
        ("db2", "spectre_v2=retpoline"): (0.5, 0.25, 1),
    }
    series = {
        f'mitigation_forecast_saving{end}_cores{{job="db",instance="{name}",flags="{flags}"}}': value
        for (name, flags), values in forecasts.items()
        for end, value in zip(ENDS, values)
    }
    assert [list(row.values()) for row in show_only("fleet", series, price="40")[SAVINGS].rows] == [
        ["spectre_v2=eibrs", "2", "50 (-45 to 110)", "2,000 (-1,800 to 4,400) USD"],
        ["spectre_v2=retpoline", "1", "0.5 (0.25 to 1)", "20 (10 to 40) USD"],
    ]


def test_a_fleet_without_a_saving_says_so(show_only):
    panels = show_only("fleet", {'level:mitigation_hosts:count{job="db"}': 5})
    assert panels[SAVINGS].words == ["No cheaper setting is known to be as safe"]


def test_who_is_exposed_and_the_host_picker(show):
    panels = show("fleet")
    assert panels["Open flaws"].column("State") == ["Vulnerable", "Vulnerable", "Partial"]
    assert sorted(panels["PTI without PCID"].column("Host")) == ["db3", "db9"]
    assert {row["Host"]: row["Flaws"] for row in panels["Hosts with open flaws"].rows} == {"db3": "3", "db9": "3"}

    narrowed = show("fleet", instance="db2")
    assert narrowed["The month by host"].column("Host") == ["db2"] and narrowed["Open flaws"].words == ["None found"]
    assert narrowed["In cores"].words == panels["In cores"].words


def test_the_verdict_outlives_prometheus_retention(viewer, month, tmp_path):
    shutil.copytree(month.folder / "tsdb", tmp_path / "tsdb")
    with Prometheus(tmp_path) as server:
        server.start("", *FLAGS, "--web.enable-admin-api")
        server.delete_until(END - 15 * DAY)
        panels = draw_whole(viewer, View(server, "patch", instance="db1"))
    lines = panels["Load"].lines
    assert panels["The last patch"].headline == "Regression" and "Week before" not in lines
    assert (lines["Mean before"][END], lines["Mean after"][END]) == approx((1500, 1125), rel=0.001)
