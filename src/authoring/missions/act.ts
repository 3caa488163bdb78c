import { once } from "node:events";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { Failure, fail, type Problem, publish } from "../../core/problems.ts";
import { thisOwner } from "../../execution/owner.ts";
import { problem as wdlProblem } from "../../wdl/codes.ts";
import type { RunnerIdentity } from "../../wdl/source/bridge/identity.ts";
import type { Miniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { type Draft, exactRevision } from "../drafts/drafts.ts";
import { fingerprintOf, type Validation, validateContent } from "../drafts/validate.ts";
import type { Store } from "../store.ts";
import { changeMission, readMission } from "./missions.ts";
import {
  type Action,
  charged,
  type Ending,
  type Mission,
  requireOwn,
  type Stop,
  settled,
  stopProblems,
} from "./state.ts";

const POLL_MS = 200;
const KEPT_DIAGNOSTICS = 10;
/** These are no fault of the draft's, though their exit code is that of a failed check. */
const INFRASTRUCTURE =
  /^(?:internal_error|record_corrupt|root_replaced|miniwdl_crashed|miniwdl_changed|file_unreadable)$/;

export interface Actor {
  store: Store;
  mission: string;
  host: Pick<Host, "signal" | "agent">;
}

export interface Done {
  draft: Draft;
  validation?: Validation;
  /** It passed when there is no problem. */
  test?: { problems: readonly Problem[]; evidence: Mission["evidence"] };
}

/**
 * Does one action of a mission. It is charged first, so that no crash refunds it. `work` is told to stop when the
 * mission does. Throws when the action is refused, with the mission's stop if that followed.
 */
export async function act<Result extends Done>(
  actor: Actor,
  kind: Action["kind"],
  draftId: string | undefined,
  work: (signal: AbortSignal, mission: Mission) => Result | Promise<Result>,
): Promise<Result & { mission: Mission }> {
  const { store, mission: id, host } = actor;
  const paid = changeMission(store, id, (mission, now) => {
    requireOwn(mission, thisOwner(), host.agent !== undefined);
    return charged(mission, kind, draftId, thisOwner(), now);
  });
  const settle = (ending: Ending) => changeMission(store, id, (mission, now) => settled(mission, ending, now));
  let done: Result;
  try {
    done = await watched(actor, (signal) => work(signal, paid));
  } catch (error) {
    const problems = problemsOf(error);
    const stop = stopFor(problems, paid);
    const ending: Ending = stop
      ? { outcome: "unfinished", stop }
      : { outcome: "refused", fingerprint: fingerprintOf(problems), diagnostics: kept(problems) };
    const causes = problems.filter(({ kind }) => kind !== "cancelled");
    const stops = stopProblems(settle(ending)).filter(({ code }) => !causes.some((it) => it.code === code));
    throw new Failure([...causes, ...stops], { cause: error });
  }
  const stop = stopFor(done.test?.problems ?? [], paid);
  return { ...done, mission: settle(stop ? { outcome: "unfinished", stop } : endingOf(done)) };
}

/** Validates a revision. For a mission, only the very miniwdl that it was approved with will do. */
export async function validateWith(
  miniwdl: Miniwdl,
  draft: Draft,
  mission?: Mission,
): Promise<Done & { validation: Validation; runner: RunnerIdentity }> {
  const [validation, { identity }] = await Promise.all([validateContent(miniwdl, draft.content), miniwdl.runner()]);
  if (mission) requireSameRunner(mission, identity);
  return { draft, validation, runner: identity };
}

export function requireSameRunner({ plan }: Mission, { digest }: RunnerIdentity): void {
  if (digest !== plan.runner.digest)
    fail(wdlProblem("miniwdl_changed", "miniwdl is not the one that the mission was approved with."));
}

async function watched<Result>(
  { store, mission, host }: Actor,
  work: (signal: AbortSignal) => Result | Promise<Result>,
) {
  const ended = new AbortController();
  const timer = setInterval(() => {
    try {
      if (readMission(store, mission).status !== "active") ended.abort();
    } catch (error) {
      ended.abort(error);
    }
  }, POLL_MS);
  const either = AbortSignal.any([host.signal, ended.signal]);
  try {
    either.throwIfAborted();
    return await Promise.race([work(either), once(either, "abort").then(() => Promise.reject(either.reason))]);
  } finally {
    clearInterval(timer);
    ended.abort();
  }
}

function stopFor(problems: readonly Problem[], { plan }: Mission): Stop | undefined {
  const has = (wanted: string) => problems.some(({ kind, code }) => kind === wanted || code === wanted);
  if (has("cancelled")) return "cancelled";
  if (has("machine") || problems.some(({ code }) => INFRASTRUCTURE.test(code))) return "infrastructure_failure";
  if (has("mission_repair_failed")) return "repair_failed";
  // An agent can read the newer revision and merge. A repair command's loop would only overwrite it.
  return plan.repair && has("draft_conflict") ? "draft_conflict" : undefined;
}

function endingOf({ draft: revision, validation, test }: Done): Ending {
  const draft = exactRevision(revision);
  if (test && test.problems.length === 0) return { outcome: "passed", draft, evidence: test.evidence };
  if (test)
    return { outcome: "failed", draft, fingerprint: fingerprintOf(test.problems), diagnostics: kept(test.problems) };
  if (!validation?.fingerprint) return { outcome: validation ? "valid" : "stored", draft };
  return { outcome: "invalid", draft, fingerprint: validation.fingerprint, diagnostics: kept(validation.problems) };
}

function kept(problems: readonly Problem[]) {
  return problems
    .slice(0, KEPT_DIAGNOSTICS)
    .map((it) => publish({ ...it, message: it.message.slice(0, 1000) }, { ci: true }));
}
