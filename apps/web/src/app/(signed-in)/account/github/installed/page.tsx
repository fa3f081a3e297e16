export { InstalledPage as default } from "@/github/installed-page";
