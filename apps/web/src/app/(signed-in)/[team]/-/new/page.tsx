export { NewProjectPage as default } from "@/projects/new-project-page";
