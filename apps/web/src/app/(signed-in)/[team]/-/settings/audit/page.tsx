export { AuditTab as default } from "@/teams/audit-tab";
