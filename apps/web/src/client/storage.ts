// A browser's storage can be full or switched off, which must never break a page.

type Area = "localStorage" | "sessionStorage";

export function readStored(area: Area, name: string): string | null {
  try {
    return window[area].getItem(name);
  } catch {
    return null;
  }
}

/** Null removes it. Says whether the browser took the change. */
export function store(area: Area, name: string, text: string | null): boolean {
  try {
    if (text === null) window[area].removeItem(name);
    else window[area].setItem(name, text);
    return true;
  } catch {
    return false;
  }
}

export function storedNames(area: Area): string[] {
  try {
    return Object.keys(window[area]);
  } catch {
    return [];
  }
}
