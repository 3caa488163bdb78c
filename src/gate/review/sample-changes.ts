import type { DeclaredSample, Plan } from "../../comparison/plan/schema.ts";
import { quote, some } from "../../core/text.ts";
import { differingKeys } from "./comparator-changes.ts";

/** Each completes "This pull request …". Even a new sample counts, since an easy one would lift the pool. */
export function sampleChanges(base: readonly DeclaredSample[] = [], head: readonly DeclaredSample[] = []): string[] {
  const added = head.filter(({ id }) => !base.some((it) => it.id === id));
  const changes: string[] = [];
  for (const was of base) {
    const name = `the sample ${quote(was.id)}`;
    const is = head.find(({ id }) => id === was.id);
    const renamed = is ? -1 : added.findIndex((it) => String(differingKeys(was, it)) === "id");
    if (is) changes.push(...differingKeys(was, is).map((field) => `changes the \`${field}\` of ${name}`));
    else if (renamed < 0) changes.push(`drops ${name}`);
    else changes.push(...added.splice(renamed, 1).map(({ id }) => `renames ${name} to ${quote(id)}`));
  }
  return [...changes, ...added.map(({ id }) => `adds the sample ${quote(id)}`)];
}

/** " of HG002", for an input that only some samples name. */
export function samplesWith({ samples = [] }: Plan, input: string): string {
  const owners = samples.filter(({ bindings = {}, inputs = {}, must_detect }) =>
    [...Object.values(bindings), ...Object.values(inputs), must_detect].flat().includes(input),
  );
  return owners.length > 0 ? ` of ${some(owners.map(({ id }) => id))}` : "";
}
