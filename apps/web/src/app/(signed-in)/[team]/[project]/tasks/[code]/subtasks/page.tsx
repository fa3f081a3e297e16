export { SubtasksTab as default } from "@/tasks/subtasks-tab";
