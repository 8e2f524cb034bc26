/** The built server, and a small project for it in a scratch home. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const REPOSITORY = resolve(import.meta.dirname, "../../..");
export const SERVER = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/graphflow-mcp");

export const FILES: Record<string, string> = {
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

export interface Project {
  home: string;
  root: string;
}

export interface HttpServer {
  url: URL;
  headers: { authorization: string };
  stop: () => Promise<void>;
}

export function createProject(): Project {
  const home = mkdtempSync(join(tmpdir(), "graphflow-sdk-"));
  const root = join(home, "shop");
  mkdirSync(root);
  for (const [name, text] of Object.entries(FILES)) {
    writeFileSync(join(root, name), text);
  }
  return { home, root };
}

/** On a free port of the loopback. */
export async function serveHttp(project: Project, ...flags: string[]): Promise<HttpServer> {
  const token = randomUUID();
  const env = { PATH: process.env.PATH, HOME: project.home, GRAPHFLOW_HTTP_TOKEN: token };
  const server = spawn(SERVER, ["--http", "0", ...flags], { cwd: project.root, env });
  const ended = once(server, "exit");
  const [announcement] = (await once(createInterface(server.stderr), "line")) as [string];
  return {
    url: new URL(announcement.replace("Serving ", "")),
    headers: { authorization: `Bearer ${token}` },
    stop: async () => {
      server.kill();
      await ended;
    },
  };
}
