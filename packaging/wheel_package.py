"""The wheel, whose scripts are the two binaries themselves, so that no Python runs before them."""

import re
import shutil
import sys
from pathlib import Path

import release as facts
from release import PLATFORM, PROGRAMS, SCRIPTS, VERSION, Release, python_tools, run
from user import User, new_user

# `graphflow` on PyPI is another project.
NAME = "graphflow-cli"
STEM = f"{NAME.replace('-', '_')}-{VERSION}"
# The oldest systems that Rust builds for.
TAGS = {
    "darwin-x64": "macosx_10_12_x86_64",
    "darwin-arm64": "macosx_11_0_arm64",
    "win32-x64": "win_amd64",
    "win32-arm64": "win_arm64",
}
OLDEST_GLIBC = 17


def build(release: Release, stage: Path) -> list[Path]:
    release.copy_programs(stage / f"{STEM}.data/scripts")
    information, tag = stage / f"{STEM}.dist-info", f"py3-none-{TAGS.get(PLATFORM) or linux_tag(release.program)}"
    release.copy_licences(information / "licenses")
    fields = ["Metadata-Version: 2.4", f"Name: {NAME}", f"Version: {VERSION}", f"Summary: {facts.DESCRIPTION}"]
    fields += [f"License-Expression: {facts.LICENCE}", *(f"License-File: {name}" for name in facts.LICENCE_FILES)]
    fields += [f"Project-URL: Repository, {url}"] if (url := facts.repository_url()) else []
    fields += ["Description-Content-Type: text/markdown", "", facts.README.read_text("utf-8")]
    (information / "METADATA").write_text("\n".join(fields), "utf-8")
    (information / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: graphflow\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )
    run(python_tools() / "wheel", "pack", stage, "--dest-dir", release.out)
    return [release.out / f"{STEM}-{tag}.whl"]


def linux_tag(program: Path) -> str:
    """From the symbol versions that the binary asks for, so that pip refuses it on a system that could not start it."""
    needed = (int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", program.read_bytes()))
    return f"manylinux_2_{max(OLDEST_GLIBC, *needed)}_{facts.TRIPLES[PLATFORM].split('-')[0]}"


def check(release: Release, _: list[Path]) -> None:
    for check_installer in (check_pip, check_uvx, check_pipx):
        with new_user() as user:
            index = release.out.as_uri()
            user.environment |= {
                "PIP_NO_INDEX": "1",
                "PIP_FIND_LINKS": index,
                "UV_OFFLINE": "1",
                "UV_FIND_LINKS": index,
            }
            user.environment |= {"UV_PYTHON": sys.executable, "UV_CACHE_DIR": str(user.home / "uv-cache")}
            check_installer(release, user)


def check_pip(release: Release, user: User) -> None:
    venv = user.home / "venv"
    user.run(sys.executable, "-m", "venv", "--without-pip", venv)
    user.run(python_tools() / "pip", "--python", venv, "install", NAME)
    graphflow, server = (venv / SCRIPTS / name for name in PROGRAMS)
    user.works_with([graphflow], [server])
    user.has_licences(next(venv.rglob(f"{STEM}.dist-info")) / "licenses")
    user.stays_registered(release, [graphflow], despite=lambda: shutil.rmtree(venv))


def check_uvx(release: Release, user: User) -> None:
    graphflow: list[facts.Word] = [python_tools() / "uvx", "--from", NAME, "graphflow"]
    user.works_with(graphflow)
    user.stays_registered(release, graphflow, despite=lambda: user.run(python_tools() / "uv", "cache", "clean"))


def check_pipx(release: Release, user: User) -> None:
    pipx, path = python_tools() / "pipx", f".local/bin/{PROGRAMS[0]}"
    user.environment |= {"PIPX_DEFAULT_BACKEND": "uv", "PIPX_UV_BINARY": str(python_tools() / f"uv{facts.EXE}")}
    user.run(pipx, "install", NAME)
    user.stays_registered(release, [user.home / path], despite=lambda: user.run(pipx, "reinstall", NAME), path=path)
