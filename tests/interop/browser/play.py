"""Uses the viewer's pages as a person would, and compares what they show with the dumps.

Usage: play.py TOPPLE FOLDER. The pages and screenshots of them stay in FOLDER.
"""

import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

from chromium import COARSE, Chromium

SCENARIO = str(Path(__file__).resolve().with_name("play.yaml"))
MARKUP = "far/<img src=x onerror=alert(1)><!--<script>"
KICK_STEP = 30
PAGE_ROUNDING = 2e-4
TOPPLE, FOLDER = sys.argv[1], Path(sys.argv[2]).resolve()


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise SystemExit(f"play.py: {complaint}")


def topple(*arguments: str, status: int = 0) -> str:
    result = subprocess.run([TOPPLE, *arguments], cwd=FOLDER, capture_output=True, text=True, check=False)
    require(result.returncode == status, f"topple {arguments} ended with {result.returncode}: {result.stderr}")
    return result.stdout


def dumped_place(name: str, step: int, table: str = "bodies") -> list[float]:
    """Of a body, or the mean of a cloth's vertices."""
    lines = topple("dump", "a.traj", "--format", "jsonl", "--table", table, "--steps", str(step)).splitlines()
    rows = [row for row in map(json.loads, lines) if row["name"] == name]
    return [sum(row[column] for row in rows) / len(rows) for column in ("px", "py", "pz")]


class Page:
    def __init__(self, browser: Chromium, name: str) -> None:
        self.browser = browser
        browser.open(f"{FOLDER.as_uri()}/{name}")
        require(browser.evaluate("!!(window.viewer = await OPENED)"), f"{name}: {browser.complaints}")

    def ask(self, expression: str) -> Any:
        """Once the page has drawn all that it was asked to."""
        waiting = "new Promise(function wait(done) { viewer.drawing ? setTimeout(wait, 5, done) : done(); })"
        return self.browser.evaluate(f"await {waiting}, {expression}")

    def text(self, element: str) -> str:
        return str(self.ask(f"element('{element}').innerText"))

    def step(self) -> int:
        return int(self.text("clock").split()[1])

    def spot(self, element: str, across: float = 0.5) -> tuple[float, float]:
        box = self.browser.evaluate(f"element('{element}').getBoundingClientRect().toJSON()")
        return box["left"] + across * box["width"], box["top"] + box["height"] / 2

    def click(self, element: str) -> None:
        self.browser.drag(self.spot(element))

    def click_place(self, place: list[float]) -> None:
        x, y = self.ask(f"viewer.camera.project({place}, viewer.scene.shape())")
        width, height = self.ask("[viewer.canvas.clientWidth, viewer.canvas.clientHeight]")
        self.browser.drag(((1 + x) * width / 2, (1 - y) * height / 2))

    def screenshot(self, name: str) -> None:
        self.browser.set_density(1)
        self.ask("viewer.plots.forEach((plot) => plot.paint()), viewer.paint(viewer.player.time)")
        self.browser.screenshot(FOLDER / name)
        self.browser.set_density(COARSE)

    def count_pixels(self, test: str) -> int:
        """Of the scene, whose r, g and b pass a test. A canvas can only be read just after it is drawn."""
        return int(
            self.ask(
                f"""(() => {{
                    const {{ gl, canvas }} = viewer.scene;
                    const bytes = new Uint8Array(4 * canvas.width * canvas.height);
                    viewer.paint(viewer.player.time);
                    gl.readPixels(0, 0, canvas.width, canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
                    const passes = (r, g, b) => {test};
                    return bytes.filter((r, i) => i % 4 === 0 && passes(r, bytes[i + 1], bytes[i + 2])).length;
                }})()"""
            )
        )


def check_time(page: Page) -> None:
    require(page.step() == 12, "the page does not open at the step in its address")
    page.browser.press("End")
    require(page.step() == 120, "End does not go to the last step")
    page.click("back")
    page.browser.press("ArrowLeft")
    require(page.step() == 118, "stepping back twice does not")
    page.browser.drag(page.spot("slider", 0.9), page.spot("slider", 0.05), page.spot("slider", 0.5))
    require(abs(page.step() - 60) <= 1, f"the middle of the slider is step {page.step()}")
    page.click("loop")
    page.ask("input('speed').value = '10'")
    page.click("play")
    require(page.step() == 120, "playing does not run to the end")


def check_selection(page: Page) -> None:
    for name, table in (("far/ball", "bodies"), ("far/banner", "cloth"), (MARKUP, "bodies")):
        page.ask("viewer.player.goToFrame(17)")
        place = dumped_place(name, 17, table)
        page.click_place(place)
        require(page.text("name") == name, f"a click on {name} selects {page.text('name')}")
        shown = [float(number) for number in page.text("facts").splitlines()[3].removesuffix(" m").split(",")]
        require(math.dist(shown, place) < PAGE_ROUNDING, f"{name} is shown at {shown}, not {place}")
    require(page.ask("document.images.length") == 0, "a name became markup")


def check_layers(page: Page) -> None:
    page.ask("viewer.player.goToFrame(80)")
    require(page.count_pixels("r > 150 && g < 60 && b < 60") > 100, "the red ball is not drawn")
    inks = {
        "contacts": "Math.hypot(r - 217, g - 26, b - 26) < 3",
        "joints": "Math.hypot(r - 13, g - 51, b - 140) < 3",
        "pins": "Math.hypot(r - 230, g - 115, b) < 3",
        "sleepers": "r < 120 && g < 120 && b > r",
    }
    page.browser.press("Escape")
    for layer, ink in inks.items():
        before = page.count_pixels(ink)
        page.click(layer)
        require(page.count_pixels(ink) > before + 5, f"asking for {layer} shows none")
    azimuth = page.ask("viewer.camera.azimuth")
    page.browser.drag((450, 60), (480, 70))
    require(page.ask("viewer.camera.azimuth") < azimuth, "a drag does not orbit")
    page.click_place(dumped_place("far/ball", 80))
    require(page.text("name") == "far/ball", "a click misses after orbiting")


def check_solver(page: Page) -> None:
    page.ask("viewer.player.goToFrame(17)")
    row = json.loads(topple("dump", "a.traj", "--table", "solver", "--steps", "17", "--format", "jsonl"))
    shown = page.text("plots")
    require(f"most {row['substeps']} ({row['substeps_body']})" in shown, f"the substeps are not in {shown}")
    require(f"({row['overlap_body']})" in shown, f"the overlap's body is not in {shown}")


def check_difference(page: Page) -> None:
    ghostly = "r > g + 35 && b > g + 20"
    require(page.step() == KICK_STEP + 1, f"the diff opens at step {page.step()}")
    require(page.text("name") == "far/hammer", "the diff does not select what differs first")
    page.ask(f"viewer.player.goToFrame({KICK_STEP})")
    require("largest 0\n" in page.text("plots"), "there is an error before the runs part")
    before = page.count_pixels(ghostly)
    page.ask(f"viewer.player.goToFrame({KICK_STEP + 20})")
    require("largest 0\n" not in page.text("plots"), "there is no error after the runs part")
    require(page.count_pixels(ghostly) > before + 100, "no ghost is drawn")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    kick = f"timeline=[{{at: {KICK_STEP / 60}, target: far/hammer, velocity_change: [0, 4, 0]}}]"
    topple("run", SCENARIO, "-o", "a.traj")
    topple("run", SCENARIO, "-o", "b.traj", "--set", kick)
    topple("export", "a.traj", "-o", "run.html")
    topple("diff", "a.traj", "b.traj", "-o", "diff.html", status=1)
    browser = Chromium(FOLDER / "chromium.log")
    try:
        page = Page(browser, "run.html#step=12")
        check_time(page)
        check_selection(page)
        check_solver(page)
        check_layers(page)
        page.screenshot("run.png")
        page = Page(browser, "diff.html")
        check_difference(page)
        page.screenshot("diff.png")
        require(not browser.complaints, "\n".join(browser.complaints))
    finally:
        browser.close()
    print(f"Chromium plays both pages; its screenshots are in {sys.argv[2]}")


if __name__ == "__main__":
    main()
