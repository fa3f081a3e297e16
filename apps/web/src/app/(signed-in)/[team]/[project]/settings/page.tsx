export { ConfigurationTab as default } from "@/settings/configuration-tab";
