// What Pi loads from the package: the server, the rules and the extension that `graphflow install` would register.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import addHooks from "./pi.js";
import { findProgram } from "./program.js";

const CALL_SECONDS = 660;

/**
 * @typedef {object} Pi
 * @property {(name: string, server: Record<string, unknown>) => void} registerMcpServer
 * @property {(name: "before_agent_start", handle: (event: { systemPrompt: string }) => unknown) => void} on
 */

/**
 * @param {Pi & import("./pi.js").Pi} pi
 * @returns {void}
 */
export default function graphflow(pi) {
  if (isRegisteredByInstaller()) return;
  const args = ["mcp", "--call-timeout-ms", String(CALL_SECONDS * 1000)];
  pi.registerMcpServer("graphflow", { command: findProgram(), args, exposure: "direct", timeout: CALL_SECONDS });
  const rules = readFileSync(new URL("rules.md", import.meta.url), "utf8");
  pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: `${systemPrompt}\n\n${rules}` }));
  addHooks(pi);
}

/**
 * With both, every hook would run twice.
 * @returns {boolean}
 */
function isRegisteredByInstaller() {
  const folder = (process.env.PI_CODING_AGENT_DIR ?? "~/.pi/agent").replace(/^~(?=\/)/, () => homedir());
  return existsSync(join(folder, "extensions", "graphflow.js"));
}
