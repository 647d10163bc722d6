/** The message that is being written, kept through a reload. */

import { clear, del, get, set } from "idb-keyval";
import { useEffect, useRef, useState } from "react";
import { drop, dropAll, keep, kept, move } from "../ui/kept";

interface Draft {
  text: string;
  /** It holds pasted words, which must not become facts about the owner. */
  pasted: boolean;
  files: File[];
}

/** Its files are in IndexedDB, under `filesKey`. */
type Stored = Omit<Draft, "files"> & { filesKey?: string };

export const NO_DRAFT: Draft = { text: "", pasted: false, files: [] };

const PREFIX = "draft:";
const ignore = () => {}; // without storage, files last only as long as the page

/** `chat` is its id, or for one that has not begun, what `newChat` gives. */
export const draftKey = (chat: string) => `${PREFIX}${chat}:`;
export const newChat = (isPrivate: boolean) => (isPrivate ? "private" : "new");
export const draftText = (chat: string) => kept<Stored>(draftKey(chat))?.text;

export function carryDraft(chat: string, toPrivate: boolean) {
  move(draftKey(chat), draftKey(newChat(toPrivate)), toPrivate);
}

export function dropDraft(chat: string) {
  del(kept<Stored>(draftKey(chat))?.filesKey ?? "").catch(ignore);
  dropAll(draftKey(chat));
}

export function dropAllDrafts() {
  dropAll(PREFIX);
  clear().catch(ignore);
}

/** A private draft's files are not kept. While `held`, what is stored stays: the message may not arrive. */
export function useDraft(chat: string, { isPrivate, held }: { isPrivate: boolean; held: boolean }) {
  const key = draftKey(chat);
  const [found] = useState(() => kept<Stored>(key));
  const [filesKey] = useState(() => found?.filesKey ?? `${Math.random()}`);
  const [draft, setDraft] = useState({ ...NO_DRAFT, text: found?.text ?? "", pasted: !!found?.pasted });
  const [isLoading, setLoading] = useState(!!found?.filesKey);
  const keptAs = useRef(key);
  const { text, pasted, files } = draft;
  const keepsFiles = isLoading || (files.length > 0 && !isPrivate);

  useEffect(() => {
    if (!isLoading) return;
    void get<File[]>(filesKey)
      .then((more = []) => setDraft((now) => ({ ...now, files: [...more, ...now.files] })), ignore)
      .then(() => setLoading(false));
  }, []);

  useEffect(() => {
    if (keptAs.current !== key) drop(keptAs.current);
    keptAs.current = key;
    if (held) return;
    if (text || keepsFiles)
      keep(key, { text, pasted, filesKey: keepsFiles ? filesKey : undefined }, isPrivate);
    else drop(key);
  }, [key, isPrivate, held, text, pasted, keepsFiles]);

  useEffect(() => {
    if (!isLoading && !held) (keepsFiles ? set(filesKey, files) : del(filesKey)).catch(ignore);
  }, [held, files, keepsFiles, isLoading]);

  return [draft, setDraft] as const;
}
