"""`NOTICES.txt`: the credit and the licence of the dictionary, and of each library that is built into the binary."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]

LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice)([-._].*)?(?<!\.rs)", re.IGNORECASE)
RULE = f"\n\n{'=' * 80}\n"


def notices(metadata: Json, lexicon_credit: str) -> str:
    """From the output of `cargo metadata`. A text that many libraries share stands once."""
    libraries = libraries_of(metadata, "graphflow")
    users: dict[str, list[str]] = defaultdict(list)
    for library in libraries:
        for text in licence_texts(Path(library["manifest_path"]).parent):
            users[text].append(library["name"])
    listing = "# Libraries\n\n" + "\n".join(map(credit, libraries))
    texts = (f"From {', '.join(names)}:\n\n{text}" for text, names in users.items())
    return RULE.join([lexicon_credit.strip(), listing, *texts]) + "\n"


def libraries_of(metadata: Json, name: str) -> list[Json]:
    """What a package links, without the workspace's own crates and what only builds or tests it."""
    packages = {package["id"]: package for package in metadata["packages"]}
    edges = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    waiting = [member for member in metadata["workspace_members"] if packages[member]["name"] == name]
    found = set(waiting)
    while waiting:
        linked = {edge["pkg"] for edge in edges[waiting.pop()] if any(not use["kind"] for use in edge["dep_kinds"])}
        waiting += linked - found
        found |= linked
    return [packages[key] for key in sorted(found) if packages[key]["source"]]


def licence_texts(folder: Path) -> list[str]:
    """Also of the C code that a crate carries in its subfolders."""
    files = sorted(path for path in folder.rglob("*") if LICENCE_FILE.fullmatch(path.name) and path.is_file())
    return list(dict.fromkeys(path.read_text("utf-8", "replace").strip() for path in files))


def credit(library: Json) -> str:
    """Some crates carry no licence file, and this line is then all that they state."""
    authors = ", ".join(author.split(" <")[0] for author in library["authors"])
    facts = [f"{library['name']} {library['version']}", library["license"], authors, library["repository"]]
    return "; ".join(filter(None, facts))
