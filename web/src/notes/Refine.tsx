import { api } from "../api/client";
import { BUSY_POLL_MS, useGet } from "../api/queries";
import type { Job } from "../api/types";
import { RunNow } from "../system/RunNow";
import { Action } from "../ui/buttons";
import { Loaded, Problem, Progress } from "../ui/states";
import { NoteHeader } from "./NoteHeader";
import { hunksOfPatch, SideBySide } from "./SideBySide";
import { Undo } from "./Undo";

const isUnfinished = (job?: Job) => job?.status === "queued" || job?.status === "running";

export function JobPage({ id }: { id: string }) {
  const query = useGet(
    "/v1/jobs/{id}",
    { path: { id } },
    { refetchInterval: ({ state }) => isUnfinished(state.data) && BUSY_POLL_MS },
  );
  const path = query.data?.path;
  return (
    <>
      <NoteHeader title="Refine" path={path} />
      <div className="scroller" tabIndex={0}>
        <div className="column page wide">
          <Loaded query={query}>{(job) => <JobView job={job} />}</Loaded>
        </div>
      </div>
    </>
  );
}

function JobView({ job }: { job: Job }) {
  const { id, status, instructions, message, done, total, change, offered, diff } = job;
  const call = (action: "cancel" | "retry" | "accept") => () =>
    api.POST(`/v1/jobs/{id}/${action}`, { params: { path: { id } } });
  return (
    <>
      <p className="muted">“{instructions}”</p>
      {isUnfinished(job) && (
        <div className="card row">
          <Progress
            label={message || "Refining, whenever nobody is chatting…"}
            detail={total > 1 ? `${done} of ${total} parts` : ""}
            done={done}
            total={done && total}
          />
          <RunNow />
          <Action run={call("cancel")}>Cancel</Action>
        </div>
      )}
      {(status === "failed" || status === "cancelled") && (
        <Problem text={message || "It was cancelled, and the note is as it was."}>
          <Action run={call("retry")}>Try again</Action>
        </Problem>
      )}
      {status === "done" && (
        <div className="card row">
          <span className="grow" role="status">
            {message}
          </span>
          {change && <Undo change={change} />}
          {offered && (
            <Action className="primary" run={call("accept")}>
              Use the refined text
            </Action>
          )}
        </div>
      )}
      {diff && <SideBySide hunks={hunksOfPatch(diff)} titles={["Before", "Refined"]} />}
    </>
  );
}
