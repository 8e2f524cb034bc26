"""The VS Code extension, with this platform's binary."""

import json
import shutil
import zipfile
from pathlib import Path

from release import CMD, PLATFORM, PROGRAMS, SOURCES, VERSION, Release, node_tools, run, write_manifest
from user import new_user

EXTENSION = SOURCES / "vscode"


def build(release: Release, stage: Path) -> list[Path]:
    run(node_tools() / f"tsc{CMD}", "--project", EXTENSION, "--outDir", stage / "out")
    release.copy_programs(stage / "bin", PROGRAMS[:1])
    release.copy_licences(stage)
    shutil.copyfile(EXTENSION / "README.md", stage / "README.md")
    write_manifest(stage, json.loads((EXTENSION / "package.json").read_text()))
    path = release.out / f"graphflow-{VERSION}-{PLATFORM}.vsix"
    # It knows a licence only by the name LICENSE.
    leniency = ["--no-dependencies", "--allow-missing-repository", "--skip-license"]
    run(node_tools() / f"vsce{CMD}", "package", *leniency, "--target", PLATFORM, "--out", path, cwd=stage)
    return [path]


def check(release: Release, files: list[Path]) -> None:
    """Of the binary and the files. `real_hosts.py` runs the extension itself."""
    with new_user() as user, zipfile.ZipFile(files[0]) as vsix:
        for member in vsix.infolist():
            # As VS Code does, and zipfile does not.
            Path(vsix.extract(member, user.home)).chmod(member.external_attr >> 16)
        extension = user.home / "extension"
        graphflow = extension / "bin" / PROGRAMS[0]
        user.works_with([graphflow])
        user.has_licences(extension)
        user.stays_registered(release, [graphflow], despite=lambda: shutil.rmtree(extension))
