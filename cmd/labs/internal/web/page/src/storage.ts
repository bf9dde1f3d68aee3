// What the browser keeps. Storage may be full or turned off, and the page works without it.

/** The number is the format of all the values. A later format must still read these keys. */
const prefix = "labs:1:";

export function recall<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(prefix + key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Stores a value, or removes it for undefined. Reports whether that worked. */
export function keep(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
