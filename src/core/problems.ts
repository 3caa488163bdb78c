/** The exit code for each kind of problem. */
export const EXIT_CODES = { check: 1, usage: 2, machine: 4, cancelled: 130 } as const;

export type ProblemKind = keyof typeof EXIT_CODES;

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

export interface PublishedProblem extends Place {
  code: string;
  message: string;
  hint?: string;
}

export interface ProblemDetails extends Place {
  hint?: string;
  /** Tool output or an allele. It may be patient data, so it belongs here and never in the message. */
  excerpt?: string;
}

export interface Problem extends PublishedProblem, ProblemDetails {
  kind: ProblemKind;
  /** The excerpt comes from data that its owner declared public. */
  publicData?: boolean;
}

export type Catalog<Code extends string = string> = Record<Code, readonly [kind: ProblemKind, meaning: string]>;

export interface ProblemFactory<Code extends string> {
  (code: Code, message: string, details?: ProblemDetails): Problem;
  catalog: Catalog<Code>;
}

/** Each folder declares its stable codes once, in its `codes.ts`. The error reference is generated from them. */
export function defineProblems<Code extends string>(catalog: Catalog<Code>): ProblemFactory<Code> {
  const make = (code: Code, message: string, details?: ProblemDetails): Problem => ({
    kind: catalog[code][0],
    code,
    message,
    ...details,
  });
  return Object.assign(make, { catalog });
}

/** An expected way to stop: frontends show its problems and no stack trace. */
export class Failure extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[], options?: ErrorOptions) {
    super(problems.map(({ message }) => message).join("\n"), options);
    this.problems = problems;
  }
}

export function fail(problem: Problem, cause?: unknown): never {
  throw new Failure([problem], { cause });
}

export function failIfAny(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new Failure(problems);
}

/** Undefined where `work` finds a problem. An unexpected error is still thrown. */
export function unlessFailure<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** Like `Promise.all`, but waits for every promise and reports the problems of all that failed, each once. */
export async function gather<const Work extends readonly unknown[]>(
  work: Work,
): Promise<{ -readonly [Index in keyof Work]: Awaited<Work[Index]> }> {
  const reasons = (await Promise.allSettled(work)).flatMap((it) => (it.status === "rejected" ? [it.reason] : []));
  const unexpected = reasons.find((reason) => !(reason instanceof Failure));
  if (unexpected) throw unexpected;
  const problems = reasons.flatMap((reason: Failure) => reason.problems);
  failIfAny([...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()]);
  return Promise.all(work);
}

export function exitCodeFor(problems: readonly Problem[]): number {
  return problems.reduce<number>((highest, { kind }) => Math.max(highest, EXIT_CODES[kind]), 0);
}

export function markPublic(problems: readonly Problem[], publicData = true): Problem[] {
  return problems.map((problem) => ({ ...problem, publicData }));
}

/** A problem as users see it. CI logs are shared, so there an excerpt shows only when its data is public. */
export function publish(problem: Problem, { ci }: { ci: boolean }): PublishedProblem {
  const { code, message, excerpt, publicData, hint, file, line, column } = problem;
  const shown = excerpt && (publicData || !ci) ? `${message}\n${excerpt}` : message;
  return { code, message: shown, hint, file, line, column };
}
