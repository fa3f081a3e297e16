export { EnvironmentTab as default } from "@/settings/environment-tab";
