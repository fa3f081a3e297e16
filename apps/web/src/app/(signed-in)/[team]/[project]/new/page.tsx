export { NewTaskPage as default } from "@/tasks/new-task-page";
