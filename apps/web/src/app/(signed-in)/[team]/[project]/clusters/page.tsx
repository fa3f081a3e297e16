export { ClustersPage as default } from "@/clusters/clusters-page";
