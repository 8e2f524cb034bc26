/** Reads, edits and runs through the official client, once in each of the protocol's lifecycles. */

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test, type TestContext } from "node:test";

import { Client, type VersionNegotiationMode } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const REPOSITORY = resolve(import.meta.dirname, "../../..");
const SERVER = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/graphflow-mcp");

const FILES: Record<string, string> = {
  "package.json": '{ "type": "module" }\n',
  "tax.js": "export function withTax(net) {\n  return net + net / 10;\n}\n",
  "check.js": [
    'import assert from "node:assert";',
    'import { withTax } from "./tax.js";',
    "",
    "assert.strictEqual(withTax(100), 120);",
    "",
  ].join("\n"),
};

const LIFECYCLES: Record<string, VersionNegotiationMode> = {
  "with a handshake": "legacy",
  "without a handshake": { pin: "2026-07-28" },
};

interface Reply {
  text: string;
  isError: boolean;
}

/** A client of a server in a new project, and that project's folder. Both go when the test ends. */
async function connect(context: TestContext, mode: VersionNegotiationMode): Promise<[Client, string]> {
  const home = mkdtempSync(join(tmpdir(), "graphflow-sdk-"));
  const root = join(home, "shop");
  mkdirSync(root);
  for (const [name, text] of Object.entries(FILES)) {
    writeFileSync(join(root, name), text);
  }
  const client = new Client({ name: "graphflow-sdk-test", version: "1" }, { versionNegotiation: { mode } });
  context.after(async () => {
    await client.close();
    rmSync(home, { recursive: true });
  });
  await client.connect(new StdioClientTransport({ command: SERVER, cwd: root, env: { HOME: home } }));
  return [client, root];
}

async function call(client: Client, name: string, input: Record<string, unknown>): Promise<Reply> {
  const result = await client.callTool({ name, arguments: input });
  const [block, ...others] = result.content;
  assert(block?.type === "text" && others.length === 0 && result.structuredContent === undefined);
  return { text: block.text, isError: result.isError === true };
}

for (const [lifecycle, mode] of Object.entries(LIFECYCLES)) {
  await test(`a failing check is read, fixed and run again, ${lifecycle}`, async (context) => {
    const [client, root] = await connect(context, mode);
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name).slice(0, 3), ["gf_read", "gf_edit", "gf_exec"]);

    const check = { cmd: "node check.js", run: true };
    const failure = await call(client, "gf_exec", check);
    assert(failure.isError && failure.text.startsWith("FAIL"), failure.text);

    const read = await call(client, "gf_read", { targets: ["tax.js#withTax"] });
    assert.match(read.text, /^2: {3}return net \+ net \/ 10;$/m);
    assert.match(read.text, /^check\.js\n 4: assert\.strictEqual\(withTax\(100\), 120\);$/m);

    const symbol = { file: "tax.js", symbol: "withTax" };
    const refusal = await call(client, "gf_edit", { ...symbol, newCode: "export function withTax(net) {" });
    assert(refusal.isError && refusal.text.startsWith("REJECTED"), refusal.text);
    assert.equal(readFileSync(join(root, "tax.js"), "utf8"), FILES["tax.js"]);

    const newCode = "export function withTax(net) {\n  return net + net / 5;\n}";
    assert.match((await call(client, "gf_edit", { ...symbol, newCode })).text, /^OK/);
    assert.equal(readFileSync(join(root, "tax.js"), "utf8"), `${newCode}\n`);

    const success = await call(client, "gf_exec", check);
    assert(!success.isError && success.text.startsWith("PASS"), success.text);
  });
}
