import { rescueSchema } from "@lazy/core/runner/checkout";
import { leaseSchema } from "@lazy/core/runner/lease";
import * as protocol from "@lazy/core/runner/protocol";
import { stageReportSchema } from "@lazy/core/runner/trial";
import { appendEvents } from "@lazy/engine/runs/append-events";
import { checkSpend } from "@lazy/engine/runs/check-spend";
import { claimRun } from "@lazy/engine/runs/claim-run";
import { awaitWork } from "@lazy/engine/runs/connector-work";
import { handNotes } from "@lazy/engine/runs/hand-notes";
import { heartbeat } from "@lazy/engine/runs/heartbeat";
import { readBranch } from "@lazy/engine/runs/read-branch";
import { readConversation } from "@lazy/engine/runs/read-conversation";
import { reportResult } from "@lazy/engine/runs/report-result";
import { rescueWork } from "@lazy/engine/runs/rescue-work";
import { saveWork } from "@lazy/engine/runs/save-work";
import { sayHello } from "@lazy/engine/runs/say-hello";
import { nextStep } from "@lazy/engine/runs/steps/next-step";
import { reportStage } from "@lazy/engine/runs/trial-progress";
import { asHolder, asRunner, router, runner } from "../procedures";

export const runs = router({
  hello: runner.input(protocol.helloSchema).mutation(asRunner(sayHello)),
  claim: runner.input(protocol.claimSchema).mutation(asRunner(claimRun)),
  awaitWork: runner.input(protocol.awaitWorkSchema).mutation(asRunner(awaitWork)),
  heartbeat: runner.input(protocol.heartbeatSchema).mutation(asHolder(heartbeat)),
  conversation: runner.input(leaseSchema).mutation(asHolder(readConversation)),
  branch: runner.input(protocol.branchSchema).mutation(asHolder(readBranch)),
  spend: runner.input(protocol.spendSchema).mutation(asHolder(checkSpend)),
  append: runner.input(protocol.appendSchema).mutation(asHolder(appendEvents)),
  notes: runner.input(protocol.notesSchema).mutation(asHolder(handNotes)),
  save: runner.input(protocol.saveSchema).mutation(asHolder(saveWork)),
  next: runner.input(protocol.nextSchema).mutation(asHolder(nextStep)),
  rescue: runner.input(rescueSchema).mutation(asHolder(rescueWork)),
  stage: runner.input(stageReportSchema).mutation(asHolder(reportStage)),
  result: runner.input(protocol.resultSchema).mutation(asHolder(reportResult)),
});
