import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** No page is rendered ahead of time, so Next.js's own prefetch would cost two requests a link and save nothing. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}
