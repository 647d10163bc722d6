import { createParser } from "eventsource-parser";
import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Schemas } from "./types";

export class ApiError extends Error {
  /** `status` is 0 when Hearth did not answer at all. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

/** A call that fails throws an `ApiError`, whose message says what to do. */
export const api = createClient<paths>();

api.use({
  async onResponse({ response }) {
    if (response.ok) return;
    const problem: Schemas["ErrorBody"] | null = await response.json().catch(() => null);
    throw new ApiError(problem?.error.message ?? response.statusText, response.status);
  },
  onError: () => new ApiError("Hearth is not answering. Start it again with `hearth up`.", 0),
});

export const replyOf = async <Reply>(call: Promise<{ data?: Reply }>) => (await call).data as Reply;

/** The options that send a file or a form as it is. */
export const raw = (body: Blob | FormData) => ({
  body: body as never,
  bodySerializer: () => body,
  headers: body instanceof Blob ? { "content-type": "application/octet-stream" } : {},
});

export async function readEvents<Data>(response: Response, onEvent: (data: Data, id: number) => void) {
  const parser = createParser({ onEvent: ({ id, data }) => onEvent(JSON.parse(data), Number(id)) });
  // Not `for await`, which Safari has for streams only from version 27.
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) parser.feed(part.value);
}
