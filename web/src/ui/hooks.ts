import { useEffect, useEffectEvent, useState } from "react";

/** The value, once it has stopped changing. */
export function useSettled<Value>(value: Value, milliseconds = 150) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

/** Ctrl or ⌘ with a letter, anywhere on the page. A capital letter needs Shift. */
export function useShortcut(letter: string, action: () => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const typed = event.shiftKey ? event.key?.toUpperCase() : event.key?.toLowerCase();
    if (typed !== letter || event.altKey || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
