// Uses the installed extension in code-server as a person would: `node drive.js CHROMIUM SCREENSHOT`, in the project.
// real_hosts.py gives it a scratch home, and a network and a process namespace of its own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const ADDRESS = "127.0.0.1:18443";
const PATIENCE_MS = 120_000;
const DISCOVERED = /Discovered\s4\stools/;
const SETTINGS = { "workbench.startupEditor": "none", "chat.disableAIFeatures": false, "workbench.secondarySideBar.defaultVisibility": "hidden" };

/** @returns {Promise<void>} */
async function startEditor() {
  const user = join(homedir(), ".local/share/code-server/User");
  mkdirSync(user, { recursive: true });
  writeFileSync(join(user, "settings.json"), JSON.stringify(SETTINGS));
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const editor = spawn("code-server", ["--auth", "none", "--bind-addr", ADDRESS, ...quiet, "."], { stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface({ input: editor.stdout })) if (line.includes("listening on")) return;
  throw new Error("code-server ended before it listened");
}

/**
 * @param {string} text
 * @returns {import("playwright-core").Locator}
 */
function choice(text) {
  return page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
}

/**
 * @param {string} title
 * @returns {Promise<void>}
 */
async function runCommand(title) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${title}`);
  await choice(title).click();
}

/**
 * @param {RegExp} text
 * @returns {import("playwright-core").Locator}
 */
function output(text) {
  return page.locator(".output-view .view-lines", { hasText: text });
}

/** @returns {Promise<void>} */
async function checkCommands() {
  await runCommand("graphflow: Install into Agents");
  await output(/INSTALLED.+Cursor/).waitFor();
  assert.match(readFileSync(join(homedir(), ".cursor/mcp.json"), "utf8"), /\.local\/share\/graphflow\/bin\/graphflow"/);
  await runCommand("graphflow: Show Status");
  await output(/Cursor\s+\[MCP\s✓]/).waitFor();
  await runCommand("graphflow: Mine Git History");
  await output(/\[mine-git]\s1\scommit/).waitFor();
  await runCommand("graphflow: Show Graph");
  const graph = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await graph.getByLabel("Search").fill("checkout");
  await graph.getByRole("button", { name: "checkout" }).first().click();
  assert(!existsSync("graphify-out"));
}

/** @returns {Promise<void>} */
async function checkServer() {
  await runCommand("MCP: List Servers");
  await choice("graphflow").click();
  await choice("Start Server").click();
  await output(DISCOVERED).waitFor();
}

/** @returns {Promise<void>} */
async function checkThatSettingsTakeOver() {
  mkdirSync(".vscode");
  writeFileSync(".vscode/mcp.json", JSON.stringify({ servers: { graphflow: { command: "graphflow-mcp" } } }));
  // The log of a server goes when the server does.
  await output(DISCOVERED).waitFor({ state: "hidden" });
  await runCommand("MCP: List Servers");
  await choice(".vscode").waitFor();
  assert.equal(await page.locator(".quick-input-list .monaco-list-row", { hasText: "graphflow" }).count(), 1);
}

const [executablePath, screenshot] = process.argv.slice(2);
await startEditor();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1500, height: 950 } });
page.setDefaultTimeout(PATIENCE_MS);
try {
  await page.goto(`http://${ADDRESS}`);
  // The branch shows once extensions run. The list of commands is not renewed while it is open.
  await page.locator(".statusbar .codicon-git-branch").waitFor();
  await checkCommands();
  await checkServer();
  await checkThatSettingsTakeOver();
} finally {
  await page.screenshot({ path: screenshot });
  await browser.close();
}
// The editor does not end on a signal while it waits for its window to come back, but it ends with the namespace.
process.exit(0);
