import { type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { errorCode } from "../../core/errors.ts";
import { Failure, fail } from "../../core/problems.ts";
import { problem } from "../codes.ts";

const PATIENCE_MS = 120_000;

export interface CallOptions {
  query?: Record<string, string>;
  /** Sent as JSON, unless it is a tar archive. */
  body?: object | Buffer;
  /** 0 waits for ever. */
  patienceMs?: number;
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  headers: IncomingMessage["headers"];
  text: string;
}

/** The Docker Engine API on a unix socket, which Podman speaks too. It saves the start of a client for each call. */
export class EngineApi {
  readonly name: string;
  readonly socket: string;
  readonly #prefix: string;

  /** `version` is that of the API, and starts every path. */
  constructor(name: string, socket: string, version?: string) {
    this.name = name;
    this.socket = socket;
    this.#prefix = version ? `/v${version}` : "";
  }

  /** Any reply, whatever its status. */
  async send(method: string, path: string, options: CallOptions = {}): Promise<Reply> {
    const { response } = await this.#open(method, path, options);
    const body = await text(response).catch((error: unknown) => Promise.reject(this.lost(error)));
    return { status: response.statusCode ?? 0, headers: response.headers, text: body };
  }

  /** The JSON of a reply that must be a success. */
  async call<Value>(method: string, path: string, options?: CallOptions): Promise<Value> {
    return this.valueOf(await this.send(method, path, options));
  }

  valueOf<Value>(reply: Reply): Value {
    if (reply.status < 400) return reply.text ? JSON.parse(reply.text) : (undefined as Value);
    // The engine's words may hold host paths, so they stay out of the message.
    const details = { excerpt: complaintOf(reply), hint: "Run `benchlock doctor`, and see the engine's own log." };
    return fail(problem("engine_refused", `${this.name} refused a request, with status ${reply.status}.`, details));
  }

  /** Takes over the connection, as attaching to a container does. */
  async hijack(path: string, query: Record<string, string>): Promise<Socket | Reply> {
    const { response, socket } = await this.#open("POST", path, { query }, { connection: "Upgrade", upgrade: "tcp" });
    return socket?.setTimeout(0) ?? { status: response.statusCode ?? 0, headers: {}, text: await text(response) };
  }

  lost(cause: unknown): Failure {
    const message = `${this.name} does not answer (${errorCode(cause) ?? "ETIMEDOUT"}).`;
    const hint = "Start it again, then run `benchlock cleanup` to remove what the run left.";
    return new Failure([problem("engine_lost", message, { hint })], { cause });
  }

  #open(method: string, path: string, { query, body, signal, patienceMs = PATIENCE_MS }: CallOptions, headers = {}) {
    const isTar = body instanceof Uint8Array;
    return new Promise<{ response: IncomingMessage; socket?: Socket }>((resolve, reject) => {
      const sent = request({
        socketPath: this.socket,
        method,
        path: this.#prefix + (query ? `${path}?${new URLSearchParams(query)}` : path),
        headers: { "content-type": isTar ? "application/x-tar" : "application/json", ...headers },
        timeout: patienceMs,
        agent: false,
        signal,
      });
      sent
        .on("response", (response) => resolve({ response }))
        .on("upgrade", (response, socket, head) => {
          socket.unshift(head);
          resolve({ response, socket });
        })
        .on("timeout", () => sent.destroy(new Error("no answer in time")))
        .on("error", (error) => reject(this.lost(error)))
        .end(isTar ? body : body && JSON.stringify(body));
    });
  }
}

export function complaintOf(reply: Reply): string {
  return reply.text.startsWith("{") ? JSON.parse(reply.text).message : reply.text.trim();
}
