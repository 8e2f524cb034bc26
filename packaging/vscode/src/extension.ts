// The extension's entry: its commands, and the offer to bring the agents up to date after an upgrade.
import * as vscode from "vscode";
import { showGraph } from "./graph";
import { Program } from "./program";
import { provideServer } from "./server";

/** The version that last ran Install, or that last offered to. */
const INSTALLED_VERSION = "installedVersion";

export function activate(context: vscode.ExtensionContext): void {
  const program = new Program(context);
  const report = (args: string[], folder?: vscode.WorkspaceFolder): Promise<boolean> => {
    program.output.show(true);
    return program.run(args, folder);
  };
  const commands: Record<string, () => Promise<unknown>> = {
    installMcp: () => report(["install"]).then(() => context.globalState.update(INSTALLED_VERSION, program.version)),
    mineGit: () => inProject((folder) => report(["macro", "mine-git"], folder)),
    status: () => report(["status"], vscode.workspace.workspaceFolders?.[0]),
    showGraph: () => inProject((folder) => showGraph(program, folder)),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`graphflow.${name}`, run));
  }
  provideServer(context, program);
  void offerUpdate(context, program);
}

async function inProject(act: (folder: vscode.WorkspaceFolder) => Promise<unknown>): Promise<void> {
  const [first, ...others] = vscode.workspace.workspaceFolders ?? [];
  if (!first) return void vscode.window.showWarningMessage("graphflow needs a project. Open its folder first.");
  const folder = others.length ? await vscode.window.showWorkspaceFolderPick() : first;
  if (folder) await act(folder);
}

/** VS Code upgrades the extension by itself, but other agents start a copy of the binary that stays as it was. */
async function offerUpdate(context: vscode.ExtensionContext, program: Program): Promise<void> {
  const { version } = program;
  const installed = context.globalState.get<string>(INSTALLED_VERSION);
  if (installed === undefined || installed === version) return;
  await context.globalState.update(INSTALLED_VERSION, version);
  const choice = await vscode.window.showInformationMessage(`Update graphflow to ${version} in your other agents too?`, "Update");
  if (choice) await program.run(["install", "--renew"]);
}
