export { TurnsTab as default } from "@/turns/turns-tab";
