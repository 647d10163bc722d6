/** The app's own addresses. What a page shows is in its address, so that a reload or a link brings it back. */

// The `useSearch` of wouter's main module decodes once too often for a name that has `%` in it.
import { useSearch } from "wouter/use-browser-location";

type Query = Record<string, string | number | null | undefined>;

export function address(path: string, query: Query = {}) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return given.length ? `${path}?${new URLSearchParams(given as [string, string][])}` : path;
}

export const useAddressQuery = () => new URLSearchParams(useSearch());

export const chatAddress = (id: string, at?: number) => address(`/chat/${encodeURIComponent(id)}`, { at });
export const noteAddress = (path: string, query?: Query) => address("/notes", { path, ...query });
export const jobAddress = (job: string) => address("/notes", { job });
export const memoryAddress = (id: number, filter?: Query) => address("/memory", { ...filter, id });
