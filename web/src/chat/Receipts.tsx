/** What a turn really changed, whatever the model says. */

import { BookOpen, Brain, FilePen, Sparkles, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { jobAddress, memoryAddress, noteAddress } from "../addresses";
import { api } from "../api/client";
import { useGet } from "../api/queries";
import type { Job, Schemas } from "../api/types";
import { Undo } from "../notes/Undo";
import { RunNow } from "../system/RunNow";
import { Action } from "../ui/buttons";
import type { Conversation } from "./conversation";
import { awaitedJobs, type ChangedFiles, type Turn } from "./turns";

const PATHS_NAMED = 4;

export function Receipts({ turn, conversation }: { turn: Turn; conversation: Conversation }) {
  const results = turn.parts.flatMap((part) => (part.kind === "call" && part.result) || []);
  return (
    <>
      {results.map(({ receipt }) => receipt?.change && <NoteChange key={receipt.change} {...receipt} />)}
      {results.flatMap(({ memory }, index) =>
        memory?.facts.map((id) => <MemoryChange key={`${index} ${id}`} id={id} action={memory.action} />),
      )}
      {turn.files && (
        <FileChange {...turn.files} undo={turn.end && (() => conversation.undoFiles(turn.files!.turn))} />
      )}
      {awaitedJobs(turn) > 0 && (
        <Receipt icon={Sparkles} action={<RunNow />}>
          The large model will refine it once the chat is quiet.
        </Receipt>
      )}
      {turn.jobs.map((job) => (
        <JobResult key={job.id} {...job} />
      ))}
    </>
  );
}

const Receipt = ({
  icon: Icon,
  action,
  children,
}: {
  icon: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}) => (
  <div className="receipt">
    <Icon />
    <span className="grow">{children}</span>
    {action}
  </div>
);

const NoteChange = ({ change, summary, path, version }: Schemas["Receipt"]) => (
  <Receipt icon={BookOpen} action={<Undo change={change!} />}>
    {version ? <Link href={noteAddress(path)}>{summary}</Link> : summary}
  </Receipt>
);

function MemoryChange({ id, action }: { id: number; action: Schemas["MemoryReceipt"]["action"] }) {
  const params = { path: { id } };
  const { data: fact, error } = useGet("/v1/memory/{id}", params);
  const verb = { remembered: "Remembered", forgot: "Forgot", restored: "Brought back" }[action];
  if (!fact || error)
    return (
      <Receipt icon={Brain}>{error?.status === 404 ? `${verb} something that is gone now.` : verb}</Receipt>
    );
  const isForgotten = fact.state === "forgotten";
  const undo = () => api.POST(isForgotten ? "/v1/memory/{id}/restore" : "/v1/memory/{id}/forget", { params });
  const stands = isForgotten === (action === "forgot");
  return (
    <Receipt
      icon={Brain}
      action={stands ? <Action run={undo}>Undo</Action> : <span className="muted">Undone.</span>}
    >
      {verb} <Link href={memoryAddress(id)}>“{fact.text}”</Link>
    </Receipt>
  );
}

function FileChange({ paths, undone, undo }: ChangedFiles & { undo?: () => unknown }) {
  const named = paths.slice(0, PATHS_NAMED).join(", ") + (paths.length > PATHS_NAMED ? " and more" : "");
  return (
    <Receipt icon={FilePen} action={undo && !undone && <Action run={undo}>Undo</Action>}>
      {undone ?? `Changed ${named}`}
    </Receipt>
  );
}

const JobResult = ({ id, path, status, message, diff, change }: Job) => (
  <Receipt icon={Sparkles} action={change && <Undo change={change} />}>
    {message || `Refining ${path} was ${status}.`}{" "}
    <Link href={jobAddress(id)}>{diff ? "Compare" : "Details"}</Link>
  </Receipt>
);
