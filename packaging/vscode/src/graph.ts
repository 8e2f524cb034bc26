// Shows the page of the code graph in an editor tab. Nothing is exported into the project.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Program } from "./program";

/** Undoes those of a webview's own styles that clash with the page's. */
const RESET = "<style>body { padding: 0; } code { color: inherit; }</style>";

export async function showGraph(program: Program, folder: vscode.WorkspaceFolder): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "graphflow-"));
  try {
    const page = join(scratch, "graph.html");
    if (!(await program.run(["graph", "--out", page], folder))) return;
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("graphflow.graph", `Graph of ${folder.name}`, vscode.ViewColumn.Active, options);
    panel.webview.html = (await readFile(page, "utf8")) + RESET;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
