import { CalendarClock, Pause, Pencil, Play, Plus, Trash2, X, Zap } from "lucide-react";
import { useLocation } from "wouter";
import { api } from "../api/client";
import { IDLE_POLL_MS, useGet } from "../api/queries";
import type { Schemas } from "../api/types";
import { Action, Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { capitalised, moment } from "../ui/format";
import { Empty, Loaded } from "../ui/states";
import { askForSchedule } from "./ScheduleForm";

export function Schedules() {
  const add = (
    <Button className="primary" icon={Plus} onClick={() => askForSchedule()}>
      New schedule
    </Button>
  );
  return (
    <Loaded query={useGet("/v1/schedules", undefined, { refetchInterval: IDLE_POLL_MS })}>
      {({ items }) =>
        items.length ? (
          <>
            <div className="row end">{add}</div>
            {items.map((schedule) => (
              <ScheduleCard key={schedule.id} schedule={schedule} />
            ))}
          </>
        ) : (
          <Empty icon={CalendarClock} title="Nothing is scheduled">
            <p>You can also say it in a chat: “Remind me in 20 minutes to stretch”.</p>
            {add}
          </Empty>
        )
      }
    </Loaded>
  );
}

function ScheduleCard({ schedule }: { schedule: Schemas["Schedule"] }) {
  const { id, prompt, meaning, timezone, next_runs, paused, reminder, grants, working_dir } = schedule;
  const [, navigate] = useLocation();
  const params = { path: { id } };
  const change = (body: Schemas["ScheduleChange"]) => api.PATCH("/v1/schedules/{id}", { params, body });

  async function runNow() {
    await api.POST("/v1/schedules/{id}/run", { params });
    navigate("/tasks/inbox");
  }

  const confirmDelete = () =>
    ask({
      title: "Delete this schedule?",
      body: <p>{prompt}</p>,
      submit: "Delete",
      dangerous: true,
      run: () => api.DELETE("/v1/schedules/{id}", { params }),
    });

  return (
    <article className="card arrival" aria-label={prompt}>
      <header className="row">
        <h2 className="grow">{prompt}</h2>
        {!next_runs.length && <span className="badge">{paused ? "Paused" : "Ended"}</span>}
      </header>
      <p>
        {capitalised(meaning)}
        {timezone && ` (${timezone})`}
        {working_dir && `, in ${working_dir}`}
      </p>
      {grants.length > 0 && (
        <ul className="chips" aria-label="Allowed without asking">
          {grants.map(({ tool, subject }, index) => (
            <li key={index} className="chip">
              <span>
                May use {tool === "*" ? "all tools" : tool} {subject !== tool && subject}
              </span>
              <Action
                icon={X}
                label={`Revoke ${tool}`}
                run={() => change({ grants: grants.toSpliced(index, 1) })}
              />
            </li>
          ))}
        </ul>
      )}
      <footer className="row">
        <small className="grow">
          {reminder ? "Reminder" : "Task"}
          {next_runs[0] && ` · next on ${moment(next_runs[0])}`}
        </small>
        <Action icon={Zap} label="Run now" run={runNow} />
        <Action
          icon={paused ? Play : Pause}
          label={paused ? "Resume" : "Pause"}
          run={() => change({ paused: !paused })}
        />
        <Button icon={Pencil} label="Edit" onClick={() => askForSchedule(schedule)} />
        <Button icon={Trash2} label="Delete" onClick={confirmDelete} />
      </footer>
    </article>
  );
}
