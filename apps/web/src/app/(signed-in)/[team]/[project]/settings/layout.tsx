export { SettingsLayout as default } from "@/settings/settings-layout";
