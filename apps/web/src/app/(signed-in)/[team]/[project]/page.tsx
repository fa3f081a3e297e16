export { ProjectPage as default } from "@/projects/project-page";
