import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectDocker } from "../../src/isolation/engine/connect.ts";
import { engineProxy, NEEDS } from "../support/engines.ts";
import { tempFolder } from "../support/files.ts";
import { describeWith } from "../support/tools.ts";

describeWith([NEEDS.docker], "Docker", () => {
  test("is sent an API version with every call but the one that asks for it", async () => {
    const asked = [];
    const { env } = await engineProxy(({ url }, body) => asked.push(url) && body);
    const { api } = await connectDocker(env.DOCKER_HOST.slice("unix://".length));
    await api.call("GET", "/volumes");
    expect(asked.join(" ")).toMatch(/^\/_ping \/(v1\.\d+)\/info \/\1\/volumes$/);
  });
});

test.each([
  ["1.41", "1.41"],
  ["1.100", "1.51"],
])("an engine that offers version %s is asked for %s", async (offered, used) => {
  const socket = join(tempFolder(), "docker.sock");
  const server = createServer(({ url }, response) =>
    response.writeHead(200, { "api-version": offered }).end(JSON.stringify({ ServerVersion: url })),
  );
  onTestFinished(() => void server.close());
  await once(server.listen(socket), "listening");
  expect((await connectDocker(socket)).version).toBe(`/v${used}/info`);
});
