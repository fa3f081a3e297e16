export { PreviewPage as default } from "@/previews/preview-page";
