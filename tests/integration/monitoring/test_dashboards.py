"""The dashboards' JSON and the files that go with it. test_panels.py looks at what they show."""
import itertools
import json
import re

import pytest
import yaml
from dashboards import BOARDS, panels_of
from prometheus import DASHBOARDS, metrics_named_in, rules_in
from support import ROOT


@pytest.mark.parametrize("board", ["patch", "host", "fleet"])
def test_panels_have_their_own_id_place_and_description(board):
    panels = BOARDS[board]["panels"]
    assert len({panel["id"] for panel in panels}) == len({panel["title"] for panel in panels}) == len(panels)
    places = [panel["gridPos"] for panel in panels]
    cells = [
        c for p in places for c in itertools.product(range(p["x"], p["x"] + p["w"]), range(p["y"], p["y"] + p["h"]))
    ]
    assert sorted(cells) == list(itertools.product(range(24), range(max(y for _, y in cells) + 1)))
    for panel in panels_of(board).values():
        assert panel["description"] and panel["datasource"]["uid"] == "${datasource}"
        assert len({target["refId"] for target in panel["targets"]}) == len(panel["targets"])

    assert [variable["name"] for variable in BOARDS[board]["templating"]["list"]][:4] == [
        "datasource",
        "job",
        "cluster",
        "instance",
    ]
    urls = {name: f"/d/{other['uid']}" for name, other in BOARDS.items()}
    assert {link["url"].partition("?")[0] for link in BOARDS[board]["links"]} == set(urls.values()) - {urls[board]}
    assert set(re.findall(r"/d/[\w-]+", json.dumps(BOARDS[board]))) <= set(urls.values())


def test_nothing_names_a_metric_that_does_not_exist():
    published = set(re.findall(r"^\| `(\w+)`", (ROOT / "docs/metrics.md").read_text(), re.MULTILINE))
    recorded = {rule["record"] for rule in rules_in("rules.yml")}
    texts = [target["expr"] for board in BOARDS for panel in panels_of(board).values() for target in panel["targets"]]
    texts += [json.dumps([board["templating"], board["annotations"]]) for board in BOARDS.values()]
    texts += [rule["expr"] for rule in rules_in("rules.yml") + rules_in("alerts.yml")]
    texts += [rule["annotations"]["description"].replace('"', " ") for rule in rules_in("alerts.yml")]
    named = metrics_named_in(" ".join(texts))
    assert named - published == recorded


def test_the_thresholds_start_from_the_programs_own_defaults(run):
    defaults = dict(re.findall(r"--compare\.([\w-]+) \w+=(\S+)", run("--help").stdout))
    chosen = yaml.safe_load((DASHBOARDS / "source/thresholds.yml").read_text())["compare"]
    assert {flag: str(value) for flag, value in chosen.items()} == defaults


def test_each_piece_of_advice_has_words():
    topics = re.search(r"Named<Topic>>\((.*?)\);", (ROOT / "model/advice/advice.hpp").read_text(), re.DOTALL)[1]
    [column] = panels_of("host")["Advice"]["fieldConfig"]["overrides"]
    [[mapping]] = [one["value"] for one in column["properties"] if one["id"] == "mappings"]
    assert set() < set(re.findall(r'"(\w+)"', topics)) <= set(mapping["options"])


def test_the_provider_reads_the_installed_dashboards(installed):
    [provider] = yaml.safe_load((DASHBOARDS / "provisioning/dashboards.yml").read_text())["providers"]
    folder = installed / provider["options"]["path"].removeprefix("/usr/local/")
    assert {path.stem for path in folder.iterdir()} == set(BOARDS) and not (folder.parent / "source").exists()
