export { AdoptPage as default } from "@/adopt/adopt-page";
