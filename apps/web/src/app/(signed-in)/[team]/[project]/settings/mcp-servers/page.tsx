export { McpServersTab as default } from "@/settings/mcp-servers-tab";
