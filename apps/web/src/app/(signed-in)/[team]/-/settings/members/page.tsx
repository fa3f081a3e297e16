export { MembersTab as default } from "@/teams/members";
