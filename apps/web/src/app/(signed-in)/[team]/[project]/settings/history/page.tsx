export { HistoryTab as default } from "@/settings/history-tab";
