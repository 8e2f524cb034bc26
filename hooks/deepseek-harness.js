// The plugin for DeepSeek Harness: the reflex, guidance, `/graphflow`, and tools that follow each conversation's workspace.
import { execFile as runProgram } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve as resolvePath } from "node:path";
import { PROGRAM, TOOL_SET, amended, ask, textOf } from "./bridge.js";
import { Server } from "./server.js";

const GUIDANCE = "rules";
const TOOL_SETS = new Map([["full", "graph"], ["compact", "graph-compact"]]);

/** @typedef {{ type: string, text?: string }[]} Content */
/** @typedef {{ session: { header: { id: string, cwd: string } } }} Agent */
/** @typedef {{ agent: Agent, name: string, arguments: unknown, signal?: AbortSignal }} Execution */
/** @typedef {{ kind: string, messages?: unknown[], content?: Content }} Decision */
/** @typedef {{ agent: Agent, messages: { content: Content, source?: { kind: string } }[], signal?: AbortSignal }} Step */
/** @typedef {{ kind: "success" | "error", text: string }} Outcome */
/**
 * @typedef {object} Command
 * @property {string} name
 * @property {string} description
 * @property {{ hint: string }} input Without it, the web page sends a line with arguments to the model.
 * @property {(call: { agent: Agent, rawInput: string }) => Promise<Outcome>} handler
 */
/**
 * @typedef {object} Events
 * @property {(step: Step, next: () => Promise<Decision>) => Promise<Decision>} preStep
 * @property {(call: Execution, result: { content?: Content, value?: { exitCode?: number } }, next: () => Promise<Decision>) => Promise<Decision>} postExecute
 */
/**
 * @typedef {object} Host
 * @property {((name: "agent/pre-step", handle: Events["preStep"]) => void) & ((name: "tools/post-execute", handle: Events["postExecute"]) => void)} on
 * @property {(start: () => () => void) => void} effect
 * @property {(services: string[], use: (host: { commands: { register(command: Command): void } }) => void) => void} inject
 * @property {(name: "commands") => { execute(agent: Agent, line: string, attachments: [], signal?: AbortSignal): Promise<unknown> } | undefined} get
 * @property {{ section(section: { name: string, order: number, interpolate: boolean, text(context: { agent?: Agent }): string }): void }} systemPrompt
 * @property {{ register(tool: Record<string, unknown>): void }} tools
 */
/**
 * @typedef {object} Options
 * @property {string} [command]
 * @property {string[]} [args]
 * @property {string} [cwd] Ties every conversation to one workspace.
 * @property {string} [serverName]
 * @property {number} [timeoutMs]
 * @property {string} [toolPrefix]
 * @property {boolean} [enablePromptSection]
 * @property {boolean} [enableTools] False where an MCP row gives the tools.
 * @property {"full" | "compact"} [toolMode] Which of the graph's tools to add, if not those that were installed.
 * @property {string} [graphPath] A graph.json for them to answer from, instead of the code.
 * @property {boolean} [autoDetect] Whether the guidance names a graphify-out/ in or above the workspace.
 */

export const name = "graphflow";
export const inject = ["tools", "systemPrompt"];

/**
 * @param {Host} host
 * @param {Options} [options]
 * @returns {Promise<void>}
 */
export async function apply(host, options = {}) {
  const toolSet = options.toolMode ? TOOL_SETS.get(options.toolMode) : TOOL_SET;
  if (toolSet === undefined) throw new Error(`graphflow: toolMode must be full or compact, not ${String(options.toolMode)}`);
  const hasGraph = toolSet.startsWith("graph");
  if (options.enablePromptSection !== false) {
    /** @type {(context: { agent?: Agent }) => string} */
    const text = ({ agent }) => GUIDANCE + (hasGraph ? graphGuidance(options, agent) : "");
    // A path may hold the braces that the harness takes for a variable.
    host.systemPrompt.section({ name: options.serverName ?? name, order: 500, interpolate: false, text });
  }
  addReflex(host, options);
  if (hasGraph) addGraphCommand(host, options);
  const args = [...(options.args ?? ["mcp"]), ...(toolSet ? ["--tools", toolSet] : [])];
  if (options.enableTools !== false) await addTools(host, { ...options, args });
}

/**
 * @param {Options} options
 * @param {Agent} [agent]
 * @returns {string}
 */
function graphGuidance({ autoDetect = true, cwd, toolPrefix = "" }, agent) {
  const workspace = cwd ?? agent?.session.header.cwd;
  const found = autoDetect && workspace ? exportAround(resolvePath(workspace)) : undefined;
  const overview = found ? ` An overview, as of the last export, is in ${found}.` : "";
  return `\nFor questions of structure, use ${toolPrefix}query_graph and ${toolPrefix}shortest_path.${overview}`;
}

/**
 * @param {string} folder
 * @returns {string | undefined}
 */
function exportAround(folder) {
  const [candidate, parent] = [resolvePath(folder, "graphify-out"), resolvePath(folder, "..")];
  if (existsSync(candidate)) return candidate;
  return parent === folder ? undefined : exportAround(parent);
}

/**
 * @param {Host} host
 * @param {Options} options
 * @returns {void}
 */
function addGraphCommand(host, { command = PROGRAM, cwd }) {
  host.inject(["commands"], ({ commands }) => {
    commands.register({
      name: "graphify",
      description: "Export the graph of this workspace, or of the given folder, to graphify-out/",
      input: { hint: "[update|folder]" },
      handler({ agent, rawInput }) {
        const root = resolvePath(cwd ?? agent.session.header.cwd, rawInput.trim().replace(/^update(\s+|$)/, ""));
        return outcomeOf(command, root, ["update"]);
      },
    });
  });
}

/**
 * @param {Host} host
 * @param {Options} options
 * @returns {void}
 */
function addReflex(host, { command = PROGRAM, cwd }) {
  /** @type {(agent: Agent) => Record<string, unknown>} */
  const place = ({ session }) => ({ cwd: session.header.cwd, session_id: session.header.id });
  /** The result of a macro, which the command shows so that it stays in the conversation. @type {WeakMap<Agent, string>} */
  const results = new WeakMap();

  host.inject(["commands"], ({ commands }) => {
    commands.register({
      name: "graphflow",
      description: "Index this workspace, or the given folder, and show its status",
      input: { hint: "[folder]" },
      async handler({ agent, rawInput }) {
        const root = resolvePath(cwd ?? agent.session.header.cwd, rawInput.trim());
        const text = results.get(agent) ?? (await describe(command, root));
        results.delete(agent);
        return { kind: "success", text };
      },
    });
  });

  host.on("agent/pre-step", async ({ agent, messages, signal }, next) => {
    const [typed, ...more] = messages.filter((message) => message.source?.kind === "user");
    const answer = typed && !more.length ? await ask("user-prompt", { ...place(agent), prompt: textOf(typed.content) }) : {};
    if (answer.handled !== undefined) {
      results.set(agent, answer.handled);
      await host.get("commands")?.execute(agent, "/graphflow", [], signal).catch(() => undefined);
      results.delete(agent);
      process.stderr.write(`${answer.handled}\n`);
      return { kind: "enter", messages: [] };
    }
    const decision = await next();
    if (!answer.context || !decision.messages) return decision;
    const hint = { id: randomUUID(), role: "user", content: [{ type: "text", text: answer.context }], source: { kind: name } };
    return { ...decision, messages: [...decision.messages, hint] };
  });

  host.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    if (decision.kind !== "accept" || decision.content || result.content?.some((block) => block.type !== "text")) return decision;
    const tool_response = { output: textOf(result.content), exit_code: result.value?.exitCode };
    const payload = { ...place(call.agent), tool_name: call.name, tool_input: call.arguments, tool_response };
    const text = amended(tool_response.output, await ask("post-tool", payload));
    return text === undefined ? decision : { ...decision, content: [{ type: "text", text }] };
  });
}

/**
 * @param {string} command
 * @param {string} root
 * @returns {Promise<string>}
 */
async function describe(command, root) {
  const indexed = await outcomeOf(command, root, ["index"]);
  return `${indexed.text}\n${(await outcomeOf(command, root, ["status", "--agents", "deepseek-harness"])).text}`;
}

/**
 * @param {string} command
 * @param {string} root
 * @param {string[]} args
 * @returns {Promise<Outcome>}
 */
function outcomeOf(command, root, args) {
  return new Promise((resolve) => {
    runProgram(command, [...args, "--root", root], (error, stdout) => {
      resolve({ kind: error ? "error" : "success", text: stdout.trim() || (error?.message ?? "") });
    });
  });
}

/**
 * @param {Host} host
 * @param {Options} options
 * @returns {Promise<void>}
 */
async function addTools(host, { command = PROGRAM, args = ["mcp"], cwd, timeoutMs = 660_000, toolPrefix = "", graphPath }) {
  const graph = graphPath ? { GRAPHFLOW_GRAPH_FILE: graphPath } : {};
  /** One for each workspace. @type {Map<string, Server>} */
  const servers = new Map();
  host.effect(() => () => { servers.forEach((server) => { server.close(); }); });
  /** @type {(root: string) => Server} */
  const serverFor = (root) => {
    const known = servers.get(root);
    const server = known?.isAlive ? known : new Server(command, [...args, "--root", root, "--call-timeout-ms", String(timeoutMs)], graph);
    servers.set(root, server);
    return server;
  };

  const lister = new Server(command, args);
  const listed = await lister.request("tools/list", {}, AbortSignal.timeout(10_000)).finally(() => { lister.close(); });
  const { tools } = /** @type {{ tools: { name: string, description: string, inputSchema: unknown }[] }} */ (listed);
  for (const tool of tools) {
    /** @type {(values: unknown, call: Execution) => Promise<string>} */
    const execute = async (values, { agent, signal }) => {
      const limit = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]);
      const reply = await serverFor(cwd ?? agent.session.header.cwd).request("tools/call", { name: tool.name, arguments: values }, limit);
      const { content, isError } = /** @type {{ content: Content, isError?: boolean }} */ (reply);
      if (isError) throw new Error(textOf(content));
      return textOf(content);
    };
    /** @type {(values: unknown, text: string) => Content} */
    const render = (_, text) => [{ type: "text", text }];
    const output = { schema: { type: "string" }, render };
    host.tools.register({ name: toolPrefix + tool.name, description: tool.description, parameters: tool.inputSchema, output, execute });
  }
}
