export { SignInPage as default } from "@/accounts/sign-in-page";
