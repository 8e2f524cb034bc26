// Runs the native binary as this process's stand-in: with its streams, its signals and its exit status.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { findProgram } from "./program.js";

/**
 * @param {string[]} args
 * @returns {void}
 */
export function launch(args) {
  try {
    const child = spawn(findProgram(), args, { stdio: "inherit" }).on("error", fail);
    for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
      // On Windows the console tells the child itself, and a kill would leave it no time to end its commands.
      process.on(signal, () => process.platform === "win32" || child.kill(signal));
    }
    child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
  } catch (error) {
    fail(error);
  }
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function fail(error) {
  console.error(`ERR ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
}
