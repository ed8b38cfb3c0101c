"""The status page and the HTML reports in a real browser. With SCREENSHOTS=FOLDER it saves what it saw."""
import os
import random
import re
import signal
import socket
import time
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from simulation import fleet_lines, simulate, simulate_fleet, to_csv
from support import ENVIRONMENT, chromium_flags, hashed, host_flags, program, wait_for

HOSTILE = "<img src=x onerror=alert(1)>'&amp;</dd><script>" + 16 * "W"
A4_WIDTH = 718  # in CSS pixels, less margins of 1 cm
SCREENS = {"light": (1100, False), "dark": (1100, True), "phone": (360, False), "paper": (A4_WIDTH, False)}

MEASURE = """
const all = (selector) => [...document.querySelectorAll(selector)];
all("details").forEach((details) => (details.open = true));
const withText = all("body *").filter((one) => [...one.childNodes].some((node) => node.nodeValue?.trim()));
const backdrop = (one) => {
  const colour = getComputedStyle(one).backgroundColor;
  return colour == "rgba(0, 0, 0, 0)" ? backdrop(one.parentElement) : colour;
};
const box = (one) => one.getBoundingClientRect();
const isInside = (inner, outer) =>
  inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
const linesOf = (one) => {
  const range = document.createRange();
  range.selectNodeContents(one);
  return range.getClientRects().length;
};
const style = (svg, side) => getComputedStyle(svg.querySelector(side));
return {
  clipped: all("svg text").filter((one) => !isInside(box(one), box(one.ownerSVGElement))).map((one) => one.textContent),
  hidden_cells: all("td").filter((cell) => !cell.offsetWidth).length,
  broken_words: all(".cards b, td + td").filter((one) => /^[a-z]+$/.test(one.innerText) && linesOf(one) > 1).length,
  bars: all(".bar i").map((bar) => parseFloat(getComputedStyle(bar).borderTopWidth)),
  sides: all("svg").map((svg) => [".before", ".after"].map((side) => {
    const { stroke, strokeDasharray, fill } = style(svg, side);
    return { colour: stroke, shape: [strokeDasharray, fill == "none"] };
  })),
  text: document.body.innerText,
  injected: all("img, script:not([src='refresh.js'])").length,
  loaded: performance.getEntriesByType("resource").map((entry) => entry.name).filter((url) => !url.startsWith(origin)),
  width: document.documentElement.scrollWidth,
  scrolled: all(".wide").filter((box) => box.scrollWidth > box.clientWidth).length,
  charts: all("svg").map((svg) => [".before", ".after"].map((side) => svg.querySelector(side).getBBox().width)),
  colours: withText.map((one) => [getComputedStyle(one)[one.localName == "text" ? "fill" : "color"], backdrop(one)]),
  backdrop: backdrop(document.body),
  dead_links: all("a[href^='#']").filter((link) => !document.getElementById(link.hash.slice(1))).length,
};
"""


@pytest.fixture
def browser(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in chromium_flags(tmp_path / "browser"):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(program("chromedriver"), env=ENVIRONMENT), options=options) as driver:
        yield driver


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colours):
    darker, lighter = sorted(luminance(colour) + 0.05 for colour in colours)
    return lighter / darker


def look_at(browser, url, name, charts):
    """Checks the page on each screen, and returns its text."""
    for screen, (width, is_dark) in SCREENS.items():
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": screen == "phone"}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [scheme], "media": "print" if screen == "paper" else "screen"}
        )
        browser.get(url)
        if folder := os.environ.get("SCREENSHOTS"):
            size["height"] = browser.execute_script("return document.documentElement.scrollHeight")
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            browser.save_screenshot(str(Path(folder) / f"{name}-{screen}.png"))

        seen = browser.execute_script(MEASURE)
        assert HOSTILE in seen["text"] and seen["injected"] == 0
        assert (seen["loaded"], seen["width"], seen["scrolled"], seen["dead_links"]) == ([], width, 0, 0)
        assert len(seen["charts"]) >= charts and min(map(min, seen["charts"])) > 20
        assert (luminance(seen["backdrop"]) < 0.1) == is_dark
        assert [pair for pair in seen["colours"] if contrast(*pair) < 4.5] == []
        assert (seen["clipped"], seen["hidden_cells"], seen["broken_words"]) == ([], 0, 0)
        # A printer drops backgrounds, and may have no colour.
        assert all(seen["bars"])
        for before, after in seen["sides"]:
            assert before["shape"] != after["shape"] and contrast(before["colour"], after["colour"]) > 2
    return seen["text"]


@pytest.mark.slow
def test_the_status_page(browser, serve, regressed_host, postgres):
    postgres.sql(f'CREATE DATABASE "{HOSTILE}"')
    (postgres.folder / "read.sql").write_text("SELECT count(*) FROM pg_am")
    for database in ("shop", "'" + HOSTILE.replace("'", "\\'") + "'"):
        postgres.client(
            "pgbench", "-n", "-f", postgres.folder / "read.sql", "-R", "50", "-T", "90", postgres.admin(database)
        )
    exporter = serve("--probe.budget=0.01", *regressed_host.flags, dsn=postgres.dsn)
    exporter.until(
        lambda metrics: metrics.get("mitigation_overhead_ratio")
        and metrics.get("mitigation_postgres_database_transactions_per_second", database=HOSTILE)
    )
    text = look_at(browser, f"http://127.0.0.1:{exporter.port}/", "status", charts=12)
    assert text.startswith(f"What CPU mitigations cost on {socket.gethostname()}\n")
    assert re.search(r"Cost\n[\d.]+%\nof busy CPU time goes to mitigations. It could be [\d.]+% to [\d.]+%", text)
    assert re.search(r"Last patch\nregression\nThe same work takes 1\d% more CPU time than before \(\+", text)
    assert "Expose pcid and invpcid" in text and "pti: switches page tables" in text


@pytest.mark.slow
def test_the_status_page_keeps_fresh_and_says_when_it_cannot(browser, serve, regressed_host):
    def shown(selector, part="innerText"):
        return browser.execute_script("return document.querySelector(arguments[0])[arguments[1]]", selector, part)

    exporter = serve("--no-probes", *regressed_host.flags)
    browser.get(f"http://127.0.0.1:{exporter.port}/")
    first = shown("time")
    browser.execute_script("document.querySelector('#over-time').open = true")
    wait_for(lambda: shown("time") > first, 30)
    assert shown("#over-time", "open") and "out of date" not in shown("body")

    exporter.kill()
    browser.execute_script("document.dispatchEvent(new Event('visibilitychange'))")
    wait_for(lambda: "These figures are out of date" in shown("body"))
    assert re.search(rf"They are from {shown('time')}, \d+ seconds ago. The exporter does not answer", shown("body"))
    assert "regression" in shown("body")


def refreshed(browser):
    """Has the page refresh itself now, and returns its text."""
    time.sleep(1.1)  # so that the page's time differs
    browser.execute_async_script("refresh().then(arguments[0])")
    return browser.execute_script("return document.body.innerText")


def test_a_refresh_keeps_what_the_reader_has_opened_focused_and_selected(browser, serve):
    exporter = serve("--no-probes", *host_flags("zen3-guest"))
    browser.get(f"http://127.0.0.1:{exporter.port}/")
    summary = browser.find_element(By.XPATH, "//summary[contains(., 'Who could attack whom')]")
    summary.send_keys(Keys.ENTER)
    first = refreshed(browser)
    assert browser.switch_to.active_element.text == "Who could attack whom, for each row"
    assert "a local program could attack the kernel" in first

    browser.execute_script("getSelection().selectAllChildren(document.querySelector('h1'))")
    browser.execute_script("document.getAnimations().forEach((animation) => animation.finish())")
    second = refreshed(browser)
    assert second != first and "out of date" not in second
    assert browser.execute_script("return getSelection().toString()").startswith("What CPU mitigations cost")


def test_a_refresh_ends_in_the_fresh_page_whatever_came_or_went(browser, serve):
    exporters = [serve("--no-probes", *host_flags(name)) for name in ("zen3-guest", "arm64", "pti-without-pcid")]
    pages = [exporter.open("/").read().decode() for exporter in exporters]
    browser.get(f"http://127.0.0.1:{exporters[0].port}/")
    is_alike_after_update = """
    const body = () => new DOMParser().parseFromString(arguments[0], "text/html").body;
    update(document.body, body());
    return document.body.isEqualNode(body());
    """
    assert all(browser.execute_script(is_alike_after_update, page) for page in [*pages, *reversed(pages)])


def test_a_login_that_has_ended_is_not_blamed_on_the_exporter(browser, serve, tmp_path):
    def allow(password):
        (tmp_path / "web.yml").write_text(f"basic_auth_users: {{ops: '{hashed(password)}'}}")

    allow("first")
    exporter = serve("--no-probes", f"--web.config.file={tmp_path}/web.yml")
    phone = {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get(f"http://ops:first@127.0.0.1:{exporter.port}/")
    assert "out of date" not in refreshed(browser)

    allow("second")
    exporter.process.send_signal(signal.SIGHUP)
    text = wait_for(lambda: "out of date" in (text := refreshed(browser)) and text)
    assert "log in again" in text and "is running" not in text
    banner, heading = (browser.find_element(By.CSS_SELECTOR, one).rect for one in (".stale", "h1"))
    assert banner["y"] > heading["y"] + heading["height"]


def test_the_page_says_why_a_part_is_missing(browser, serve):
    browser.get(f"http://127.0.0.1:{serve('--no-probes', '--no-history', *host_flags('arm64')).port}/")
    text = refreshed(browser)
    assert "Last patch\nunknown\nNo patch can be judged, because --no-history has switched" in text
    assert "No boot flag can be forecast: " in text and "Nothing was found" not in text


@pytest.mark.slow
def test_a_status_page_whose_script_is_blocked_still_says_when_it_is_old(browser, serve):
    browser.execute_cdp_cmd("Network.enable", {})
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*.js"]})
    browser.get(f"http://127.0.0.1:{serve('--no-probes').port}/")
    text_after = """
    document.getAnimations().forEach((animation) => (animation.currentTime = 1000 * arguments[0]));
    return document.body.innerText;
    """
    assert ["out of date" in browser.execute_script(text_after, seconds) for seconds in (30, 50)] == [False, True]


@pytest.mark.slow
def test_the_report(browser, run, tmp_path):
    rows = [{**row, "tps": 80 * row["tps"], "iops": 3000 * row["iops"]} for row in simulate()]
    rows[100]["tps"] *= 40
    table = to_csv(rows).replace("6.1.0-59-amd64", HOSTILE).replace("\n", ",db1\n").replace(",db1", ",host", 1)
    (tmp_path / "report.html").write_text(run("report", "--csv=-", "--format=html", input=table).stdout)
    text = look_at(browser, (tmp_path / "report.html").as_uri(), "report", charts=12)
    assert text.startswith("The patch of 2026-01-09 00:00 UTC on db1: regression")
    assert re.search(r"All CPU time\n\+1[456]%", text) and "What to do\n" in text
    for words in ("Before, 2 Jan to 8 Jan", "Load, in units of work a second", "1 dot lies far off", "200k", "1.5M"):
        assert words in text


@pytest.mark.slow
def test_the_rollout(browser, run, tmp_path):
    hosts = dict(simulate_fleet(random.Random(1), 12, 5, cost=1.15, release=0.9))
    hosts[HOSTILE] = hosts.pop("db0")
    page = run("rollout", "--csv=-", "--format=html", input="".join(fleet_lines(hosts.items()))).stdout
    (tmp_path / "rollout.html").write_text(page)
    text = look_at(browser, (tmp_path / "rollout.html").as_uri(), "rollout", charts=2)
    assert re.search(r"The patched hosts take 1\d% more CPU time than the controls", text)
    assert re.search(r"What to do\s+Hold the next wave", text) and '"db11"' in text
