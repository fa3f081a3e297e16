export { SettingsPage as default } from "@/teams/settings-page";
