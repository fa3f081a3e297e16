import { AWAIT_CHECK } from "@lazy/core/turns/next-step";

/** One change to a row, as the database saw it. A task's entries are in the order of its lock. */
export type Witnessed = {
  at: Date;
  tx: string;
  task: string;
  kind: "head" | "status" | "turn" | "run";
  subject: string;
  value: string;
};

/** Logs `value`, an expression in `NEW`, whenever it or the column `also` changes. */
const watch = (kind: Witnessed["kind"], table: string, task: string, value: string, also = task) => {
  const key = table === "Branch" ? "taskId" : "id";
  const watched = `ROW(${value}, NEW."${also}")`;
  return `
    CREATE FUNCTION witness.${kind}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF TG_OP = 'INSERT' OR ${watched.replaceAll("NEW.", "OLD.")} IS DISTINCT FROM ${watched} THEN
        INSERT INTO witness.log (task, kind, subject, value) VALUES (NEW."${task}", '${kind}', NEW."${key}", ${value});
      END IF;
      RETURN NULL;
    END $$;
    CREATE TRIGGER witness_${kind} AFTER INSERT OR UPDATE ON "${table}"
      FOR EACH ROW EXECUTE FUNCTION witness.${kind}();`;
};

const RUN_STATE = `(CASE WHEN NEW.state = 'queued' AND NEW."stepName" = '${AWAIT_CHECK}' THEN 'checking' ELSE NEW.state::text END)`;

/** Triggers that keep what Lazy overwrites, so that the checker does not depend on Lazy's own account. */
export const WITNESS = `
  CREATE SCHEMA witness;
  CREATE TABLE witness.log (
    id bigserial, at timestamptz DEFAULT clock_timestamp(), tx bigint DEFAULT txid_current(),
    task uuid, kind text, subject uuid, value text
  );
  ${watch("head", "Branch", "taskId", "NEW.head")}
  ${watch("status", "Task", "id", "NEW.status")}
  ${watch("turn", "Turn", "taskId", `(CASE WHEN NEW."endedAt" IS NULL THEN 'live' ELSE 'ended' END)`)}
  ${watch("run", "Run", "taskId", `${RUN_STATE} || ' ' || NEW.attempt`, "leaseExpiresAt")}`;
