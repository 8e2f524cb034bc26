// A connection to one graphflow MCP server, for hosts whose own client cannot follow a conversation's workspace.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** The keys with which a host calls its models. Commands that the server runs have no business with them. */
const MODEL_KEY = /^(DEEPSEEK|DSH|OPENAI|ANTHROPIC|GEMINI|GOOGLE|OPENROUTER|MOONSHOT|KIMI|XAI|GROQ|MISTRAL|AZURE_OPENAI|DASHSCOPE)_\w*(KEY|TOKEN|SECRET)$/;

/** @typedef {{ id?: number, method?: string, result?: unknown, error?: { message: string } }} Message */

export class Server {
  /** @type {Map<number, (reply: Message) => void>} */
  #waiting = new Map();
  #lastId = 0;
  #child;
  #ready;
  isAlive = true;

  /**
   * @param {string} command
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} [variables]
   */
  constructor(command, args, variables) {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !MODEL_KEY.test(name)));
    this.#child = spawn(command, args, { env: { ...env, ...variables }, stdio: ["pipe", "pipe", "ignore"] });
    this.#child.on("error", (error) => { this.#end(error.message); }).on("exit", () => { this.#end("the server ended"); });
    this.#child.stdin.on("error", () => undefined);
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      /** @type {unknown} */
      const parsed = JSON.parse(line);
      const message = /** @type {Message} */ (parsed);
      if (message.id !== undefined && !message.method) this.#waiting.get(message.id)?.(message);
    });
    const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "graphflow-plugin", version: "1" } };
    this.#ready = this.#exchange("initialize", hello).then(() => { this.#send({ method: "notifications/initialized" }); });
    // Whoever makes a request hears of a failed start.
    this.#ready.catch(() => undefined);
  }

  /**
   * @param {string} method
   * @param {unknown} params
   * @param {AbortSignal} signal
   * @returns {Promise<unknown>}
   */
  async request(method, params, signal) {
    await this.#ready;
    signal.throwIfAborted();
    return this.#exchange(method, params, signal);
  }

  /**
   * The server ends, with whatever it is running, when its input does.
   * @returns {void}
   */
  close() {
    this.#child.stdin.end();
  }

  /**
   * @param {string} method
   * @param {unknown} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<unknown>}
   */
  #exchange(method, params, signal) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      /** @type {() => void} */
      const cancel = () => {
        this.#send({ method: "notifications/cancelled", params: { requestId: id } });
        this.#waiting.get(id)?.({ error: { message: "the call was cancelled or took too long" } });
      };
      this.#waiting.set(id, ({ result, error }) => {
        this.#waiting.delete(id);
        signal?.removeEventListener("abort", cancel);
        if (error) reject(new Error(`graphflow: ${error.message}`));
        else resolve(result);
      });
      signal?.addEventListener("abort", cancel);
      this.#send({ id, method, params });
    });
  }

  /**
   * @param {Record<string, unknown>} message
   * @returns {void}
   */
  #send(message) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /**
   * @param {string} message
   * @returns {void}
   */
  #end(message) {
    this.isAlive = false;
    for (const settle of this.#waiting.values()) settle({ error: { message } });
  }
}
