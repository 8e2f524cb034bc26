// Graphify's five tools for Pi, each one run of the graphflow binary.
import { execFile as runGraphflow } from "node:child_process";

const GRAPH_TIMEOUT_MS = 60_000;
const DEFAULT_MAX_OUTPUT = 1 << 20;

/** @typedef {Partial<Record<"question" | "from" | "to" | "node" | "graph" | "path" | "mode", string>> & { budget?: number }} Values */
/**
 * @typedef {object} GraphTool
 * @property {string} name
 * @property {string} description
 * @property {Record<string, "string" | "integer">} properties
 * @property {string[]} required
 * @property {(values: Values) => (string | undefined | false)[]} commandLine What the model wrote follows `--` or `=`, so it is never a flag.
 */

/** @type {(values: Values) => string | undefined} */
const graphFlag = ({ graph }) => graph && `--graph=${graph}`;

/** @type {GraphTool[]} */
const GRAPH_TOOLS = [
  {
    name: "graphify_query",
    description: "The code around a question's best matches, as nodes and edges. mode: bfs or dfs. graph: another graph.json.",
    properties: { question: "string", mode: "string", budget: "integer", graph: "string" },
    required: ["question"],
    commandLine: (values) => {
      const budget = String(positive(values.budget) ?? positive(process.env.GRAPHIFY_BUDGET) ?? 2000);
      return ["query", `--budget=${budget}`, values.mode === "dfs" && "--dfs", graphFlag(values), "--", values.question];
    },
  },
  {
    name: "graphify_path",
    description: "How one symbol or file reaches another.",
    properties: { from: "string", to: "string", graph: "string" },
    required: ["from", "to"],
    commandLine: (values) => ["path", graphFlag(values), "--", values.from, values.to],
  },
  {
    name: "graphify_explain",
    description: "A symbol or file with its edges.",
    properties: { node: "string", graph: "string" },
    required: ["node"],
    commandLine: (values) => ["explain", graphFlag(values), "--", values.node],
  },
  {
    name: "graphify_update",
    description: "Brings the files in graphify-out/ up to date. Queries are always fresh without it.",
    properties: {},
    required: [],
    commandLine: () => ["update"],
  },
  {
    name: "graphify_build",
    description: "Writes graphify-out/ anew. path: another repository, whose graph.json the other tools can then take.",
    properties: { path: "string" },
    required: [],
    commandLine: (values) => ["update", "--force", "--", values.path],
  },
];

/**
 * A model that fills in every argument sends 0 for a limit that it does not want to set.
 * @param {unknown} given
 * @returns {number | undefined}
 */
function positive(given) {
  const value = Math.floor(Number(given));
  return value > 0 ? value : undefined;
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd: string, signal: AbortSignal | undefined }} call
 * @returns {Promise<string>}
 */
function answerOf(program, args, call) {
  const maxBuffer = positive(process.env.GRAPHIFY_MAX_OUTPUT) ?? DEFAULT_MAX_OUTPUT;
  return new Promise((resolve, reject) => {
    runGraphflow(program, args, { ...call, maxBuffer, timeout: GRAPH_TIMEOUT_MS }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") resolve(`${stdout}\n[cut at GRAPHIFY_MAX_OUTPUT]`);
      else if (error.killed) reject(new Error("graphflow was stopped after 60 s"));
      else reject(new Error(stdout || stderr || error.message));
    });
  });
}

/**
 * @param {string} program
 * @returns {Record<string, unknown>[]}
 */
export function graphTools(program) {
  return GRAPH_TOOLS.map(({ name, description, properties, required, commandLine }) => {
    /** @type {(id: string, values: Values, signal: AbortSignal | undefined, onUpdate: unknown, context: { cwd: string }) => Promise<unknown>} */
    const execute = async (_id, values, signal, _onUpdate, { cwd }) => {
      const args = commandLine(values).filter((word) => typeof word === "string").filter(Boolean);
      return { content: [{ type: "text", text: await answerOf(program, args, { cwd, signal }) }], details: {} };
    };
    const types = Object.fromEntries(Object.entries(properties).map(([property, type]) => [property, { type }]));
    return { name, label: name, description, parameters: { type: "object", properties: types, required }, execute };
  });
}
