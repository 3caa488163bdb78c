// Holds one sandbox open for a test, in a process that can be another user's.
import { text } from "node:stream/consumers";
import { getEachMessage, sendMessage } from "execa";
import { problemsOf } from "../../build/core/errors.js";
import { Pool } from "../../build/core/pool.js";
import { openSandbox } from "../../build/execution/sandbox.js";

const { installRoot, token, request } = JSON.parse(process.argv[2]);
let onOutput = () => {};
const host = {
  ...{ installRoot, token, env: process.env, owner: "tests", signal: new AbortController().signal },
  entry: `${installRoot}/build/frontends/main.cjs`,
  pool: new Pool(1, new AbortController().signal),
  progress: () => ({ advance() {}, done() {} }),
  toolOutput: () => onOutput(),
};
const sandbox = await openSandbox(host, request);

/** `input` goes down a channel, whose answer is `reply`. `cancelOnOutput` cancels the step when it first prints. */
async function run({ input, cancelOnOutput, ...step }) {
  const cancellation = new AbortController();
  let reply;
  onOutput = () => cancellation.abort();
  const channel = (stream) => {
    reply = text(stream.iterator({ destroyOnReturn: false }));
    stream.write(input);
  };
  const result = await sandbox.run({
    ...step,
    relay: cancelOnOutput,
    signal: cancellation.signal,
    channel: input && channel,
  });
  return { ...result, reply: await reply, base: sandbox.base(step.stage) };
}

for await (const step of getEachMessage()) {
  if (step === "close") break;
  await sendMessage(
    await (step === "proof" ? sandbox.proof() : run(step)).catch((error) => ({ threw: problemsOf(error) })),
  );
}
await sandbox.close();
