import { useSyncExternalStore } from "react";

/** A value that lives outside the components that show it. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value) {
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
}

export const useStore = <Value>(store: Store<Value>) =>
  useSyncExternalStore(store.subscribe, () => store.value);
