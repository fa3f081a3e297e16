import type { DeliveryView } from "@lazy/core/forge/views";
import type { ReactNode } from "react";
import { taskPath, usePlace } from "@/client/use-place";
import { Link } from "@/ui/link";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";

export function Deliveries({
  deliveries,
  pollSeconds,
}: {
  deliveries: DeliveryView[];
  pollSeconds: number;
}): ReactNode {
  const { project } = usePlace();
  return (
    <Section
      title="Recent deliveries"
      about={`Lazy also polls every ${pollSeconds} seconds, so one that is missed only delays it.`}
    >
      {deliveries.length === 0 ? (
        <p className="text-faint">
          None has come yet. One with a wrong secret is refused and not listed here, so look at the webhook's
          own page too.
        </p>
      ) : (
        <ol className="rows">
          {deliveries.map(({ id, event, task, outcome, received_at }) => (
            <li key={id} className="px-3 py-2">
              <div className="flex flex-wrap items-baseline gap-x-2 text-xs">
                <code className="wrap-anywhere">{event}</code>
                {task && (
                  <Link href={taskPath(project, task)} className="wrap-anywhere text-accent hover:underline">
                    {task}
                  </Link>
                )}
                <span className="ml-auto text-faint">
                  <Ago at={received_at} />
                </span>
              </div>
              <p className="wrap-anywhere mt-0.5 text-soft">{outcome ?? "Stored, and not yet worked on."}</p>
            </li>
          ))}
        </ol>
      )}
    </Section>
  );
}
