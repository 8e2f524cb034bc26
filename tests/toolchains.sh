#!/usr/bin/env bash
# Installs the test runners that tests/toolchains.rs drives, under the target folder, and runs those tests.
# Needs Python and Node; Go is taken from PATH, or else installed with micromamba or apt-get.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${CARGO_TARGET_DIR:-$PWD/target}/toolchains
python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --disable-pip-version-check pytest==9.2.0 django==5.2 'cmake>=4,<5'
npm install --prefix "$tools/node" --ignore-scripts --no-audit --no-fund vitest@3.2.4 jest@30 mocha@11
export PATH=$tools/python/bin:$tools/node/node_modules/.bin:$tools/go/bin:$PATH

if ! command -v go >/dev/null; then
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$tools/go" --channel conda-forge go-nocgo=1.26.3
    else
        apt-get update && apt-get install --yes golang-go
    fi
fi
cargo test --workspace --locked --test end-to-end -- --ignored toolchains::
