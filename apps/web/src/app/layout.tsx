import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import type { ReactNode } from "react";
import { Providers } from "@/client/providers";
import "./theme.css";

// Each response carries a script nonce of its own, so no page is rendered ahead of time.
export const dynamic = "force-dynamic";

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`}>
      <body>
        <noscript>Lazy needs JavaScript. Allow it for this site, or use the lazy command.</noscript>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
