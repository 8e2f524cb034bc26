"""Opens the graph's page in headless Chromium with no network, uses it, and times its frames. Needs Linux and chromium.

The project is made up, with over 50,000 nodes and a heading that would run as a script if it were not kept as text.
"""

import argparse
import base64
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

HOSTILE = "</script><img src=x onerror=document.title=1>"
# Chromium takes commands on descriptor 3 and answers on 4.
LAUNCH = 'exec chromium --headless --no-sandbox --remote-debugging-pipe --user-data-dir="$1" 3<&0 4>&1 1>&2'
SEARCH = "searchBox.value = {}; searchBox.dispatchEvent(new Event('input'));"
OPEN_FIRST = "element('panel').querySelector('button').click();"
SETTLE = "await new Promise((resolve) => setTimeout(resolve, 1500));"
SLOWEST_ZOOM = """
let slowest = 0;
for (let step = 0; step < 14; step++) {
  graphMap.move({ factor: 1.5, x: graphMap.width / 2, y: graphMap.height / 2 });
  const times = [0, 1, 2, 3, 4].map(() => {
    const started = performance.now();
    graphMap.draw();
    graphMap.pen.getImageData(0, 0, 1, 1);
    return performance.now() - started;
  });
  slowest = Math.max(slowest, Math.min(...times));
}
return slowest.toFixed(1);
"""


class Page:
    """One tab, over the DevTools protocol. An exception in it ends the run."""

    def __init__(self, browser: "subprocess.Popen[bytes]") -> None:
        assert browser.stdin and browser.stdout
        self._commands, self._replies, self._unread = browser.stdin, browser.stdout, b""
        self._session: dict[str, object] = {}
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.send("Target.attachToTarget", targetId=target, flatten=True)
        self.send("Runtime.enable")
        self.send("Emulation.setDeviceMetricsOverride", width=1400, height=900, deviceScaleFactor=1, mobile=False)

    def send(self, method: str, **parameters: object) -> dict[str, object]:
        self._commands.write(
            json.dumps({"id": 1, "method": method, "params": parameters, **self._session}).encode() + b"\0"
        )
        while True:
            while b"\0" not in self._unread:
                self._unread += self._replies.read(1 << 20) or sys.exit("Chromium ended")
            text, self._unread = self._unread.split(b"\0", 1)
            message = json.loads(text)
            if b'"exceptionDetails"' in text or "error" in message:
                sys.exit(f"{method}: {message}")
            if "id" in message:
                return dict(message["result"])

    def evaluate(self, body: str) -> str:
        result = self.send("Runtime.evaluate", expression=f"(async () => {{ {body} }})()", awaitPromise=True)["result"]
        assert isinstance(result, dict)
        return str(result.get("value"))

    def open(self, path: Path) -> None:
        self.send("Page.navigate", url=path.as_uri())
        self.evaluate("while (document.readyState !== 'complete') await new Promise((done) => setTimeout(done, 50));")

    def photograph(self, path: Path) -> None:
        self.evaluate(SETTLE)
        path.write_bytes(base64.b64decode(str(self.send("Page.captureScreenshot")["data"])))


def make_project(root: Path) -> None:
    choice = random.Random(1)
    for package in range(50):
        (root / f"part{package}").mkdir(parents=True)
        for module in range(40):
            source = package if choice.random() < 0.9 else choice.randrange(50)
            calls = (f"def f{number}():\n    other.f{choice.randrange(25)}()\n" for number in range(25))
            text = f"import part{source}.m{choice.randrange(40)} as other\n{''.join(calls)}"
            (root / f"part{package}/m{module}.py").write_text(text)
    (root / "notes.md").write_text(f"# `{HOSTILE}`\n")


def use(page: Page, pictures: Path) -> None:
    page.photograph(pictures / "communities.png")
    print(page.evaluate("return element('size').textContent"))
    print(f"slowest frame while zooming in, best of 5 at each step: {page.evaluate(SLOWEST_ZOOM)} ms")
    page.evaluate(OPEN_FIRST)
    page.photograph(pictures / "community.png")
    page.evaluate(OPEN_FIRST)
    page.photograph(pictures / "symbol.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="the folder for screenshots")
    parser.add_argument("--program", type=Path, help="a graphflow to use instead of a release build")
    options = parser.parse_args()
    program = options.program.resolve() if options.program else harness.build() / "graphflow"
    harness.go_offline()
    options.pictures.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root, pipe = Path(scratch) / "project", subprocess.PIPE
        make_project(root)
        harness.run([program, "graph", "--root", root], root)
        launch = ["sh", "-c", LAUNCH, "sh", f"{scratch}/profile"]
        with subprocess.Popen(
            launch, bufsize=0, env=harness.ENVIRONMENT, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        ) as browser:
            page = Page(browser)
            page.open(root / "graphify-out/graph.html")
            use(page, options.pictures)
            shown = page.evaluate(
                f"{SEARCH.format(json.dumps('onerror'))} {OPEN_FIRST} return document.querySelector('h2').textContent"
            )
            if shown != HOSTILE or page.evaluate("return document.images.length") != "0":
                sys.exit(f"a name did not stay text: {shown}")


if __name__ == "__main__":
    main()
