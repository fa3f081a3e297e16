export { NotificationsTab as default } from "@/settings/notifications-tab";
