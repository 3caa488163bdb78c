import type { Duplex } from "node:stream";
import { MiB } from "../../../core/limits.ts";
import { Failure } from "../../../core/problems.ts";
import { own } from "../../../core/text.ts";
import { problem } from "../../codes.ts";

/** Answers to what the bridge may ask during one request. */
export type Answers = Record<string, (question: never) => unknown>;

type Message =
  | { result: unknown }
  | { crash: { kind: string; message: string } }
  | { ask: number; question: string; arguments: never };

const MAX_MESSAGE_LENGTH = 64 * MiB;

/** This side of `runtime/bridge/channel.py`. Requests take turns. */
export class Channel {
  readonly #stream: Duplex;
  #turn: Promise<unknown> = Promise.resolve();
  #current?: { answers: Answers; resolve(result: never): void; reject(error: unknown): void };
  #broken?: { reason: unknown };

  constructor(stream: Duplex) {
    this.#stream = stream;
    let partial = "";
    // A pipe breaks when the process ends, and whoever owns the process says why through `break`.
    stream.on("error", () => {});
    stream.on("data", (chunk: Buffer) => {
      if (this.#broken) return;
      const [first, ...rest] = chunk.toString("latin1").split("\n");
      const lines = [partial + first, ...rest];
      partial = lines.pop() as string;
      if (partial.length > MAX_MESSAGE_LENGTH) this.break(overLimit("A value is too large to pass on."));
      for (const line of lines) this.#receive(line).catch((error) => this.break(error));
    });
  }

  get usable(): boolean {
    return !this.#broken;
  }

  request<Result>(operation: string, args: object = {}, answers: Answers = {}): Promise<Result> {
    const send = () =>
      new Promise<Result>((resolve, reject) => {
        if (this.#broken) return reject(this.#broken.reason);
        this.#current = { answers, resolve, reject };
        this.#send({ operation, arguments: args });
      });
    const result = this.#turn.then(send);
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Fails the request under way and all later ones. The bridge exits when its input closes. */
  break(reason: unknown): void {
    if (this.#broken) return;
    this.#broken = { reason };
    this.#current?.reject(reason);
    this.#stream.end();
  }

  async #receive(line: string): Promise<void> {
    const message: Message = JSON.parse(line);
    if ("result" in message) return this.#current?.resolve(message.result as never);
    if ("crash" in message) return this.#current?.reject(crashed(message.crash));
    const answer = own(this.#current?.answers, message.question);
    if (!answer) throw new Error(`The bridge asked for ${message.question} out of turn.`);
    this.#send({ ask: message.ask, answer: await answer(message.arguments) });
  }

  #send(message: object): void {
    if (!this.#broken) this.#stream.write(`${JSON.stringify(message)}\n`);
  }
}

export function overLimit(message: string): Failure {
  const hint = "Look for an expression that builds a huge value, such as a large range() or a read of a large file.";
  return new Failure([problem("miniwdl_limit", message, { hint })]);
}

function crashed({ kind, message }: { kind: string; message: string }): Failure {
  if (kind === "MemoryError") return overLimit("miniwdl ran out of the memory that it is allowed.");
  return new Failure([problem("miniwdl_crashed", `miniwdl failed with ${kind}.`, { excerpt: message })]);
}
