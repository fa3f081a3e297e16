export { LoginPage as default } from "@/accounts/login-page";
