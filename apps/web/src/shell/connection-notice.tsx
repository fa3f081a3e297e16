import { WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import type { Connection } from "@/client/use-live";
import { Failure } from "./failure";

export function ConnectionNotice({ connection }: { connection: Connection }): ReactNode {
  if (connection.refusal)
    return (
      <div className="border-b p-3">
        <Failure title="This page no longer updates" error={connection.refusal} />
      </div>
    );
  if (!connection.dropped) return null;
  return (
    <p role="status" className="flex items-center gap-2 border-b bg-warn/8 px-4 py-1.5 text-warn">
      <WifiOff />
      Connection lost. Reconnecting, and this page will catch up.
    </p>
  );
}
