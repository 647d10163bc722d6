/**
 * Unsaved work in the browser's storage. Each tab has its own copy, so two tabs never undo each other's work.
 * The latest is also left for tabs that have none, unless it is private.
 */

export const kept = <Value>(key: string): Value | null =>
  JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null");

export function drop(key: string) {
  if (localStorage.getItem(key) === sessionStorage.getItem(key)) localStorage.removeItem(key);
  sessionStorage.removeItem(key);
}

/** False if the browser has no room for it. */
export function keep(key: string, value: unknown, isPrivate = false) {
  drop(key);
  try {
    for (const storage of isPrivate ? [sessionStorage] : [sessionStorage, localStorage]) {
      storage.setItem(key, JSON.stringify(value));
    }
    return true;
  } catch {
    return false;
  }
}

export function dropAll(prefix: string) {
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of Object.keys(storage)) if (key.startsWith(prefix)) storage.removeItem(key);
  }
}

export function move(from: string, to: string, isPrivate = false) {
  const value = kept(from);
  dropAll(from);
  if (value) keep(to, value, isPrivate);
}
