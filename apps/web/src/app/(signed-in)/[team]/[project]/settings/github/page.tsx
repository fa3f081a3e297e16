export { ConnectionTab as default } from "@/github/connection-tab";
