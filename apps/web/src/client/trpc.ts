import type { AppRouter } from "@lazy/api/router";
import type { inferRouterOutputs } from "@trpc/server";
import { createTRPCContext } from "@trpc/tanstack-react-query";

export const { TRPCProvider, useTRPC, useTRPCClient } = createTRPCContext<AppRouter>();

type Outputs = inferRouterOutputs<AppRouter>;
export type Me = Outputs["account"]["me"];
export type Team = Outputs["teams"]["get"];
export type SettingsView = Outputs["settings"]["show"];
export type McpServer = Outputs["mcpServers"]["list"]["servers"][number];
export type McpServerTest = Outputs["mcpServers"]["test"];
export type TrialReading = NonNullable<Outputs["trials"]["read"]>;
export type CheckReading = Outputs["checks"]["read"];
export type Lane = Outputs["clusters"]["show"]["lanes"][number];
export type TimelineCheck = Outputs["clusters"]["show"]["checks"][number];
export type AcceptsReceipt = Outputs["tasks"]["acceptMany"];
export type Project = Outputs["projects"]["get"];
export type AuditEntry = Outputs["teams"]["audit"]["entries"][number];
export type UsageView = Outputs["usage"]["show"];
export type PriceView = Outputs["usage"]["prices"][number];
