import * as protocol from "@lazy/core/runner/protocol";
import { appendEvents } from "@lazy/engine/runs/append-events";
import { renewCheck, reportCheck } from "@lazy/engine/runs/check-runs";
import { claimRun } from "@lazy/engine/runs/claim-run";
import { nextStep } from "@lazy/engine/runs/next-step";
import { readBranch } from "@lazy/engine/runs/read-branch";
import { readConversation } from "@lazy/engine/runs/read-conversation";
import { renewLease } from "@lazy/engine/runs/renew-lease";
import { rescueWork } from "@lazy/engine/runs/rescue-work";
import { saveWork } from "@lazy/engine/runs/save-work";
import { sayHello } from "@lazy/engine/runs/say-hello";
import { checkSpend } from "@lazy/engine/spend/check-spend";
import { plainly, router, runner } from "../procedures";

export const runs = router({
  hello: runner.input(protocol.helloSchema).mutation(plainly(sayHello)),
  claim: runner.input(protocol.claimSchema).mutation(plainly(claimRun)),
  heartbeat: runner.input(protocol.heartbeatSchema).mutation(plainly(renewLease)),
  conversation: runner.input(protocol.leaseSchema).mutation(plainly(readConversation)),
  branch: runner.input(protocol.leaseSchema).mutation(plainly(readBranch)),
  spend: runner.input(protocol.spendSchema).mutation(plainly(checkSpend)),
  append: runner.input(protocol.appendSchema).mutation(plainly(appendEvents)),
  save: runner.input(protocol.saveSchema).mutation(plainly(saveWork)),
  next: runner.input(protocol.nextSchema).mutation(plainly(nextStep)),
  checkHeartbeat: runner.input(protocol.heartbeatSchema).mutation(plainly(renewCheck)),
  checkResult: runner.input(protocol.checkResultSchema).mutation(plainly(reportCheck)),
  rescue: runner.input(protocol.rescueSchema).mutation(plainly(rescueWork)),
});
