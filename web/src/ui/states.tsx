import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { refresh } from "../api/queries";

/** One of Hearth's own messages, which put commands between backticks. */
export const Advice = ({ text }: { text: string }) => (
  <span>
    {text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
  </span>
);

export function Problem({ text, children }: { text?: string | null; children?: ReactNode }) {
  if (!text) return null;
  return (
    <div className="problem" role="alert">
      <CircleAlert />
      <Advice text={text} />
      {children}
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export const Loading = () => (
  <p className="loading" role="status">
    Loading…
  </p>
);

interface LoadedProps<Data> {
  query: { data?: Data; error: Error | null };
  children: (data: Data) => ReactNode;
}

/** What was loaded once stays on show when asking again fails. */
export function Loaded<Data>({ query: { data, error }, children }: LoadedProps<Data>) {
  if (data !== undefined) return children(data);
  if (!error) return <Loading />;
  return (
    <Problem text={error.message}>
      <button onClick={() => refresh()}>Try again</button>
    </Problem>
  );
}

interface MeterProps {
  label: string;
  detail?: string;
  /** Without a total, it only shows that something is going on. */
  total?: number | null;
  done?: number | null;
}

export function Progress({ label, detail, done, total }: MeterProps) {
  return (
    <label className="progress">
      <span>{label}</span>
      <span className="muted">{detail}</span>
      <progress max={total || undefined} value={total ? (done ?? 0) : undefined} />
    </label>
  );
}

export function Section({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}
