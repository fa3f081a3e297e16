export { TaskLayout as default } from "@/tasks/task-layout";
