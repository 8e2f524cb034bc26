// The plugin for Cline's terminal agent, which never fires the prompt hook file. A block would show the user nothing, so
// the reflex only hints.
import { ask, textOf } from "./bridge.js";

/** @typedef {{ conversationId?: string, messages: { role: string, content: { type: string, text?: string }[] }[] }} Snapshot */

export default {
  name: "graphflow",
  manifest: { capabilities: ["hooks"] },
  hooks: {
    /**
     * @param {{ snapshot: Snapshot }} run
     * @returns {Promise<{ appendContext: string } | undefined>}
     */
    async beforeRun({ snapshot }) {
      const last = snapshot.messages.at(-1);
      if (last?.role !== "user") return undefined;
      const payload = { cwd: process.cwd(), session_id: snapshot.conversationId, prompt: textOf(last.content) };
      const { context } = await ask("user-prompt", payload);
      return context ? { appendContext: context } : undefined;
    },
  },
};
