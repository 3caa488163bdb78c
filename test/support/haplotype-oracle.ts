/**
 * Haplotype matching by brute force, on strings. A record is `{ position, ref, alts, gt }`, and an edit replaces the
 * reference from `start` to `end`, counted from 0, with `bases`.
 */

/** Every way to take one item from each list. */
const product = (lists) => lists.reduce((all, list) => all.flatMap((head) => list.map((it) => [...head, it])), [[]]);
const distinct = (items) => [...new Map(items.map((it) => [JSON.stringify(it), it])).values()];

/** The reference from `from` to `to`, after edits that are in order. */
export function replay(sequence, edits, from = 0, to = sequence.length) {
  const parts = edits.map(({ start, bases }, index) => sequence.slice(edits[index - 1]?.end ?? from, start) + bases);
  return parts.join("") + sequence.slice(edits.at(-1)?.end ?? from, to);
}

/** Takes away the bases that an edit shares with the reference, from the sides in the given order. */
export function trim(sequence, { start, end, bases }, sides = ["left", "right"]) {
  for (const side of sides)
    while (start < end && bases !== "") {
      if (side === "left" && bases[0] === sequence[start]) [start, bases] = [start + 1, bases.slice(1)];
      else if (side === "right" && bases.at(-1) === sequence[end - 1]) [end, bases] = [end - 1, bases.slice(0, -1)];
      else break;
    }
  return { start, end, bases };
}

/** A record's edit on each of two haplotypes. The reference, a missing allele and `*` change nothing, and are null. */
function editsOf(sequence, { position, ref, alts, gt }, sides) {
  const anchor = alts.every((alt) => alt === "*" || alt[0] === ref[0]) ? 1 : 0;
  const [first, second = first] = gt.split(/[/|]/).map((allele) => {
    const alt = alts[allele - 1] ?? "*";
    const edit = { start: position - 1 + anchor, end: position - 1 + ref.length, bases: alt.slice(anchor) };
    return alt === "*" ? null : trim(sequence, edit, sides);
  });
  return [first, second];
}

/** The ways to read one side, each a list of records in order. Padding can leave open where in it an indel lies. */
function readings(sequence, records) {
  // Of two insertions between the same bases, the one with the shorter REF comes first.
  const inOrder = records.toSorted((a, b) => a.position - b.position || a.ref.length - b.ref.length);
  const trimmings = inOrder.map((record) =>
    distinct([editsOf(sequence, record, ["left", "right"]), editsOf(sequence, record, ["right", "left"])]),
  );
  const spanned = (edits) => {
    const carried = edits.filter(Boolean);
    return { edits, start: Math.min(...carried.map((it) => it.start)), end: Math.max(...carried.map((it) => it.end)) };
  };
  return product(trimmings).map((reading) =>
    reading
      .filter((edits) => edits.some(Boolean))
      .map(spanned)
      .sort((a, b) => a.start - b.start || a.end - b.end),
  );
}

/** Each choice of records and of their phases in which no two edits of a haplotype overlap, by what it spells. */
function choicesBySpelling(sequence, reading, ignoreZygosity) {
  const phases = ([a, b]) =>
    distinct(
      ignoreZygosity
        ? [a, b].filter(Boolean).map((it) => [it])
        : [
            [a, b],
            [b, a],
          ],
    );
  const options = reading.map((record) => [null, ...phases(record.edits).map((edits) => ({ ...record, edits }))]);
  const found = new Map();
  for (const choice of product(options)) {
    const records = choice.filter(Boolean);
    const haplotypes = (ignoreZygosity ? [0] : [0, 1]).map((index) => records.flatMap((it) => it.edits[index] ?? []));
    if (haplotypes.some((edits) => edits.some((edit, index) => edit.start < edits[index - 1]?.end))) continue;
    const spelling = haplotypes.map((edits) => replay(sequence, edits)).join();
    found.set(spelling, [...(found.get(spelling) ?? []), { records, haplotypes }]);
  }
  return found;
}

/**
 * Records that only undo each other match nothing. So wherever both sides stand at one reference base outside any
 * record, the stretch since the last such base must have records of both sides or of neither.
 */
function needsBothSides(sequence, truth, query) {
  const growth = (edits, base) =>
    edits.reduce((sum, { start, end, bases }) => (end <= base ? sum + bases.length - (end - start) : sum), 0);
  // An insertion takes the base after it, and one more where a haplotype lacks it.
  const reach = ({ start, end, edits }) => (start < end ? end : end + distinct(edits).length);
  let last = -1;
  for (let base = 0; base < sequence.length; base++) {
    if ([...truth.records, ...query.records].some((it) => it.start <= base && base < reach(it))) continue;
    if (truth.haplotypes.some((edits, index) => growth(edits, base) !== growth(query.haplotypes[index], base)))
      continue;
    const takesPart = ({ records }) => records.some(({ start }) => last < start && start <= base);
    if (takesPart(truth) !== takesPart(query)) return false;
    last = base;
  }
  return true;
}

function mostRecords(sequence, truths, queries) {
  let most = 0;
  for (const [spelling, choices] of truths)
    for (const [truth, query] of product([choices, queries.get(spelling) ?? []])) {
      const count = truth.records.length + query.records.length;
      if (count > most && needsBothSides(sequence, truth, query)) most = count;
    }
  return most;
}

/**
 * The most records of both sides that spell the same haplotypes. Undefined where that depends on the end from which
 * padding is trimmed, which is a matter of taste.
 */
export function bestMatch({ sequence, truth, query }, ignoreZygosity) {
  const choices = (records) => readings(sequence, records).map((it) => choicesBySpelling(sequence, it, ignoreZygosity));
  const answers = new Set(product([choices(truth), choices(query)]).map((sides) => mostRecords(sequence, ...sides)));
  return answers.size === 1 ? [...answers][0] : undefined;
}
