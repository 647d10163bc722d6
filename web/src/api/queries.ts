import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useQuery,
  type UseQueryOptions,
} from "@tanstack/react-query";
import { useMemo } from "react";
import { api, replyOf, type ApiError } from "./client";
import type { paths } from "./schema";

type Answers<Reply> = { get: { responses: { 200: { content: { "application/json": Reply } } } } };
type PathOf<Reply> = {
  [Path in keyof paths]: paths[Path] extends Answers<Reply> ? Path : never;
}[keyof paths];
type ReplyOf<Path extends keyof paths> = paths[Path] extends Answers<infer Reply> ? Reply : never;
type ParamsOf<Path extends keyof paths> = paths[Path] extends { get: { parameters: infer All } }
  ? All
  : never;
type Page<Item> = { items: Item[]; next_cursor: string | null };
type ItemOf<Path extends keyof paths> = ReplyOf<Path> extends Page<infer Item> ? Item : never;
type Options<Reply> = Omit<UseQueryOptions<Reply, ApiError>, "queryKey" | "queryFn">;

export const BUSY_POLL_MS = 1000;
export const IDLE_POLL_MS = 15_000;

// Hearth is on this machine, so it makes no difference whether the browser is online.
export const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" } },
});

/** Asks again for what is on the page: all of it, or what came from one path. */
export const refresh = (path?: keyof paths) => queries.invalidateQueries({ queryKey: path && [path] });

export function get<Path extends PathOf<unknown>>(path: Path, params?: ParamsOf<Path>, signal?: AbortSignal) {
  return replyOf(api.GET(path as "/health", { params, signal } as {})) as Promise<ReplyOf<Path>>;
}

export function useGet<Path extends PathOf<unknown>>(
  path: Path,
  params?: ParamsOf<Path>,
  options?: Options<ReplyOf<Path>>,
) {
  return useQuery({
    queryKey: [path, params],
    queryFn: ({ signal }) => get(path, params, signal),
    ...options,
  });
}

/** A list that grows by a page whenever `more` is called. `more` is undefined while it cannot be. */
export function usePages<Path extends PathOf<Page<unknown>>>(
  path: Path,
  query: ParamsOf<Path> extends { query?: infer Query } ? Query : never,
  keepShown = false,
) {
  const pages = useInfiniteQuery({
    queryKey: [path, "pages", query],
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: cursor, signal }) =>
      get(path, { query: { ...(query as object), cursor } } as ParamsOf<Path>, signal) as Promise<
        Page<ItemOf<Path>>
      >,
    getNextPageParam: (page) => page.next_cursor,
    placeholderData: keepShown ? keepPreviousData : undefined,
  });
  const data = useMemo(() => pages.data?.pages.flatMap(({ items }) => items), [pages.data]);
  const canGrow = pages.hasNextPage && !pages.isFetching && !pages.isError;
  return { data, error: pages.error, more: canGrow ? pages.fetchNextPage : undefined };
}

export const useModels = () =>
  useGet("/v1/modelmgr", undefined, {
    staleTime: BUSY_POLL_MS,
    refetchInterval: ({ state: { data, error } }) =>
      !error && data?.status === "ok" && !data.progress.length ? IDLE_POLL_MS : BUSY_POLL_MS,
  });

export const useIndexStatus = <Path extends "/v1/kb/status" | "/v1/memory/status">(path: Path) =>
  useGet(path, undefined, {
    staleTime: BUSY_POLL_MS,
    refetchInterval: ({ state: { data } }) =>
      (data as { pending: number })?.pending ? 2 * BUSY_POLL_MS : IDLE_POLL_MS,
  });
