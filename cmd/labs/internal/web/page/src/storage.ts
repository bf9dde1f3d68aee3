// What the browser keeps. Storage may be full or turned off, and the page works without it.

export function recall<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(`labs:${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Stores a value, or removes it for undefined. Reports whether that worked. */
export function keep(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(`labs:${key}`);
    else localStorage.setItem(`labs:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
