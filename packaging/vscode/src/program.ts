// The binary in the extension, and running it for a command.
import { execFile } from "node:child_process";
import * as vscode from "vscode";

export class Program {
  readonly path: string;
  readonly version: string;
  readonly output = vscode.window.createOutputChannel("graphflow");

  constructor(context: vscode.ExtensionContext) {
    this.path = context.asAbsolutePath(process.platform === "win32" ? "bin/graphflow.exe" : "bin/graphflow");
    this.version = (context.extension.packageJSON as { version: string }).version;
    context.subscriptions.push(this.output);
  }

  /** Whether it succeeded. What it prints goes to the output channel, which a failure brings up. */
  async run(args: string[], folder?: vscode.WorkspaceFolder): Promise<boolean> {
    const title = `graphflow ${args.join(" ")}`;
    this.output.appendLine(`$ ${title}`);
    const options = { location: vscode.ProgressLocation.Window, title };
    const { error, printed } = await vscode.window.withProgress(options, () => this.execute(args, folder));
    this.output.appendLine(printed || (error?.message ?? ""));
    if (error) this.output.show(true);
    return !error;
  }

  private execute(args: string[], folder?: vscode.WorkspaceFolder): Promise<{ error: Error | null; printed: string }> {
    return new Promise((resolve) => {
      execFile(this.path, args, { cwd: folder?.uri.fsPath }, (error, stdout, stderr) => {
        resolve({ error, printed: stdout + stderr });
      });
    });
  }
}
