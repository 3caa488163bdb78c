import type { Socket } from "node:net";
import { PassThrough } from "node:stream";

const HEADER_BYTES = 8;

/** Splits an attached connection, whose frames each start with their stream's number and their length. */
export function demultiplex(socket: Socket): { stdout: PassThrough; stderr: PassThrough; complete: Promise<void> } {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  let header: Buffer = Buffer.alloc(0);
  let target = stdout;
  let owed = 0;
  socket.on("data", (chunk: Buffer) => {
    for (let rest = chunk; rest.length > 0; ) {
      const part = rest.subarray(0, owed || HEADER_BYTES - header.length);
      rest = rest.subarray(part.length);
      if (owed > 0) {
        owed -= part.length;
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
  return { stdout, stderr, complete };
}
