// The plugin for OpenCode and Kilo. Neither can show why a prompt was blocked, so the reflex only hints.
import { amended, ask, textOf } from "./bridge.js";

/**
 * @typedef {object} Callbacks
 * @property {(input: { sessionID: string }, output: { parts: { type: string, text?: string }[] }) => Promise<void>} message
 * @property {(input: { tool: string, sessionID: string, args: unknown }, output: { output?: string, metadata?: { exit?: number } }) => Promise<void>} afterTool
 */

/**
 * @param {{ directory: string }} host
 * @returns {Promise<{ "chat.message": Callbacks["message"], "tool.execute.after": Callbacks["afterTool"] }>}
 */
export const Graphflow = ({ directory: cwd }) =>
  Promise.resolve({
    async "chat.message"({ sessionID }, { parts }) {
      const { context } = await ask("user-prompt", { cwd, session_id: sessionID, prompt: textOf(parts) });
      const last = parts.findLast((part) => part.type === "text");
      if (context && last) last.text = `${last.text ?? ""}\n\n${context}`;
    },
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (typeof result.output !== "string") return;
      const tool_response = { output: result.output, exit_code: result.metadata?.exit };
      const call = { cwd, session_id: sessionID, tool_name: tool, tool_input: args, tool_response };
      result.output = amended(result.output, await ask("post-tool", call)) ?? result.output;
    },
  });
