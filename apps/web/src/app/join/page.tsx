export { JoinPage as default } from "@/accounts/join-page";
