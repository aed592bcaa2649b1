"""Drives a headless Chromium through its DevTools protocol, over a pair of pipes."""

import base64
import fcntl
import json
import os
import select
import signal
import tempfile
from pathlib import Path
from typing import Any

# Chromium reads commands from the first of these descriptors and answers on the second.
COMMANDS, ANSWERS = 3, 4
SECONDS_TO_ANSWER = 120
SHIFT = 8
DESKTOP = (1100, 700)
# Pixels to each of the page's own. With no GPU every one of them takes time.
COARSE = 0.5
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # it does not start as root otherwise, and it opens only the pages made here
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]


def open_pipe() -> tuple[int, int]:
    """Both ends are numbered above the descriptors that Chromium is given."""
    ends = os.pipe()
    reading, writing = (fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, ANSWERS + 1) for end in ends)
    for end in ends:
        os.close(end)
    return reading, writing


class Chromium:
    """One tab. `complaints` gathers its exceptions, its errors and warnings, and any use of the network."""

    def __init__(self, log: Path, *more_flags: str) -> None:
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        its_commands, self.commands = open_pipe()
        self.answers, its_answers = open_pipe()
        actions: list[tuple[Any, ...]] = [
            (os.POSIX_SPAWN_DUP2, its_commands, COMMANDS),
            (os.POSIX_SPAWN_DUP2, its_answers, ANSWERS),
            (os.POSIX_SPAWN_OPEN, 2, str(log), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644),
        ]
        arguments = ["chromium", *FLAGS, *more_flags, f"--user-data-dir={self.profile.name}", "about:blank"]
        self.process = os.posix_spawnp("chromium", arguments, os.environ, file_actions=actions, setpgroup=0)
        os.close(its_commands)
        os.close(its_answers)
        self.unread = b""
        self.calls = 0
        self.loaded = False
        self.session: dict[str, str] = {}
        self.complaints: list[str] = []
        self.window = DESKTOP
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {
            "sessionId": self.call("Target.attachToTarget", targetId=tab, flatten=True)["sessionId"]
        }
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.set_density(COARSE)

    def set_density(self, density: float) -> None:
        size = dict(zip(("width", "height"), self.window))
        self.call("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=density, mobile=False)

    def set_window(self, window: tuple[int, int]) -> None:
        self.window = window
        self.set_density(COARSE)

    def close(self) -> None:
        os.killpg(self.process, signal.SIGKILL)
        os.waitpid(self.process, 0)
        self.profile.cleanup()

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            ready = select.select([self.answers], [], [], SECONDS_TO_ANSWER)[0]
            more = os.read(self.answers, 1 << 20) if ready else b""
            if not more:
                raise RuntimeError("Chromium does not answer")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.note(message.get("method", ""), message.get("params", {}))
        return message

    def note(self, event: str, details: Any) -> None:
        self.loaded |= event == "Page.loadEventFired"
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
            self.complaints.append(json.dumps(details))
        # A click reads one pixel back, which the driver remarks on.
        elif event == "Log.entryAdded" and "GPU stall due to ReadPixels" not in details["entry"]["text"]:
            self.complaints.append(details["entry"]["text"])
        elif event == "Network.requestWillBeSent":
            if details["type"] != "Document" and not details["request"]["url"].startswith("data:"):
                self.complaints.append(f"a request for {details['request']['url']}")

    def call(self, method: str, **parameters: object) -> Any:
        self.calls += 1
        command = {"id": self.calls, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, url: str) -> None:
        self.loaded = False
        self.call("Page.navigate", url=url)
        while not self.loaded:
            self.receive()

    def evaluate(self, expression: str) -> Any:
        """The value of some JavaScript, which may use await."""
        wrapped = f"(async () => ({expression}))()"
        answer = self.call("Runtime.evaluate", expression=wrapped, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result'].get('description')}; {self.complaints}")
        return answer["result"].get("value")

    def drag(self, *path: tuple[float, float]) -> None:
        """With one place it is a click."""
        moves = [("mouseMoved", place) for place in path[1:]]
        for kind, (x, y) in [("mousePressed", path[0]), *moves, ("mouseReleased", path[-1])]:
            held = int(kind != "mouseReleased")
            self.call(
                "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=held, clickCount=1
            )

    def press(self, key: str) -> None:
        """A capital letter is pressed with Shift."""
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=SHIFT * key.isupper())

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
