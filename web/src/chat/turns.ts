import type { Job, Schemas, SessionEvent, Source, TurnEnd } from "../api/types";

export type Reply = {
  kind: "reply";
  text: string;
  reasoning: string;
  finished: boolean;
  isCorrection?: boolean;
};
export type Call = {
  kind: "call";
  name: string;
  args: Record<string, unknown>;
  /** The place of its step in the plan. */
  task: number | null;
  output?: string;
  result?: Schemas["ToolResult"];
};
export type ChangedFiles = { turn: number; paths: string[]; undone?: string };

const LIVE_CHARACTERS = 2000;

export interface Turn {
  /** Of its `user_message`. */
  id: number;
  message: Schemas["UserMessage"];
  /** The turns that an edit or a retry has put this one in place of. */
  replaced: Turn[];
  plan?: Schemas["PlanStep"][];
  request?: Schemas["PermissionRequired"];
  files?: ChangedFiles;
  parts: (Reply | Call)[];
  sources: Source[];
  notices: string[];
  /** Those that it started and that have ended. */
  jobs: Job[];
  status?: string;
  end?: TurnEnd;
  rated?: Schemas["Rated"];
}

export const awaitedJobs = ({ parts, jobs }: Turn) =>
  parts.filter((part) => part.kind === "call" && part.result?.job).length - jobs.length;

export const replyText = ({ parts }: Turn) =>
  parts.flatMap((part) => (part.kind === "reply" && part.text.trim()) || []).join("\n\n");

/** Only the last turn is replaced, so that the others need not be drawn again. */
export function withEvent(turns: Turn[], id: number, event: SessionEvent): Turn[] {
  if (event.type === "user_message") {
    const kept = turns.filter((turn) => turn.id < (event.replaces ?? id));
    const replaced = turns
      .slice(kept.length)
      .flatMap((turn) => [...turn.replaced, { ...turn, replaced: [] }]);
    return [...kept, { id, message: event, replaced, parts: [], sources: [], notices: [], jobs: [] }];
  }
  if (event.type === "job_finished") {
    const { job } = event;
    const started = (turn: Turn) =>
      turn.parts.some((part) => part.kind === "call" && part.result?.job === job.id);
    return changed(turns, started, (turn) => ({ jobs: [...turn.jobs, job] }));
  }
  if (event.type === "files_restored") {
    return changed(
      turns,
      (turn) => turn.files?.turn === event.turn,
      (turn) => ({ files: { ...turn.files!, undone: event.summary } }),
    );
  }
  if (event.type === "rated") {
    return changed(
      turns,
      (turn) => turn.id === event.turn,
      () => ({ rated: event }),
    );
  }
  const last = turns.at(-1);
  return last ? turns.with(-1, advance({ ...last, status: undefined }, event)) : turns;
}

function changed(
  turns: Turn[],
  isMeant: (turn: Turn) => boolean,
  change: (turn: Turn) => Partial<Turn>,
): Turn[] {
  return turns.map((turn) => {
    if (isMeant(turn)) return { ...turn, ...change(turn) };
    return turn.replaced.some(isMeant)
      ? { ...turn, replaced: changed(turn.replaced, isMeant, change) }
      : turn;
  });
}

function advance(
  turn: Turn,
  event: Exclude<SessionEvent, { type: "user_message" | "job_finished" | "files_restored" | "rated" }>,
): Turn {
  const last = turn.parts.at(-1);
  const open = last?.kind === "reply" && !last.finished ? last : undefined;
  const settled = open ? turn.parts.slice(0, -1) : turn.parts;
  const reply: Reply = open ?? { kind: "reply", text: "", reasoning: "", finished: false };
  const withReply = (change: Partial<Reply>) => ({ ...turn, parts: [...settled, { ...reply, ...change }] });

  switch (event.type) {
    case "session_started":
    case "model_switched":
    case "iteration_start":
    case "task_started":
    case "task_ended":
      return turn;
    case "context":
      return {
        ...turn,
        sources: [...turn.sources, ...event.sources],
        notices: [...new Set([...turn.notices, ...event.notices])],
      };
    case "compaction_completed": {
      const notice = event.turns
        ? "The model now has a summary of the older messages."
        : "This turn’s earlier outputs were shortened to fit the model’s window.";
      return { ...turn, notices: [...new Set([...turn.notices, notice])] };
    }
    case "permission_required":
      return { ...turn, request: event };
    case "permission_resolved":
      return { ...turn, request: undefined };
    case "plan_updated":
      return { ...turn, plan: event.steps };
    case "files_changed": {
      const paths = [...new Set([...(turn.files?.paths ?? []), ...event.paths])];
      return { ...turn, files: { turn: event.turn, paths } };
    }
    case "tool_output": {
      if (last?.kind !== "call") return turn;
      const output = ((last.output ?? "") + event.content).slice(-LIVE_CHARACTERS);
      return { ...turn, parts: turn.parts.with(-1, { ...last, output }) };
    }
    case "status":
      return { ...turn, status: event.message };
    case "text_delta":
      return withReply({ text: reply.text + event.content });
    case "reasoning_delta":
      return withReply({ reasoning: reply.reasoning + event.content });
    case "assistant_message":
      return withReply({
        text: event.content,
        reasoning: event.reasoning,
        finished: true,
        isCorrection: event.is_correction,
      });
    case "reply_discarded":
      return { ...turn, parts: settled, status: event.message };
    case "tool_start":
      return {
        ...turn,
        parts: [...turn.parts, { kind: "call", name: event.name, args: event.args, task: event.task }],
      };
    case "tool_result": {
      const running = last?.kind === "call" && !last.result;
      const parts = running ? turn.parts.with(-1, { ...last, result: event }) : turn.parts;
      return { ...turn, parts, sources: [...turn.sources, ...event.sources] };
    }
    case "completed":
    case "error":
      return { ...turn, end: event, request: undefined };
  }
}
