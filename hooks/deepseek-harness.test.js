// The plugin's tools against the built server, under a stand-in for the harness.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { apply } from "./deepseek-harness.js";

const command = resolve(import.meta.dirname, "..", process.env.CARGO_TARGET_DIR ?? "target", "debug/graphflow");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "graphflow-plugin-")));
process.env = { PATH: process.env.PATH, HOME: join(scratch, "home"), DEEPSEEK_API_KEY: "model-key", MINE: "kept" };
for (const name of ["home", "one", "two"]) {
  mkdirSync(join(scratch, name));
  writeFileSync(join(scratch, name, "app.py"), `def launch():\n    return "${name}"\n`);
}

/** @typedef {{ name: string, execute(values: unknown, call: unknown): Promise<string> }} Tool */
/** @type {Map<string, Tool>} */
const tools = new Map();
/** @type {(() => void)[]} */
const disposers = [];
/** @type {() => undefined} */
const nothing = () => undefined;
/** @type {import("./deepseek-harness.js").Host} */
const host = {
  on: nothing,
  get: nothing,
  inject: nothing,
  effect: (start) => disposers.push(start()),
  systemPrompt: { section: nothing },
  tools: { register: (tool) => tools.set(String(tool.name), /** @type {Tool} */ (tool)) },
};
await apply(host, { command, toolPrefix: "my_" });
// The test process ends only if this ends every server.
after(() => {
  for (const dispose of disposers) dispose();
  rmSync(scratch, { recursive: true, maxRetries: 5 });
});

/**
 * @param {string} tool
 * @param {string} workspace
 * @param {Record<string, unknown>} values
 * @param {AbortSignal} [signal]
 * @returns {Promise<string>}
 */
function call(tool, workspace, values, signal) {
  const agent = { session: { header: { id: workspace, cwd: join(scratch, workspace) } } };
  return (tools.get(`my_${tool}`) ?? assert.fail(`no tool ${tool}`)).execute(values, { agent, signal });
}

void test("each conversation has its own workspace and stays inside it", async () => {
  assert.match(await call("gf_read", "one", { targets: ["launch"] }), /return "one"/);
  assert.match(await call("gf_read", "two", { targets: ["launch"] }), /return "two"/);
  await assert.rejects(call("gf_read", "one", { targets: ["launch"], rootDir: join(scratch, "two") }));
});

void test("commands do not see the model's key", async () => {
  assert.match(await call("gf_exec", "one", { cmd: 'echo "[$DEEPSEEK_API_KEY][$MINE]"', run: true }), /\[\]\[kept\]/);
});

void test("a cancellation ends the command", async () => {
  const stop = new AbortController();
  const running = call("gf_exec", "one", { cmd: "touch began; sleep 2; touch ended", run: true }, stop.signal);
  while (!existsSync(join(scratch, "one/began"))) await sleep(20);
  stop.abort();
  await assert.rejects(running, /cancelled/);
  await sleep(2500);
  assert.ok(!existsSync(join(scratch, "one/ended")));
});

void test("a server that has died is started again", async () => {
  await assert.rejects(call("gf_exec", "two", { cmd: "kill -9 $PPID", run: true }), /the server ended/);
  assert.match(await call("gf_read", "two", { targets: ["launch"] }), /return "two"/);
});
