export { AppCreatedPage as default } from "@/github/app-created-page";
