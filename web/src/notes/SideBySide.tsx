import { diffWordsWithSpace, structuredPatch } from "diff";
import { useMemo, useState } from "react";
import { linesOf } from "./edits";

/** Lines that start with a space, `-` or `+`. */
type Hunk = string[];
type Pair = { before?: string; after?: string; changed: boolean };

const ROWS_AT_ONCE = 400;
const PATIENCE_MS = 500;
const MAX_WORD_EDITS = 60;

export const hunksOfPatch = (unified: string): Hunk[] =>
  unified
    .split(/^@@.*\n/m)
    .slice(1)
    .map((hunk) => hunk.replace(/\n$/, "").split("\n"));

/** Two texts with little in common are shown whole, rather than compared for long. */
export function hunksBetween(before: string, after: string): Hunk[] {
  const [old, now] = [before, after].map((text) => linesOf(text).join("\n")) as [string, string];
  const patch = structuredPatch("", "", old, now, "", "", { timeout: PATIENCE_MS });
  const whole = () => [...linesOf(old).map((line) => `-${line}`), ...linesOf(now).map((line) => `+${line}`)];
  return patch?.hunks.map(({ lines }) => lines) ?? [whole()];
}

function pairsOf(hunk: Hunk): Pair[] {
  const pairs: Pair[] = [];
  let unmatched = 0; // removed lines at the end, which have no added line beside them yet
  for (const line of hunk) {
    const text = line.slice(1);
    if (line[0] === "-") {
      pairs.push({ before: text, changed: true });
      unmatched++;
    } else if (line[0] === "+" && unmatched) {
      pairs.at(-unmatched--)!.after = text;
    } else if (line[0] === "+") {
      pairs.push({ after: text, changed: true });
    } else if (line[0] === " ") {
      pairs.push({ before: text, after: text, changed: false });
      unmatched = 0;
    }
  }
  return pairs;
}

export function SideBySide({
  hunks,
  titles = ["Before", "After"],
}: {
  hunks: Hunk[];
  titles?: [string, string];
}) {
  const rows = useMemo(
    () => hunks.flatMap((hunk, index) => [...(index ? [null] : []), ...pairsOf(hunk)]),
    [hunks],
  );
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  return (
    <>
      <table className="sides">
        <thead>
          <tr>
            <th>{titles[0]}</th>
            <th>{titles[1]}</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((pair, index) =>
            pair ? (
              <Row key={index} {...pair} />
            ) : (
              <tr key={index} className="gap">
                <td colSpan={2}>⋯</td>
              </tr>
            ),
          )}
        </tbody>
      </table>
      {rows.length > shown && <button onClick={() => setShown(shown + ROWS_AT_ONCE)}>Show more</button>}
    </>
  );
}

function Row({ before, after, changed }: Pair) {
  const words =
    changed && before && after && diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS });
  const side = (text: string | undefined, kind: "removed" | "added", Mark: "del" | "ins") => (
    <td className={text === undefined ? "absent" : changed ? kind : undefined}>
      {words
        ? words.map((part, index) =>
            part[kind] ? <Mark key={index}>{part.value}</Mark> : !part.added && !part.removed && part.value,
          )
        : text}
    </td>
  );
  return (
    <tr>
      {side(before, "removed", "del")}
      {side(after, "added", "ins")}
    </tr>
  );
}
