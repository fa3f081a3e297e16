export { OverviewTab as default } from "@/tasks/overview-tab";
