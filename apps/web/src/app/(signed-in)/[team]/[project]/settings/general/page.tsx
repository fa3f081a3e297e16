export { GeneralTab as default } from "@/settings/general-tab";
