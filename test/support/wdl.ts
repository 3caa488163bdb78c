import { afterAll, beforeAll } from "vitest";
import { withMiniwdl } from "../../src/wdl/bridge/miniwdl.ts";
import { testHost } from "./host.ts";

/** One miniwdl process for all the tests of a suite. */
export function sharedMiniwdl() {
  const shared = {};
  let release: () => void;
  let finished: Promise<void>;
  beforeAll(
    () =>
      new Promise((ready, failed) => {
        const hold = (miniwdl) =>
          new Promise((done) => {
            release = done;
            ready(void Object.assign(shared, miniwdl));
          });
        finished = withMiniwdl(testHost(), hold).catch(failed);
      }),
  );
  afterAll(() => {
    release();
    return finished;
  });
  return shared;
}
