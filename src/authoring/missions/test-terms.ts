import { digestOf, sha256 } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny } from "../../core/problems.ts";
import { own, quote } from "../../core/text.ts";
import { PINNED_IMAGE } from "../../isolation/image-names.ts";
import { byFixture, type FixtureCase } from "../../wdl/fixtures/cases.ts";
import { verifyCases } from "../../wdl/fixtures/files.ts";
import { problemsOfAll } from "../../wdl/fixtures/invalid.ts";
import { selectFixtures } from "../../wdl/fixtures/select.ts";
import { budgetsOf, type planTests, type TestOptions } from "../../wdl/fixtures/testing/plan.ts";
import { configuredRoot } from "../../wdl/private-root.ts";
import { mappedAmong, urlPins } from "../../wdl/source/urls.ts";
import { problem } from "../codes.ts";
import { requireDraftTesting } from "../testing.ts";
import { requireSameRunner } from "./act.ts";
import type { TestTerms } from "./plan.ts";
import type { Mission } from "./state.ts";

interface Asked {
  fixtures: readonly string[];
  rounds: number;
  /** References by digest that tasks may name, beside the images of the settings. */
  images: readonly string[];
}

const HINT = "A mission's tests are fixed when it is approved. Put them back as they were, or plan another mission.";

/** Fixes a mission's tests as they stand now. It needs no WDL, which may have yet to be written. */
export async function readTestTerms(host: Host, asked: Asked, options: TestOptions): Promise<TestTerms> {
  const { settings, isolation } = options;
  requireDraftTesting(settings, isolation);
  // The evidence of the test that passes is what promotion needs.
  configuredRoot(settings, "runs_root");
  const { all, invalid } = await selectFixtures(asked.fixtures);
  failIfAny(problemsOfAll([...invalid, ...(await verifyCases(host, all)).invalid]));
  const pinned = [...asked.images, settings.default_image ?? ""].filter((it) => PINNED_IMAGE.test(it));
  const images = { ...Object.fromEntries(pinned.map((it) => [it, it])), ...settings.images };
  return { rounds: asked.rounds, images, ...conditionsOf(all, options) };
}

/** Plans only the tests that the mission was approved with. What it checks are the very cases that then run. */
export function heldToTerms(mission: Mission, planner: typeof planTests): typeof planTests {
  const { tests: terms } = mission.plan;
  return async (host, miniwdl, selected, options) => {
    const changed = Object.entries(conditionsOf(selected, options))
      .filter(([name, value]) => digestOf([value]) !== digestOf([terms?.[name as keyof TestTerms]]))
      .map(([name]) => `The test differs in its ${name} from what the mission was approved with.`);
    failIfAny(changed.map((message) => problem("mission_terms_changed", message, { hint: HINT })));
    const tests = await planner(host, miniwdl, selected, options);
    requireSameRunner(mission, tests.runner.identity);
    // A draft can name any image by its digest, with no word in the settings.
    const named = new Map(tests.plan.cases.flatMap(({ images }) => Object.entries(images)));
    const hint = "Name one of the images in the mission's plan.";
    failIfAny(
      [...named]
        .filter(([name, image]) => own(terms?.images, name) !== image)
        .map(([name]) =>
          problem("mission_terms_changed", `The mission does not cover the image ${quote(name, 300)}.`, { hint }),
        ),
    );
    return tests;
  };
}

function conditionsOf(
  cases: readonly FixtureCase[],
  { settings, isolation, executor = "local", profile }: TestOptions,
): Omit<TestTerms, "rounds" | "images"> {
  // Not canonical JSON, since a workflow sees the order of a map.
  const hashOf = ({ name, value }: FixtureCase) =>
    sha256(JSON.stringify([name, value, budgetsOf(value.budgets, settings.budgets)]));
  return {
    fixtures: byFixture(cases).map(([fixture, its]) => {
      const assertions = its.reduce((sum, it) => sum + it.value.assertions.length, 0);
      return { id: fixture.value.id, cases: its.length, assertions, digest: digestOf(its.map(hashOf)) };
    }),
    default_image: settings.default_image,
    urls: urlPins(mappedAmong(settings.files, Object.keys(settings.files))),
    sandbox: { isolation, executor, profile },
  };
}
