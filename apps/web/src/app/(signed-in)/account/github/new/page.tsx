export { NewAppPage as default } from "@/github/new-app-page";
