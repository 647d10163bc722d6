import { api, ApiError, hasStatus, readEvents, replyOf } from "../api/client";
import { get, refresh } from "../api/queries";
import type { Role, Schemas, SessionEvent } from "../api/types";
import { sleep } from "../ui/sleep";
import { Store } from "../ui/store";
import { attached } from "./files";
import { withEvent, type Turn } from "./turns";

const REATTACH_MS = 1000;

export interface ChatState {
  /** Undefined until the log has loaded. */
  turns?: Turn[];
  summary?: Omit<Schemas["SessionDetail"], "events">;
  started?: Schemas["SessionStarted"];
  role?: Role;
  /** How full the model's window was after the last turn. Undefined after a compaction. */
  stats?: Schemas["TurnStats"];
  problem?: ApiError;
}

export type Message = Omit<Schemas["NewMessage"], "attachments"> & { files?: File[] };

export const isRunning = ({ turns }: ChatState) => !!turns?.length && !turns.at(-1)!.end;

/** Follows one session's log, through reloads, dropped connections and restarts of Hearth. */
export class Conversation extends Store<ChatState> {
  private lastId = 0;
  private following = new AbortController();
  private creating?: Promise<string>;
  /** Its session was made here, and has had no message. */
  private isBlank: boolean;
  private readonly closed = new AbortController();

  /** Without an id, a session is made as soon as it is loaded, because reading ahead needs one. */
  constructor(
    public id: string | undefined,
    readonly options: Schemas["NewSession"],
  ) {
    super(id ? {} : { turns: [] });
    this.isBlank = !id;
  }

  /** Also catches up with whatever another tab or `hearth ask` has added. */
  async load(): Promise<void> {
    if (isRunning(this.value)) return;
    try {
      const { events, ...summary } = await get("/v1/agent/session/{id}", (await this.call()).params);
      if (isRunning(this.value)) return;
      // An erasure rewrites the log, so it is read from its start.
      if (events.at(-1)!.id >= this.lastId) {
        [this.lastId, this.value] = [0, { turns: [] }];
        for (const { id, event } of events) this.apply(event, id);
      }
      this.update({ summary, problem: undefined });
      void this.follow();
    } catch (error) {
      if (this.startsOver(error)) return this.load();
      this.update({ problem: error as ApiError });
    }
  }

  /** Resolves once Hearth has stored the message, to whether it has. */
  async send({ files = [], ...message }: Message): Promise<boolean> {
    const wasBlank = this.isBlank;
    this.isBlank = false;
    this.following.abort(); // the reply brings the same events
    try {
      const { response } = await api.POST("/v1/agent/session/{id}/chat", {
        ...(await this.call()),
        body: { ...message, attachments: await attached(files) },
        parseAs: "stream",
        signal: this.closed.signal,
      });
      void this.follow(response);
      return true;
    } catch (error) {
      this.isBlank = wasBlank && hasStatus(error, 404);
      if (this.startsOver(error)) return this.send({ ...message, files });
      void this.follow();
      this.update({ problem: error as ApiError });
      return false;
    }
  }

  /** For a message that reached the session another way. */
  async catchUp() {
    this.isBlank = false;
    if (document.hidden || !this.value.turns?.length) await this.load();
  }

  sessionId = async () => (await this.call()).params.path.id;

  readAhead = async (content: string) =>
    api.POST("/v1/agent/session/{id}/draft", { ...(await this.call()), body: { content } });

  stop = async () => api.POST("/v1/agent/session/{id}/cancel", await this.call());

  async switchModel(role: Role) {
    await api.PUT("/v1/agent/session/{id}/model", { ...(await this.call()), body: { role } });
    this.update({ role });
  }

  async compact() {
    await api.POST("/v1/agent/session/{id}/compact", await this.call());
  }

  async rate(body: Schemas["NewRating"]) {
    await api.PUT("/v1/agent/session/{id}/rating", { ...(await this.call()), body });
  }

  async undoFiles(turn: number) {
    await api.POST("/v1/agent/session/{id}/undo", { ...(await this.call()), body: { turn } });
  }

  close() {
    this.closed.abort();
    if (!this.isBlank || !this.id || this.value.turns?.length) return;
    api.DELETE("/v1/agent/session/{id}", { params: { path: { id: this.id } } }).catch(() => {});
  }

  /** A restart ends a private session, and an erasure any. If nothing was said in it, another will do. */
  private startsOver(error: unknown) {
    if (!this.isBlank || !this.id || !hasStatus(error, 404)) return false;
    [this.id, this.lastId] = [undefined, 0];
    return true;
  }

  private async call() {
    if (!this.id) {
      this.creating ??= replyOf(api.POST("/v1/agent/session", { body: this.options }))
        .then(({ session_id }) => (this.id = session_id))
        .finally(() => (this.creating = undefined));
    }
    return { params: { path: { id: this.id ?? (await this.creating!) } } };
  }

  /** While the page is in view, it also waits for what a terminal, another tab or a job adds. */
  private async follow(response?: Response) {
    this.following.abort();
    this.following = new AbortController();
    const signal = AbortSignal.any([this.following.signal, this.closed.signal]);
    // A browser has only six connections to a server, for all of its tabs.
    const isWanted = () => isRunning(this.value) || (!document.hidden && !!this.value.turns?.length);
    while (!signal.aborted && (response || isWanted())) {
      try {
        await readEvents<SessionEvent>(response ?? (await this.events(signal)), (event, id) => {
          this.apply(event, id);
          this.update({ problem: undefined });
        });
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof ApiError && error.status >= 400 && error.status < 500) {
          return this.update({ problem: error });
        }
        void refresh("/v1/modelmgr"); // which says whether Hearth has stopped
        await sleep(REATTACH_MS);
      }
      response = undefined;
    }
  }

  private async events(signal: AbortSignal) {
    const { path } = (await this.call()).params;
    const { response } = await api.GET("/v1/agent/session/{id}/events", {
      params: { path, query: { wait: true }, header: { "last-event-id": this.lastId } },
      parseAs: "stream",
      signal,
    });
    return response;
  }

  private apply(event: SessionEvent, id: number) {
    if (id <= this.lastId) return;
    this.lastId = id;
    const state = { ...this.value, turns: withEvent(this.value.turns ?? [], id, event) };
    if (event.type === "session_started") state.started = event;
    if (event.type === "model_switched") state.role = event.role;
    if (event.type === "completed" && event.stats.context_tokens) state.stats = event.stats;
    if (event.type === "compaction_completed") state.stats = undefined;
    this.value = state;
  }

  private update(change: ChatState) {
    if (!this.closed.signal.aborted) this.set({ ...this.value, ...change });
  }
}
