import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Advice } from "./states";
import { Store, useStore } from "./store";

const SHOWN_MS = 8000;
const MOST_SHOWN = 2;

interface Toast {
  id: number;
  message: string;
  failed?: boolean;
  action?: ReactNode;
}

const toasts = new Store<Toast[]>([]);
const dismiss = (id: number) => toasts.set(toasts.value.filter((each) => each.id !== id));
let lastId = 0;

export function toast(message: string, more: Pick<Toast, "failed" | "action"> = {}) {
  const id = ++lastId;
  const others = toasts.value.filter((each) => each.message !== message);
  toasts.set([...others, { id, message, ...more }].slice(-MOST_SHOWN));
  setTimeout(() => dismiss(id), more.failed ? 2 * SHOWN_MS : SHOWN_MS);
}

export const dismissErrors = () => toasts.set(toasts.value.filter(({ failed }) => !failed));

export const toastError = (error: unknown) => toast((error as Error).message, { failed: true });

export function Toasts() {
  return (
    <div className="toasts" role="status" aria-label="Notices" aria-atomic="false">
      {useStore(toasts).map(({ id, message, failed, action }) => (
        <div key={id} className={failed ? "toast failed" : "toast"}>
          <Advice text={message} />
          {action && (
            <span className="action" onClick={() => dismiss(id)}>
              {action}
            </span>
          )}
          <button className="icon" aria-label="Dismiss" onClick={() => dismiss(id)}>
            <X />
          </button>
        </div>
      ))}
    </div>
  );
}
