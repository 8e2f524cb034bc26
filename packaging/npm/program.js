// Finds the native binary, which the package manager installs as the one optional dependency that fits the machine.
import { createRequire } from "node:module";

/** @returns {string} */
export function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "graphflow.exe" : "graphflow";
  try {
    return createRequire(import.meta.url).resolve(`graphflow-${platform}/${file}`);
  } catch (cause) {
    throw new Error(
      `the package graphflow-${platform}, which holds the binary, is not installed\n` +
        "Install again with optional dependencies on. There are binaries for Linux with glibc, macOS and Windows, " +
        "on x64 and arm64; on other systems, build with cargo.",
      { cause },
    );
  }
}
