export { ConnectionTab as default } from "@/forge/connection-tab";
