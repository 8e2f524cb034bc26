// The extension for Pi. The tools come over MCP; this adds the reflex, the tool hook and the graph's tools.
import { PROGRAM, TOOL_SET, amended, ask, textOf } from "./bridge.js";
import { graphTools } from "./graph.js";

/** @typedef {{ cwd: string, hasUI?: boolean, ui: { notify(text: string, level: "info"): void }, sessionManager?: { getSessionId(): string } }} Context */
/**
 * @typedef {object} Events
 * @property {{ text: string, source: string }} input
 * @property {unknown} before_agent_start
 * @property {{ toolName: string, input: unknown, content: { type: string, text?: string }[], structuredContent?: { exit_code?: number } }} tool_result
 */
/** @typedef {{ on<Name extends keyof Events>(name: Name, handle: (event: Events[Name], context: Context) => unknown): void, registerTool(tool: unknown): void }} Pi */

/**
 * @param {Pi} pi
 * @returns {void}
 */
export default function graphflow(pi) {
  /** @type {string | undefined} */
  let hint;
  /** @type {(context: Context) => Record<string, unknown>} */
  const place = (context) => ({ cwd: context.cwd, session_id: context.sessionManager?.getSessionId() });

  // Pi does not start if the user's copy of this file and the project's both give a tool of one name.
  const shared = /** @type {{ graphflowToolsFrom?: string }} */ (globalThis);
  if (TOOL_SET && (shared.graphflowToolsFrom ??= import.meta.url) === import.meta.url) {
    for (const tool of graphTools(PROGRAM)) pi.registerTool(tool);
  }

  pi.on("input", async (event, context) => {
    const answer = event.source === "extension" ? {} : await ask("user-prompt", { ...place(context), prompt: event.text });
    hint = answer.context;
    if (answer.handled === undefined) return { action: "continue" };
    if (context.hasUI) context.ui.notify(answer.handled, "info");
    else process.stderr.write(`${answer.handled}\n`);
    return { action: "handled" };
  });

  pi.on("before_agent_start", () => {
    const content = hint;
    hint = undefined;
    return content ? { message: { customType: "graphflow", content, display: false } } : undefined;
  });

  pi.on("tool_result", async (event, context) => {
    if (event.content.some((block) => block.type !== "text")) return undefined;
    const tool_response = { output: textOf(event.content), exit_code: event.structuredContent?.exit_code };
    const call = { ...place(context), tool_name: event.toolName, tool_input: event.input, tool_response };
    const text = amended(tool_response.output, await ask("post-tool", call));
    return text === undefined ? undefined : { content: [{ type: "text", text }] };
  });
}
