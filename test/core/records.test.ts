import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { RecordStore } from "../../src/core/records.ts";
import { tempFolder, writeFiles } from "../support/files.ts";
import { codesFrom } from "../support/host.ts";

const newStore = () => new RecordStore(join(tempFolder(), "record"), z.object({ count: z.int() }));

test("of two writers that expect the same revision, the second loses", () => {
  const store = newStore();
  expect([store.swap(0, { count: 1 }), store.swap(0, { count: 2 })]).toEqual([true, false]);
  expect(store.latest()).toEqual({ revision: 1, value: { count: 1 } });
});

test("an update that loses a race is applied again to the winner's value", () => {
  const store = newStore();
  store.swap(0, { count: 0 });
  const updated = store.update(({ count }) => {
    if (count === 0) store.swap(1, { count: 10 });
    return { count: count + 1 };
  });
  expect(updated).toEqual({ revision: 3, value: { count: 11 } });
});

test("a damaged revision is named as such", async () => {
  const store = newStore();
  writeFiles(store.folder, { "1.json": '{"count":' });
  expect(await codesFrom(() => store.latest())).toEqual(["record_corrupt"]);
});
