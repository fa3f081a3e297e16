export { ResetPage as default } from "@/accounts/reset-page";
