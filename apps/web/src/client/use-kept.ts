import { useState, useSyncExternalStore } from "react";
import { useMe } from "@/shell/me";

// Storage can be full or switched off. What is typed then still survives moving between pages.
const unstored = new Map<string, string>();

function read(key: string): string {
  try {
    return unstored.get(key) ?? localStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

function write(key: string, text: string): void {
  try {
    if (text) localStorage.setItem(key, text);
    else localStorage.removeItem(key);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
}

const readers = new Set<() => void>();

function onWrite(reader: () => void): () => void {
  readers.add(reader);
  return () => readers.delete(reader);
}

/** A choice that this browser keeps for the signed-in person. Every part of the page sees it change. */
export function useKeptChoice(name: string): [string, (choice: string) => void] {
  const key = `lazy:${useMe().id}:${name}`;
  const keep = (choice: string) => {
    write(key, choice);
    for (const reader of readers) reader();
  };
  return [useSyncExternalStore(onWrite, () => read(key)), keep];
}

/** Text that outlives the page, kept in this browser for the signed-in person. Never use it for a secret. */
export function useKept(name: string): [string, (text: string) => void] {
  const key = `lazy:${useMe().id}:${name}`;
  const [kept, setKept] = useState(() => ({ key, text: read(key) }));
  const keep = (text: string) => {
    write(key, text);
    setKept({ key, text });
  };
  return [kept.key === key ? kept.text : read(key), keep];
}
