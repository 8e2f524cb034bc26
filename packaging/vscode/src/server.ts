// Gives VS Code the MCP server, unless an mcp.json already does: with both, the model would get each tool twice.
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { Program } from "./program";

const SETTINGS = "mcp.json";
const OUR_ENTRY = /^(?!\s*\/\/).*"graphflow"\s*:/m;

export function provideServer(context: vscode.ExtensionContext, program: Program): void {
  const userFolder = vscode.Uri.file(vscode.Uri.joinPath(context.globalStorageUri, "..", "..").fsPath);
  const changed = new vscode.EventEmitter<void>();
  const announce = (): void => { changed.fire(); };
  for (const pattern of [new vscode.RelativePattern(userFolder, SETTINGS), `**/.vscode/${SETTINGS}`]) {
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    context.subscriptions.push(watcher, watcher.onDidCreate(announce), watcher.onDidChange(announce), watcher.onDidDelete(announce));
  }
  const provider: vscode.McpServerDefinitionProvider = {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: () => definitions(program, userFolder),
  };
  context.subscriptions.push(
    changed,
    vscode.workspace.onDidChangeWorkspaceFolders(announce),
    vscode.lm.registerMcpServerDefinitionProvider("graphflow", provider),
  );
}

async function definitions(program: Program, userFolder: vscode.Uri): Promise<vscode.McpServerDefinition[]> {
  const projects = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
  const settingsFolders = [userFolder, ...projects.map((project) => vscode.Uri.joinPath(project, ".vscode"))];
  if ((await Promise.all(settingsFolders.map(hasOurEntry))).includes(true)) return [];
  const args = ["mcp", ...projects.slice(1).flatMap((project) => ["--allow-root", project.fsPath])];
  const server = new vscode.McpStdioServerDefinition("graphflow", program.path, args, {}, program.version);
  server.cwd = projects[0];
  return [server];
}

async function hasOurEntry(folder: vscode.Uri): Promise<boolean> {
  return OUR_ENTRY.test(await readFile(vscode.Uri.joinPath(folder, SETTINGS).fsPath, "utf8").catch(() => ""));
}
