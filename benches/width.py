"""Times every command, tool and hook on workspaces of every size, and ranks them by their distance from `rg`.

Needs Linux, rg, git, cargo and pip, and for the kernel apt. Prints the tables of docs/performance.md.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import corpora
import generated
import harness
import hooks
import sampling
from harness import McpClient, duration, run, seconds_of
from sampling import Function

GENERATED = {"50": 50, "990": 990, "9902": 9902}
WORKSPACES = [*GENERATED, *corpora.WIDTH]
RANKED = 6
ANY_VERDICT = (0, 1, 3, 4)
SECONDS_FOR_ONE_FEATURE = 20


@dataclass(frozen=True)
class Feature:
    """`{target}`, `{name}`, `{file}`, `{folder}` and `{words}` stand for a drawn function; `{other}` for another."""

    label: str
    command: Sequence[str]
    tool: str = ""
    arguments: Mapping[str, object] = field(default_factory=dict)


def read(label: str, target: str) -> Feature:
    return Feature(f"read {label}", ["read", target], "gf_read", {"targets": [target]})


def search(label: str, query: str) -> Feature:
    return Feature(f"search {label}", ["read", "-q", query], "gf_read", {"q": query})


FEATURES = [
    read("a symbol", "{target}"),
    read("a bare name", "{name}"),
    read("a file", "{file}"),
    read("lines", "{file}:1-20"),
    read("a folder", "{folder}"),
    read("a misspelt name", "{name}xq"),
    search("words", "{words}"),
    search("text", '"{name}("'),
    search("a pattern", r"/\b{name}\w*\(/"),
    Feature("brief", ["brief"], "gf_read"),
    Feature(
        "edit",
        ["edit", "{file}", "--insert-after", "--new", "{comment}"],
        "gf_edit",
        {"file": "{file}", "action": "insert-after", "newCode": "{comment}"},
    ),
    Feature("undo", ["edit", "--undo"], "gf_edit", {"action": "undo"}),
    Feature(
        "preview a rename",
        ["edit", "--symbol", "{target}", "--rename", "{name}Anew", "--dry-run"],
        "gf_edit",
        {"symbol": "{target}", "renameTo": "{name}Anew", "dryRun": True},
    ),
    Feature("run `true`", ["exec", "true", "--run"], "gf_exec", {"cmd": "true", "run": True}),
    Feature("select tests", ["exec", "--changed", "{file}"], "gf_exec", {"changedFiles": ["{file}"]}),
    Feature("list macros", ["macro", "list"], "gf_macro", {"action": "list"}),
    Feature("mine git", ["macro", "mine-git"], "gf_macro", {"action": "mine-git"}),
    Feature("flywheel", ["flywheel"]),
    Feature("query", ["query", "{words}"], "query_graph", {"question": "{words}"}),
    Feature("path", ["path", "{target}", "{other}"], "shortest_path", {"source": "{target}", "target": "{other}"}),
    Feature("explain", ["explain", "{target}"], "get_node", {"label": "{target}"}),
    Feature("affected", ["affected", "{target}"], "gf_read", {"targets": ["* -> {target}"]}),
    Feature("god-nodes", ["god-nodes"], "god_nodes"),
    Feature("export the graph", ["update", "--force"]),
    Feature(
        "record a fact",
        ["memory", "entity", "--allow-write", "--name", "{name}", "--fact", "{words}"],
        "update_entity_node",
        {"name": "{name}", "facts": ["{file}"]},
    ),
    Feature("search the vault", ["memory", "search", "--query", "{words}"], "search_vault", {"query": "{words}"}),
    Feature("check the rules", ["memory", "governance"], "check_adr_governance"),
    Feature("status", ["status"]),
]
NEED_ALL_EDGES = {"select tests", "query", "path", "explain", "affected", "god-nodes", "export the graph"}
"""The kernel has more source than these accept."""


def filled(template: object, function: Function, other: Function) -> str:
    """As JSON."""
    values = {
        "target": function.target,
        "name": function.name,
        "file": function.file,
        "folder": str(Path(function.file).parent),
        "words": " ".join([*function.name.replace("_", " ").split(), Path(function.file).stem]),
        "comment": "# a remark" if function.file.endswith((".py", ".pyi")) else "// a remark",
        "other": other.target,
    }
    text = json.dumps(template)
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", json.dumps(value)[1:-1])
    return text


@dataclass
class Column:
    """The seconds that each feature took in one workspace: on the terminal, and over MCP where it has a tool."""

    rg: float
    seconds: dict[str, list[float]] = field(default_factory=dict)
    peak_bytes: dict[str, int] = field(default_factory=dict)


@dataclass
class Bench:
    programs: Path
    root: Path
    functions: Sequence[Function]
    column: Column = field(init=False)

    def measure(self, features: Sequence[Feature]) -> Column:
        self.column = Column(self.median(lambda it, _: run(["rg", "-nw", it.name, "."], self.root).seconds))
        self.note("`rg -nw`", self.column.rg)
        self.note("a stat of each file", self.median(lambda *_: run(["git", "diff-files"], self.root).seconds))
        self.note("bare parse", float(run([self.programs / "examples/bare_parse", "."], self.root).output.split()[1]))
        for label, command in {"first answer": ["read", "{target}"], "index": ["index"]}.items():
            self.note(label, self.on_terminal(Feature(label, command), is_cold=True))
        if any(feature.label in NEED_ALL_EDGES for feature in features):
            self.note("first graph", self.on_terminal(Feature("first graph", ["god-nodes"]), rounds=1))
        for feature in features:
            self.note(feature.label, self.on_terminal(feature))
        serve: harness.Command = [self.programs / "graphflow-mcp", "--tools", "graph,vault", "--allow-write"]
        with harness.mcp_server(serve, self.root) as server:
            for feature in (feature for feature in features if feature.tool):
                self.note(feature.label, self.over_mcp(server, feature))
        for label, (event, payload) in hooks.CALLS.items():
            self.note(f"hook: {label}", self.as_hook(event, payload))
        return self.column

    def note(self, label: str, seconds: float) -> None:
        self.column.seconds.setdefault(label, []).append(seconds)
        print(f"{self.root.name}: {label}: {duration(seconds)}", file=sys.stderr)

    def median(self, measure: Callable[[Function, Function], float], rounds: int | None = None) -> float:
        """Over the drawn functions, or as many of them as there is time for."""
        pairs, end = zip(self.functions[:rounds], self.functions[::-1], strict=False), time.monotonic()
        end += SECONDS_FOR_ONE_FEATURE
        return statistics.median(measure(*pair) for pair in pairs if time.monotonic() < end)

    def on_terminal(self, feature: Feature, is_cold: bool = False, rounds: int | None = None) -> float:
        def once(function: Function, other: Function) -> float:
            if is_cold:
                shutil.rmtree(self.root / ".graphflow")
            command = [self.programs / "graphflow", *json.loads(filled(feature.command, function, other))]
            done, peaks = run(command, self.root, ANY_VERDICT), self.column.peak_bytes
            peaks[feature.label] = max(peaks.get(feature.label, 0), done.peak_bytes)
            return done.seconds

        return self.median(once, rounds)

    def over_mcp(self, server: McpClient, feature: Feature) -> float:
        def once(function: Function, other: Function) -> float:
            arguments, started = json.loads(filled(feature.arguments, function, other)), time.perf_counter()
            reply = server.call(feature.tool, arguments, may_fail=True)
            assert "A right call" not in reply, reply
            return time.perf_counter() - started

        return self.median(once)

    def as_hook(self, event: str, payload: Mapping[str, object]) -> float:
        command = hooks.hook(self.programs / "graphflow", event)
        return self.median(lambda *_: seconds_of(lambda: hooks.timed(command, self.root, payload)))


@contextmanager
def workspace(name: str) -> Iterator[Path]:
    """A private copy, committed to git."""
    with corpora.working_copy(name) if name in corpora.WIDTH else tempfile.TemporaryDirectory() as folder:
        root = Path(folder) if name in corpora.WIDTH else Path(folder).resolve() / name
        if name in GENERATED:
            generated.write(root, GENERATED[name])
        if name == "linux":
            # Debian adds a rule that ignores everything, which rg would follow.
            (root / ".gitignore").write_text((root / ".gitignore").read_text().replace("\n/*\n", "\n"))
        git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
        for command in (["init"], ["-c", "core.compression=0", "add", "--force", "."], ["commit", "-qm", "All"]):
            run([*git, *command], root)
        yield root


def report(columns: Mapping[str, Column]) -> str:
    labels = next(iter(columns.values())).seconds
    times = [
        [label, *(" / ".join(map(duration, it.seconds.get(label, []))) for it in columns.values())] for label in labels
    ]
    for label in ("index", "first graph"):
        peaks = (it.peak_bytes.get(label) for it in columns.values())
        times.append([f"{label}, peak memory", *(f"{peak / 1e6:,.0f} MB" if peak else "" for peak in peaks)])
    warm = {feature.label for feature in FEATURES}
    rows_of = ((name, it, label) for name, it in columns.items() for label in warm & {*it.seconds})
    gaps = [(it.seconds[label][0] / it.rg, label, name) for name, it, label in rows_of]
    ranked = [[label, name, f"{ratio:.1f}"] for ratio, label, name in sorted(gaps, reverse=True)[:RANKED]]
    tables = [
        harness.markdown_table(["terminal / MCP", *columns], times),
        harness.markdown_table(["furthest from `rg`", "workspace", "times `rg`"], ranked),
    ]
    if small := "9902" in columns and columns.get("990"):
        large = columns["9902"]
        growths = [
            max((large.seconds[label][0] / small.seconds[label][0], label) for label in small.peak_bytes),
            max((large.peak_bytes[label] / small.peak_bytes[label], label) for label in small.peak_bytes),
        ]
        rows = [[cost, label, f"{ratio:.1f}"] for cost, (ratio, label) in zip(["time", "memory"], growths, strict=True)]
        tables.append(harness.markdown_table(["ten times the files", "grows most for", "by"], rows))
    return "\n\n".join(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", action="append", choices=WORKSPACES, help="only this one; may be repeated")
    parser.add_argument("--functions", type=int, default=9, help="how many are drawn to be asked about")
    options = parser.parse_args()
    names, programs = options.workspace or WORKSPACES, harness.build()
    columns = {}
    for name in names:
        features = [feature for feature in FEATURES if name != "linux" or feature.label not in NEED_ALL_EDGES]
        with workspace(name) as root:
            functions = sampling.functions(programs / "graphflow", root, options.functions)
            columns[name] = Bench(programs, root, functions).measure(features)
    print(report(columns))


if __name__ == "__main__":
    main()
