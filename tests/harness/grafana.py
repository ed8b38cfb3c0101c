"""Draws a dashboard in Chromium with the viewer in tests/grafana, and reads back what each panel shows."""
import json
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


from dashboards import BOARDS, panels_of
from fleet import HOUR
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from support import ENVIRONMENT, ROOT, chromium_flags, program

LAPTOP_WIDTH = 1280


class Panel:
    def __init__(self, texts, headings, cells, lines, blank, clipped):
        self.texts, self.blank, self.clipped = texts, blank, clipped
        self.words = [one["text"] for one in texts]
        self.rows = [dict(zip(headings, row, strict=True)) for row in cells]
        self.lines = {line["name"]: dict(line["points"]) for line in lines}
        self.line_colours = {line["name"]: line["colour"] for line in lines}

    @property
    def headline(self):
        return max(self.texts, key=lambda one: one["size"])["text"]

    @property
    def caption(self):
        [caption] = [words for words in self.words if words != self.headline]
        return caption

    def colour_of(self, words):
        return next(one["colour"] for one in self.texts if one["text"] == words)

    def column(self, heading):
        return [row[heading] for row in self.rows]

    def by(self, heading):
        return {row[heading]: row for row in self.rows}


def scene_of(view):
    """As tests/grafana/scene.ts describes it."""
    board = BOARDS[view.board]
    return {
        "title": board["title"],
        "rows": [panel for panel in board["panels"] if panel["type"] == "row"],
        "panels": [
            {**panel, "targets": [{**target, "result": view.run(target)} for target in panel["targets"]]}
            for panel in panels_of(view.board).values()
        ],
        "pickers": list(view.pickers.items()),
        "variables": view.values,
        "annotations": [time for _, time in view.annotations()],
        "start": view.start,
        "end": view.end,
        "step": HOUR,
    }


class Viewer:
    def __init__(self, browser):
        self.browser = browser

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def draw(self, scene, width=LAPTOP_WIDTH):
        """Returns the panels by title. Anything that the page logs as an error fails the test."""
        self.resize(width, 768)
        self.browser.execute_script("return draw(arguments[0])", json.dumps(scene))
        readings = json.loads(self.browser.execute_script("return JSON.stringify(readPanels())"))
        errors = [entry["message"] for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"]
        assert not errors, errors
        return {panel["title"]: Panel(**read) for panel, read in zip(scene["panels"], readings, strict=True)}

    def save_screenshot(self, path):
        self.resize(LAPTOP_WIDTH, self.browser.execute_script("return document.querySelector('main').offsetHeight"))
        self.browser.save_screenshot(str(path))


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def open_browser(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in chromium_flags(folder):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    options.ignore_local_proxy_environment_variables()
    return webdriver.Chrome(service=Service(program("chromedriver"), env=ENVIRONMENT), options=options)


@contextmanager
def open_viewer(folder):
    subprocess.run([ROOT / "tools/dashboards", "--viewer"], check=True)
    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=ROOT / "tests/grafana"))
    threading.Thread(target=files.serve_forever, daemon=True).start()
    try:
        with open_browser(folder) as browser:
            browser.set_script_timeout(120)
            browser.get(f"http://127.0.0.1:{files.server_port}/")
            yield Viewer(browser)
    finally:
        files.shutdown()
        files.server_close()
