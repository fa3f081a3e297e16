export { CommitsTab as default } from "@/changes/commits-tab";
