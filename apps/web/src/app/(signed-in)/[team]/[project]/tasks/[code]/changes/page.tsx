export { ChangesTab as default } from "@/changes/changes-tab";
