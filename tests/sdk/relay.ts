/**
 * Stands between the conformance suite and the server. The suite cannot send a token, and asks for tools and resources
 * that only its own sample server has. The relay adds the token and asks for one of ours instead; answers pass unchanged.
 */

import { once } from "node:events";
import { createServer, request } from "node:http";
import type { IncomingHttpHeaders, IncomingMessage, Server, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";

import type { HttpServer } from "./project.js";

interface Parameters {
  name?: string;
  uri?: string;
  arguments?: object;
}

const STAND_INS: Record<string, Parameters> = {
  test_simple_text: { name: "gf_read", arguments: { targets: ["tax.js#withTax"] } },
  test_error_handling: { name: "gf_read", arguments: { targets: ["absent.js"] } },
  test_tool_with_progress: { name: "gf_exec", arguments: { cmd: "sleep 4", run: true } },
  // For a root that it does not know, the server asks the client.
  test_input_required_result_list_roots: { name: "gf_read", arguments: { rootDir: ".." } },
  "test://static-text": { uri: "graphify://stats" },
};

/** Listens on a free port of the loopback. */
export async function relayTo(server: HttpServer): Promise<Server> {
  const relay = createServer((incoming, outgoing) => void forward(server, incoming, outgoing));
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return relay;
}

async function forward(server: HttpServer, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const headers: IncomingHttpHeaders = { ...incoming.headers, ...server.headers };
  let body = await text(incoming);
  const [, fixture = ""] = /"(?:name|uri)":"(test[_:][^"]+)"/.exec(body) ?? [];
  const standIn = STAND_INS[fixture];
  if (standIn) {
    const message = JSON.parse(body) as { params: Parameters };
    body = JSON.stringify({ ...message, params: { ...message.params, ...standIn } });
    headers["content-length"] = String(Buffer.byteLength(body));
    if (headers["mcp-name"] === fixture) headers["mcp-name"] = standIn.name ?? standIn.uri ?? fixture;
  }
  const onward = request(server.url, { method: incoming.method, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    answer.pipe(outgoing);
  });
  onward.on("error", () => outgoing.destroy()).end(body);
  outgoing.on("close", () => onward.destroy());
}
