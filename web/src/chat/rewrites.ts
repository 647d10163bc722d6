import type { Schemas } from "../api/types";
import { drop, keep, kept } from "../ui/kept";
import { draftKey } from "./draft";

type Rewrite = { turn: number; text: string; origin: Schemas["UserMessage"]["origin"] };

/** The edit of an earlier message that has not been sent, which lasts in this tab. */
export function rewrites(chat = "") {
  const key = `${draftKey(chat)}rewrite`;
  return {
    kept: () => kept<Rewrite>(key),
    keep: (rewrite: Rewrite) => keep(key, rewrite, true),
    drop: () => drop(key),
  };
}
