import type { Socket } from "node:net";
import { PassThrough } from "node:stream";

const HEADER_BYTES = 8;
/** Docker buffers 1 MB of a stream. Two seconds after a container's end, it silently drops what did not fit. */
const DOCKER_BUFFER_BYTES = 900_000;
const DOCKER_PATIENCE_MS = 1900;

export interface Attached {
  stdout: PassThrough;
  stderr: PassThrough;
  complete: Promise<void>;
  /** Whether a buffer's worth of standard output was still unread when Docker stopped waiting for it. */
  fellBehind(endedAt: number): boolean;
}

/** Splits an attached connection, whose frames each start with their stream's number and their length. */
export function demultiplex(socket: Socket): Attached {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  let header: Buffer = Buffer.alloc(0);
  let target = stdout;
  let owed = 0;
  let total = 0;
  /** When each part of the last buffer's worth came, and how much had come before it. */
  const arrivals: { at: number; before: number }[] = [];
  const arrived = (bytes: number) => {
    arrivals.push({ at: Date.now(), before: total });
    total += bytes;
    while (total - (arrivals[1]?.before ?? total) >= DOCKER_BUFFER_BYTES) arrivals.shift();
  };
  const fellBehind = (endedAt: number) =>
    total >= DOCKER_BUFFER_BYTES && (arrivals[0]?.at ?? 0) > endedAt + DOCKER_PATIENCE_MS;
  socket.on("data", (chunk: Buffer) => {
    for (let rest = chunk; rest.length > 0; ) {
      const part = rest.subarray(0, owed || HEADER_BYTES - header.length);
      rest = rest.subarray(part.length);
      if (owed > 0) {
        owed -= part.length;
        if (target === stdout) arrived(part.length);
        if (!target.destroyed && !target.write(part)) socket.pause();
        continue;
      }
      header = Buffer.concat([header, part]);
      if (header.length < HEADER_BYTES) continue;
      target = header[0] === 1 ? stdout : stderr;
      owed = header.readUInt32BE(4);
      header = Buffer.alloc(0);
    }
  });
  for (const stream of [stdout, stderr]) stream.on("drain", () => socket.resume()).on("close", () => socket.resume());
  const complete = new Promise<void>((resolve, reject) => {
    const end = () => {
      stdout.end();
      stderr.end();
      if (owed > 0 || header.length > 0) reject(Object.assign(new Error("cut inside a frame"), { code: "ECONNRESET" }));
      else resolve();
    };
    // Writing to a tool that has ended is an error that loses nothing. Output that was cut shows as a broken frame.
    socket
      .on("error", () => {})
      .on("end", () => socket.destroy())
      .once("close", end);
  });
  complete.catch(() => {});
  return { stdout, stderr, complete, fellBehind };
}
