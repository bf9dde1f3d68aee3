import { useLayoutEffect, useState } from "preact/hooks";
import { keep, recall } from "./storage";

/** A value that components follow. */
export class Value<T> {
  private listeners = new Set<(value: T) => void>();

  constructor(public now: T) {}

  set(value: T): void {
    this.now = value;
    for (const listener of this.listeners) listener(value);
  }

  /** Returns a function that stops listening. */
  listen(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

/** Returns a value that the browser remembers. */
export function setting<T>(key: string, usual: T): Value<T> {
  const value = new Value(recall<T>(key) ?? usual);
  value.listen((now) => keep(key, now));
  return value;
}

export function useValue<T>(value: Value<T>): T {
  const [, setSeen] = useState(value.now);
  useLayoutEffect(() => {
    setSeen(value.now);
    return value.listen(setSeen);
  }, [value]);
  return value.now;
}
