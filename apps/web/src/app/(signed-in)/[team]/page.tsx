export { TeamPage as default } from "@/teams/team-page";
