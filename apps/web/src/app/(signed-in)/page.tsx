export { HomePage as default } from "@/teams/home-page";
