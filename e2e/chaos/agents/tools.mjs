/** Calls one of Lazy's tools. Any refusal but `mayBeRefused` is a crash, which the report counts. */
export async function call(name, input, mayBeRefused) {
  const params = { name: `lazy_${name}`, arguments: input };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  const { result, error } = await (await fetch(process.env.LAZY_MCP_URL, { method: "POST", body })).json();
  const refusal = error ?? (result.isError && result.structuredContent.error);
  if (!refusal) return result.structuredContent;
  if (refusal.code === mayBeRefused) return null;
  console.error(`lazy_${name} was refused as ${refusal.code}: ${refusal.message}`);
  process.exit(1);
}
