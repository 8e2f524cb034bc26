/** Reads, edits and runs through the official client, over each transport and in each of the protocol's lifecycles. */

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Client, StreamableHTTPClientTransport, type VersionNegotiationMode } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { createProject, FILES, SERVER, serveHttp } from "./project.js";

interface Setting {
  transport: "stdio" | "http";
  mode: VersionNegotiationMode;
}

const SETTINGS: Record<string, Setting> = {
  "with a handshake": { transport: "stdio", mode: "legacy" },
  "without a handshake": { transport: "stdio", mode: { pin: "2026-07-28" } },
  "over HTTP with a handshake": { transport: "http", mode: "legacy" },
  "over HTTP without a handshake": { transport: "http", mode: { pin: "2026-07-28" } },
};

interface Reply {
  text: string;
  isError: boolean;
}

/** A client of a server in a new project, and that project's folder. Both go when the test ends. */
async function connect(context: TestContext, { transport, mode }: Setting): Promise<[Client, string]> {
  const project = createProject();
  const server = transport === "http" ? await serveHttp(project) : undefined;
  const client = new Client({ name: "graphflow-sdk-test", version: "1" }, { versionNegotiation: { mode } });
  context.after(async () => {
    await client.close();
    await server?.stop();
    rmSync(project.home, { recursive: true });
  });
  await client.connect(
    server
      ? new StreamableHTTPClientTransport(server.url, { requestInit: { headers: server.headers } })
      : new StdioClientTransport({ command: SERVER, cwd: project.root, env: { HOME: project.home } }),
  );
  return [client, project.root];
}

async function call(client: Client, name: string, input: Record<string, unknown>): Promise<Reply> {
  const result = await client.callTool({ name, arguments: input });
  const [block, ...others] = result.content;
  assert(block?.type === "text" && others.length === 0 && result.structuredContent === undefined);
  return { text: block.text, isError: result.isError === true };
}

for (const [name, setting] of Object.entries(SETTINGS)) {
  await test(`a failing check is read, fixed and run again, ${name}`, async (context) => {
    const [client, root] = await connect(context, setting);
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
