export { SetupPage as default } from "@/accounts/setup-page";
