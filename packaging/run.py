"""Builds the packages for this machine's platform, installs each in a scratch home, and uses it there."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import archive_package
import npm_package
import vsix_package
import wheel_package
from release import PROGRAMS, TARGET, VERSION, Release, run

PACKAGES = {"archive": archive_package, "npm": npm_package, "wheel": wheel_package, "vsix": vsix_package}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PACKAGES, help="this kind of package; may be repeated")
    parser.add_argument("--binaries", type=Path, help="a folder with both binaries, instead of a new release build")
    parser.add_argument("--out", type=Path, default=TARGET / "packages", help="where the packages go")
    options = parser.parse_args()
    if not options.binaries:
        run("cargo", "build", "--release", "--locked", "--package", "graphflow")
    release = Release((options.binaries or TARGET / "release").resolve(), options.out.resolve())
    if not all((release.binaries / name).is_file() for name in PROGRAMS):
        sys.exit(f"{release.binaries} must hold {' and '.join(PROGRAMS)}")
    if (printed := run(release.program, "--version").strip()) != f"graphflow {VERSION}":
        sys.exit(f"{release.program} is {printed}, and this checkout is {VERSION}")
    release.out.mkdir(parents=True, exist_ok=True)
    for kind in options.only or PACKAGES:
        with TemporaryDirectory() as stage:
            files = PACKAGES[kind].build(release, Path(stage))
        PACKAGES[kind].check(release, files)
        for path in files:
            print(f"ok {path.name} ({path.stat().st_size / 1e6:.1f} MB)", flush=True)


if __name__ == "__main__":
    main()
