export { PricesTab as default } from "@/usage/prices-tab";
