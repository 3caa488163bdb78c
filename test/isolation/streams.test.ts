import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { demultiplex } from "../../src/isolation/engine/streams.ts";

function frame(stream, content) {
  const header = Buffer.from([stream, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(Buffer.byteLength(content), 4);
  return Buffer.concat([header, Buffer.from(content)]);
}

function attached() {
  const socket = new PassThrough();
  return { socket, ...demultiplex(socket) };
}

const FRAMES = Buffer.concat([frame(1, "one é"), frame(2, "aside"), frame(1, ""), frame(1, "\x02\0\0\0two")]);

test.each([1, 3, 8, 9, FRAMES.length])("splits the two streams when they come %i bytes at a time", async (size) => {
  const { socket, stdout, stderr, complete } = attached();
  for (let at = 0; at < FRAMES.length; at += size) socket.write(FRAMES.subarray(at, at + size));
  socket.end();
  expect(await Promise.all([text(stdout), text(stderr), complete])).toEqual(["one é\x02\0\0\0two", "aside", undefined]);
});

test.each([
  ["a header", 5],
  ["a frame's content", 10],
])("fails when the connection ends inside %s", async (_, length) => {
  const { socket, complete } = attached();
  socket.end(FRAMES.subarray(0, length));
  await expect(complete).rejects.toMatchObject({ code: "ECONNRESET" });
});

test("stops reading while nobody takes the output, and loses none of it", async () => {
  const { socket, stdout } = attached();
  for (let count = 0; count < 20; count++) socket.write(frame(1, Buffer.alloc(100_000, count)));
  socket.end();
  await turn();
  expect(socket.readableLength + socket.writableLength).toBeGreaterThan(1_000_000);
  expect(await buffer(stdout)).toHaveLength(2_000_000);
});

test("goes on with one stream after the other's reader has left", async () => {
  const { socket, stdout, stderr } = attached();
  socket.write(frame(1, Buffer.alloc(500_000)));
  socket.end(frame(2, "last words"));
  await turn();
  stdout.destroy();
  expect(await text(stderr)).toBe("last words");
});

test.each([
  [1_000_000, 5000, true],
  [1_000_000, 0, false],
  [1000, 5000, false],
])("of %i bytes read %i ms after the end, says that Docker may have cut them: %s", async (bytes, late, cut) => {
  const { socket, stdout, fellBehind } = attached();
  const endedAt = Date.now() - late;
  socket.end(frame(1, Buffer.alloc(bytes)));
  await buffer(stdout);
  expect(fellBehind(endedAt)).toBe(cut);
});
