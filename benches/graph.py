"""Times the graph beside Graphify, checks that each reads the other's graph.json, and compares modularity.

Needs Linux, rg, cargo, pip and micromamba. Graphify builds and updates once for each corpus, since that takes minutes.
"""

import argparse
import shutil
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import corpora
import harness
from harness import Run, run

EXPORT = "graphify-out/graph.json"
MODULARITY = """
import collections, json, sys, networkx
saved = json.load(open(sys.argv[1]))
graph, ours = networkx.Graph(), collections.defaultdict(set)
for node in saved["nodes"]:
    graph.add_node(node["id"])
    ours[node["community"]].add(node["id"])
graph.add_edges_from((link["source"], link["target"]) for link in saved["links"])
for communities in ours.values(), networkx.community.louvain_communities(graph, seed=42):
    print(f"{networkx.community.modularity(graph, communities):.4f}")
"""


@dataclass(frozen=True)
class Case:
    caller: str
    callee: str
    changed_file: str
    addition: str


CASES = {
    "django": Case(
        "get_random_secret_key", "get_random_string", "django/utils/text.py", "\n\ndef added_N():\n    return 1\n"
    ),
    "go": Case("ParseSetCookie", "parseCookieValue", "net/http/cookie.go", "\nfunc addedN() int { return 1 }\n"),
}


def graphify() -> Path:
    """The folder of programs in Graphify's own environment."""
    programs = harness.TOOLS / "graphify/bin"
    if not (programs / "graphify").exists():
        corpora.output_of(sys.executable, "-m", "venv", programs.parent)
        corpora.output_of(programs / "pip", "install", "graphifyy==0.9.113")
    return programs


def typical(rounds: int, measure: Callable[[], Run]) -> Run:
    runs = [measure() for _ in range(rounds)]
    middle = statistics.median_low(each.seconds for each in runs)
    return next(each for each in runs if each.seconds == middle)


def row(what: str, ours: Run, theirs: Run) -> list[str]:
    figures = [f"{each.seconds:.3f} s, {each.cpu_seconds:.3f} s CPU" for each in (ours, theirs)]
    return [what, *figures, f"{theirs.seconds / ours.seconds:.1f}x, {theirs.cpu_seconds / ours.cpu_seconds:.1f}x CPU"]


@dataclass(frozen=True)
class Side:
    """One program, with its own copy of a corpus."""

    program: Path
    root: Path
    case: Case

    def run(self, *arguments: str | Path) -> Run:
        return run([self.program, *arguments], self.root)

    def build(self) -> Run:
        for cache in (".graphflow", "graphify-out"):
            shutil.rmtree(self.root / cache, ignore_errors=True)
        return self.run("update", ".")

    def change(self) -> Run:
        path = self.root / self.case.changed_file
        text = path.read_text()
        path.write_text(text + self.case.addition.replace("N", str(len(text))))
        return self.run("update", ".")

    def reads(self, other: "Side") -> bool:
        caller, callee = self.case.caller, self.case.callee
        questions = [["query", caller], ["explain", caller], ["path", caller, callee]]
        return all(callee in self.run(*question, "--graph", other.root / EXPORT).output for question in questions)


def compare(ours: Side, theirs: Side, rounds: int) -> list[list[str]]:
    built, peer_built = typical(rounds, ours.build), theirs.build()
    memory = [f"{each.peak_bytes / 1e6:.0f} MB" for each in (built, peer_built)]
    search = typical(rounds, lambda: run(["rg", "-nw", ours.case.callee, ".", "-g", "!graphify-out"], ours.root))
    explain, path = ["explain", ours.case.caller], ["path", ours.case.caller, ours.case.callee]
    rows = [
        row("`update` from nothing", built, peer_built),
        ["its peak memory", *memory, f"{peer_built.peak_bytes / built.peak_bytes:.1f}x"],
        row("`update` with no change, beside `rg`", typical(rounds, lambda: ours.run("update", ".")), search),
        row("`explain`", typical(rounds, lambda: ours.run(*explain)), typical(rounds, lambda: theirs.run(*explain))),
        row("`path`", typical(rounds, lambda: ours.run(*path)), typical(rounds, lambda: theirs.run(*path))),
        row("`update` after one change", typical(rounds, ours.change), theirs.change()),
    ]
    updated = (ours.root / EXPORT).read_bytes()
    ours.build()
    modularity = run([theirs.program.with_name("python"), "-c", MODULARITY, EXPORT], ours.root).output.split()
    return [
        *rows,
        ["which equals a fresh build", str(updated == (ours.root / EXPORT).read_bytes()), "", ""],
        ["reads the other's `graph.json`", str(ours.reads(theirs)), str(theirs.reads(ours)), ""],
        ["modularity of our graph, beside NetworkX's Louvain", *modularity, ""],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", action="append", choices=list(CASES), help="only this one; may be repeated")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--program", type=Path, help="a graphflow to use instead of a release build")
    options = parser.parse_args()
    program = options.program.resolve() if options.program else harness.build() / "graphflow"
    peer, names = graphify() / "graphify", options.corpus or list(CASES)
    for name in names:
        corpora.fetch(name)
    harness.go_offline()
    for name in names:
        with corpora.working_copy(name) as own_root, corpora.working_copy(name) as peer_root:
            rows = compare(Side(program, own_root, CASES[name]), Side(peer, peer_root, CASES[name]), options.rounds)
        print(harness.markdown_table([name, "graphflow", "Graphify", "ratio"], rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
