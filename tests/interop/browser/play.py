"""Uses the viewer's pages as a person would, and compares what they show with the dumps.

Usage: play.py TOPPLE FOLDER. The pages and screenshots of them stay in FOLDER.
"""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from chromium import COARSE, DESKTOP, Chromium

SCENARIO = str(Path(__file__).resolve().with_name("play.yaml"))
SKIRT = str(Path(__file__).resolve().parents[3] / "scenarios/examples/cloth/skirt.yaml")
FIGURE = str(Path(SKIRT).with_name("dressed_figure.yaml"))
WALL = str(Path(SKIRT).parents[1] / "broken_wall.yaml")
PHONES = {"upright": (390, 720), "sideways": (720, 390)}
GHOSTLY = "r > g + 35 && b > g + 20"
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


def dumped(table: str, step: int, dump: str = "a.traj") -> list[Any]:
    lines = topple("dump", dump, "--format", "jsonl", "--table", table, "--steps", str(step)).splitlines()
    return [json.loads(line) for line in lines]


def dumped_place(name: str, step: int, table: str = "bodies", dump: str = "a.traj") -> list[float]:
    """Of a body, or the mean of a cloth's vertices."""
    rows = [row for row in dumped(table, step, dump) if row["name"] == name]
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

    def shown_place(self) -> list[float]:
        return [float(number) for number in self.text("facts").splitlines()[3].removesuffix(" m").split(",")]

    def pass_by(self, step: float) -> None:
        """Draws what it would at that moment of playing."""
        self.ask(f"(viewer.player.playing = false, viewer.player.time = {step / 60}, viewer.refresh())")

    def box(self, element: str) -> Any:
        """By its id, and perhaps a selector after that."""
        return self.browser.evaluate(f"document.querySelector('#{element}').getBoundingClientRect().toJSON()")

    def find(self, text: str) -> list[str]:
        self.click("find")
        self.ask("input('find').select()")
        self.browser.call("Input.insertText", text=text)
        return list(self.ask("[...element('matches').children].map((match) => match.textContent)"))

    def spot(self, element: str, across: float = 0.5) -> tuple[float, float]:
        box = self.box(element)
        return box["left"] + across * box["width"], box["top"] + box["height"] / 2

    def click(self, element: str) -> None:
        self.browser.drag(self.spot(element))

    def click_place(self, place: list[float]) -> None:
        x, y = self.ask(f"viewer.camera.project({place}, viewer.scene.shape())")
        width, height = self.ask("[viewer.canvas.clientWidth, viewer.canvas.clientHeight]")
        self.browser.drag(((1 + x) * width / 2, (1 - y) * height / 2))

    def screenshot(self, name: str) -> None:
        self.browser.set_density(1)
        self.ask("viewer.plots.forEach((plot) => plot.paint()), viewer.paint(viewer.player.shownTime())")
        self.browser.screenshot(FOLDER / name)
        self.browser.set_density(COARSE)

    def count_pixels(self, test: str) -> int:
        """Of the scene, whose r, g and b pass a test. A canvas can only be read just after it is drawn."""
        return int(
            self.ask(
                f"""(() => {{
                    const {{ gl, canvas }} = viewer.scene;
                    const bytes = new Uint8Array(4 * canvas.width * canvas.height);
                    viewer.paint(viewer.player.shownTime());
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
        shown = page.shown_place()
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
    row = dumped("solver", 17)[0]
    shown = page.text("plots")
    body = f" ({row['substeps_body']})" if row["substeps_body"] else ""  # a fabric's are of no body
    require(f"most {row['substeps']}{body}" in shown, f"the substeps are not in {shown}")
    require(f"({row['overlap_body']})" in shown, f"the overlap's body is not in {shown}")


def check_difference(page: Page) -> None:
    require(page.step() == KICK_STEP + 1, f"the diff opens at step {page.step()}")
    require(page.text("name") == "far/hammer", "the diff does not select what differs first")
    page.ask(f"viewer.player.goToFrame({KICK_STEP})")
    require("largest 0\n" in page.text("plots"), "there is an error before the runs part")
    before = page.count_pixels(GHOSTLY)
    page.ask(f"viewer.player.goToFrame({KICK_STEP + 20})")
    require("largest 0\n" not in page.text("plots"), "there is no error after the runs part")
    require(page.count_pixels(GHOSTLY) > before + 100, "no ghost is drawn")


def check_keyboard(page: Page) -> None:
    def moved(key: str) -> list[str]:
        before = page.ask("({...viewer.camera})")
        page.browser.press(key)
        return [name for name, value in page.ask("({...viewer.camera})").items() if value != before[name]]

    parts = {"azimuth": "ad", "elevation": "ws", "target": "WASD", "distance": "+-"}
    for part, keys in parts.items():
        for key in keys:
            require(moved(key) == [part], f"the key {key} does not change the {part} alone")


def check_finder(page: Page) -> None:
    crates = [f"far/crate_{number}" for number in range(3)]
    for text, names in {
        "CRATE": crates,
        "*/Crate_?": crates,
        "*ll": ["far/ball"],
        "alert(1)": [MARKUP],
    }.items():
        require(page.find(text) == names and page.text("name") == names[0], f"'{text}' does not find {names}")
    require(page.find("crate_?") == [] and "No body" in page.text("found"), "nothing says that nothing matches")
    page.find("crate")
    page.click("matches :nth-child(3)")
    require(page.text("name") == crates[2] and "3 matches" in page.text("found"), "a match cannot be picked")


def check_totals(browser: Chromium) -> None:
    topple("export", "a.traj", "-o", "part.html", "--only", "far/ball")
    page = Page(browser, "part.html#step=17")
    plots, potential = page.text("plots"), dumped("totals", 17)[0]["potential"]
    shown = float(plots.split("potential ")[1].split()[0])
    require(math.isclose(shown, potential, rel_tol=1e-3), f"the potential energy is {potential}, not {shown}")
    require("J lower" in plots, "the plot does not say that it is shifted")
    require(
        "whole scene" in plots and "whole scene" in page.text("counts"), "totals pass for those of the part"
    )


def check_sparse_runs(browser: Chromium) -> None:
    topple("run", SCENARIO, "-o", "sparse.traj", "--set", "record.every=20")
    for pair in (["a.traj", "sparse.traj"], ["sparse.traj", "a.traj"]):
        topple("diff", *pair, "-o", f"{pair[0]}.html")
        page = Page(browser, f"{pair[0]}.html#step=0")
        page.find("ball")
        page.pass_by(30.5)
        require(page.text("clock") == "step 20 · 0.333 s", f"the clock shows {page.text('clock')}")
        require(
            math.dist(page.shown_place(), dumped_place("far/ball", 20)) < PAGE_ROUNDING, "a place is blended"
        )
        require(page.text("facts").endswith("ghost\n0 m"), f"equal runs are apart: {page.text('facts')}")
        require(page.count_pixels(GHOSTLY) < 20, "an equal run has a ghost")
        if pair[0] == "sparse.traj":
            require("both runs" in page.text("remark"), "nothing says that steps are left out")
            page.click("ghost")
            require(page.step() == 30, "without the ghost, steps are still left out")


def check_skirt(browser: Chromium) -> None:
    """Between two frames that are far apart it is as it was in the first."""
    topple("run", SKIRT, "-o", "skirt.traj", "--steps", "120", "--set", "record.every=20", "--set", "expect=[]")
    topple("export", "skirt.traj", "-o", "skirt.html")
    page = Page(browser, "skirt.html#step=0")
    page.pass_by(110)
    right = [row[column] for row in dumped("cloth", 100, "skirt.traj") for column in ("px", "py", "pz")]
    error = max(abs(a - b) for a, b in zip(page.ask("[...viewer.runs[0].points]"), right, strict=True))
    require(error < PAGE_ROUNDING, f"the skirt is {error} m from a state that it had")
    page.screenshot("skirt.png")


def check_looks(browser: Chromium) -> None:
    for name, scenario in (("wall", WALL), ("figure", FIGURE)):
        topple("run", scenario, "-o", f"{name}.traj", "--steps", "44", "--set", "expect=[]")
        topple("export", f"{name}.traj", "-o", f"{name}.html")
        page = Page(browser, f"{name}.html#step=44")
        page.screenshot(f"{name}.png")
        require(page.count_pixels("r > 2 * g && r > 2 * b") > 50, f"the {name} lacks the red of its texture")
    right = [row[column] for row in dumped("skin", 44, "figure.traj") for column in ("px", "py", "pz")]
    shown = page.ask("[...viewer.runs[0].points]")[-len(right) :]
    error = max(abs(a - b) for a, b in zip(shown, right, strict=True))
    require(error < 5 * PAGE_ROUNDING, f"the skin is {error} m from the dump's")


def check_traveller(browser: Chromium) -> None:
    """With Z up, too."""
    ball = "{name: shot, sphere: {radius: 0.1}, position: [0, 0, 0.1], velocity: [60, 0, 0], color: red}"
    (FOLDER / "shot.yaml").write_text(f"{{duration: 2, up: z, static: [{{plane: {{}}}}], dynamic: [{ball}]}}")
    topple("run", "shot.yaml", "-o", "shot.traj")
    topple("export", "shot.traj", "-o", "shot.html")
    page = Page(browser, "shot.html#step=60")
    require(page.ask("viewer.camera.axes().up")[2] > 0.8, "Z is not up")
    for keys in (["Escape", "End"], ["D"] * 20 + ["r"], ["Home"]):
        for key in keys:
            page.browser.press(key)
        require(page.count_pixels("r > 150 && g < 60 && b < 60") > 100, f"the shot is lost after {keys}")
    page.screenshot("shot.png")


def write_report() -> None:
    for folder in ("scenarios", "golden", "report"):
        shutil.rmtree(FOLDER / folder, ignore_errors=True)
    path = FOLDER / "scenarios" / f"{'a_long_name_' * 6}.yaml"
    path.parent.mkdir()
    measure = "measure: [{name: the_top_speed_of_the_ball, target: far/ball, of: speed, over: max}]\n"
    path.write_text(Path(SCENARIO).read_text() + measure)
    topple("bless", "scenarios")
    path.write_text(path.read_text() + "expect: [{target: far/bob, at: 0.5, above: 7}]\n")
    topple("check", "scenarios", "--report", "report", status=1)


def open_failure(browser: Chromium) -> Page:
    (path,) = (FOLDER / "report").glob("*-*.html")
    page = Page(browser, f"report/{path.name}")
    require(
        "expected 'far/bob' to be above 7" in page.text("failure"), "the page does not name the expectation"
    )
    require((page.step(), page.text("name")) == (30, "far/bob"), "the page does not open at the failure")
    return page


def check_phone(browser: Chromium, name: str) -> None:
    def require_free_scene(share: float) -> None:
        box = page.ask("viewer.canvas.getBoundingClientRect().toJSON()")
        spots = [[box["width"] * x / 10, box["height"] * y / 10] for x in range(1, 10) for y in range(1, 10)]
        free = page.ask(f"{spots}.every((spot) => document.elementFromPoint(...spot) === viewer.canvas)")
        require(free, f"{name}: a card covers the scene")
        require(box["width"] * box["height"] > share * width * height, f"{name}: the scene is only {box}")
        require(page.ask(fits) and page.box("plots")["bottom"] <= height, f"{name}: the page overflows")

    width, height = PHONES[name]
    fits = f"document.documentElement.scrollWidth <= {width}"
    browser.set_window(PHONES[name])
    page = open_failure(browser)
    require_free_scene(0.3)
    page.screenshot(f"{name}.png")
    page.ask("element('close').scrollIntoView()")
    page.click("close")
    require(page.ask("element('selection').hidden"), f"{name}: the card cannot be closed")
    page = Page(browser, "run.html#step=17")
    require_free_scene(0.4)
    page.click("layers summary")
    page.click("plots summary")
    require(page.find("ball") == ["far/ball"], f"{name}: the search cannot be reached")
    require_free_scene(0.2)
    page.screenshot(f"{name}_open.png")
    browser.open((FOLDER / "report/index.html").as_uri())
    require(browser.evaluate(fits), f"{name}: the report overflows")
    browser.set_density(1)
    browser.screenshot(FOLDER / f"{name}_report.png")
    browser.set_window(DESKTOP)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    kick = f"timeline=[{{at: {KICK_STEP / 60}, target: far/hammer, velocity_change: [0, 4, 0]}}]"
    topple("run", SCENARIO, "-o", "a.traj")
    topple("run", SCENARIO, "-o", "b.traj", "--set", kick)
    topple("export", "a.traj", "-o", "run.html")
    topple("diff", "a.traj", "b.traj", "-o", "diff.html", status=1)
    write_report()
    browser = Chromium(FOLDER / "chromium.log")
    try:
        page = Page(browser, "run.html#step=12")
        for check in (check_time, check_selection, check_solver, check_layers, check_keyboard, check_finder):
            check(page)
        page.screenshot("run.png")
        page = Page(browser, "diff.html")
        check_difference(page)
        page.screenshot("diff.png")
        open_failure(browser).screenshot("failure.png")
        for check_own_page in (check_totals, check_sparse_runs, check_skirt, check_looks, check_traveller):
            check_own_page(browser)
        for name in PHONES:
            check_phone(browser, name)
        require(not browser.complaints, "\n".join(browser.complaints))
    finally:
        browser.close()
    print(f"Chromium plays the pages; its screenshots are in {sys.argv[2]}")


if __name__ == "__main__":
    main()
