import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import type { Miniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { distinct } from "../../wdl/source/loading.ts";
import type { Change } from "../drafts/content.ts";
import { createDraft, type ExactRevision, readExact, updateDraft } from "../drafts/drafts.ts";
import type { Store } from "../store.ts";
import { act, validateWith } from "./act.ts";
import { readMission } from "./missions.ts";
import { askForRepair, repairRequest } from "./repair.ts";
import { type Mission, stopProblems } from "./state.ts";

export interface Drive {
  store: Store;
  miniwdl: Miniwdl;
  mission: Mission;
  /** What to create the draft from, when the mission starts with none. */
  first?: { change: Change; name?: string };
  /** Takes the mission's test action, and gives what went wrong in it. */
  test(): Promise<readonly Problem[]>;
}

/** Validates, tests where the mission covers that, and repairs in turn, until the mission ends. `problems` are what was still wrong then. */
export async function driveMission(host: Host, drive: Drive): Promise<{ mission: Mission; problems: Problem[] }> {
  const { store, miniwdl, first } = drive;
  const { mission_id: id, plan } = drive.mission;
  const actor = { store, mission: id, host };
  let mistakes: readonly Problem[] = [];
  let refusal: readonly Problem[] = [];

  const create = () =>
    act(actor, "create", undefined, () => ({
      draft: createDraft(store, first?.change ?? {}, { name: first?.name, mission: id }),
    }));
  const validate = async (draft: ExactRevision) => {
    const done = await act(actor, "validate", draft.draft_id, (_, mission) =>
      validateWith(miniwdl, readExact(store, draft), mission),
    );
    mistakes = done.validation.problems;
  };
  const repair = (draft: ExactRevision) =>
    act(actor, "update", draft.draft_id, async (signal, mission) => {
      const request = repairRequest(mission, readExact(store, draft), [...refusal, ...mistakes]);
      const change = await askForRepair({ env: host.env, signal }, plan.repair ?? [], request);
      // A stop that came while the command worked has not always been noticed yet.
      failIfAny(stopProblems(readMission(store, id)));
      return { draft: updateDraft(store, draft, change, id) };
    });
  const next = async ({ draft, actions }: Mission) => {
    if (!draft) await create();
    else if (actions.at(-1)?.fingerprint) await repair(draft);
    else if (actions.at(-1)?.outcome === "valid") mistakes = await drive.test();
    else await validate(draft);
  };

  for (let mission = drive.mission; ; mission = readMission(store, id)) {
    if (mission.status !== "active") {
      const stops = stopProblems(mission).filter(({ code }) => !refusal.some((it) => it.code === code));
      return { mission, problems: mission.stop_reason ? distinct([...mistakes, ...refusal, ...stops]) : [] };
    }
    const { actions } = mission;
    const meter = host.progress(`Action ${actions.length + 1} of at most ${plan.budgets.actions}`);
    try {
      await next(mission);
      refusal = [];
    } catch (error) {
      const after = readMission(store, id);
      // What was refused before it was charged would be refused for ever.
      if (after.status === "active" && after.actions.length === actions.length) throw error;
      refusal = problemsOf(error).filter(({ code }) => code !== "mission_ended");
    } finally {
      meter.done();
    }
  }
}
