import { type ErrorBody, LazyError } from "@lazy/core/errors";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { sourceOf, type ViewedFile } from "./file-address";
import { pageCount, pageRange, pageText } from "./text-pages";

async function readPage(file: ViewedFile, page: number, signal: AbortSignal): Promise<string> {
  const headers = { range: `bytes=${pageRange(page).join("-")}` };
  const response = await fetch(sourceOf(file), { headers, signal, cache: "no-store" });
  const utf16 = /utf-16[lb]e/.exec(response.headers.get("content-type") ?? "")?.[0];
  if (response.ok)
    return pageText(new Uint8Array(await response.arrayBuffer()), page, pageCount(file.bytes), utf16);
  const { error }: { error: ErrorBody } = await response.json();
  throw new LazyError(error.code, error.message);
}

/** Only the page in view is fetched, so a log's size costs nothing. */
export function FileText({ file }: { file: ViewedFile }): ReactNode {
  const [page, setPage] = useState(0);
  const last = pageCount(file.bytes) - 1;
  const { data, error, refetch } = useQuery({
    queryKey: [file.url, page],
    queryFn: ({ signal }) => readPage(file, page, signal),
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 30_000,
  });
  const text = useRef<HTMLElement>(null);
  const wantsEnd = useRef(false);
  // With the focus here, the keys that scroll act on the text.
  useEffect(() => {
    if (data === undefined) return;
    text.current?.scrollTo(0, wantsEnd.current ? text.current.scrollHeight : 0);
    if (!document.activeElement?.matches("button:enabled")) text.current?.focus();
  }, [data]);
  const turn = (to: number, toEnd = false) => ({
    disabled: to === page || to < 0 || to > last,
    onClick() {
      wantsEnd.current = toEnd;
      setPage(to);
    },
  });
  return (
    <>
      <section
        ref={text}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        aria-label={`Text of ${file.name}`}
        className="min-h-0 flex-1 overflow-y-auto bg-inset px-4 py-3 outline-none"
      >
        <Failure error={error} action={<Button onClick={() => refetch()}>Try again</Button>} />
        <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{data}</pre>
      </section>
      {last > 0 && (
        <nav aria-label="Pages" className="flex items-center justify-center gap-1.5 border-t px-4 py-2">
          <Button icon={ChevronsLeft} aria-label="First page" {...turn(0)} />
          <Button icon={ChevronLeft} aria-label="Previous page" {...turn(page - 1)} />
          <span className="px-2 text-soft text-xs tabular-nums">
            Page {page + 1} of {last + 1}
          </span>
          <Button icon={ChevronRight} aria-label="Next page" {...turn(page + 1)} />
          <Button icon={ChevronsRight} aria-label="Last page" {...turn(last, true)} />
        </nav>
      )}
    </>
  );
}
