"""The archive: both binaries, shell completions and man pages."""

import shutil
import tarfile
from pathlib import Path

from release import IS_WINDOWS, PLATFORM, PROGRAMS, README, TRIPLES, VERSION, Release, run
from user import expect, new_user

NAME = f"graphflow-{VERSION}-{TRIPLES[PLATFORM]}"
COMPLETIONS = {"bash": "graphflow.bash", "zsh": "_graphflow", "fish": "graphflow.fish", "powershell": "_graphflow.ps1"}


def build(release: Release, stage: Path) -> list[Path]:
    top = stage / NAME
    release.copy_programs(top)
    release.copy_licences(top)
    shutil.copyfile(README, top / "README.md")
    run(release.program, "man", top / "man")
    (top / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (top / "completions" / name).write_text(run(release.program, "completions", shell), "utf-8")
    if IS_WINDOWS:
        return [Path(shutil.make_archive(str(release.out / NAME), "zip", stage, NAME))]
    path = release.out / f"{NAME}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(top, NAME, filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False))
    return [path]


def check(release: Release, files: list[Path]) -> None:
    with new_user() as user:
        shutil.unpack_archive(files[0], user.home / "Downloads")
        top = user.home / "Downloads" / NAME
        graphflow, server = (top / name for name in PROGRAMS)
        user.works_with([graphflow], [server])
        user.has_licences(top)
        expect("skeleton" in (top / "man/graphflow-read.1").read_text("utf-8"), "a man page with read's flags")
        for name in COMPLETIONS.values():
            expect("skeleton" in (top / "completions" / name).read_text("utf-8"), f"read's flags in {name}")
        user.stays_registered(release, [graphflow], despite=lambda: shutil.rmtree(top))
