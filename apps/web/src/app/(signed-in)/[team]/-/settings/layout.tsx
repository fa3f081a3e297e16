export { TeamSettingsLayout as default } from "@/teams/settings-layout";
