export { InstallPage as default } from "@/install/install-page";
