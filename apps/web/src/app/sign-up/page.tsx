export { SignUpPage as default } from "@/accounts/sign-up-page";
