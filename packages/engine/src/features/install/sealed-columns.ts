/** Every sealed column, with the id that its values are sealed for. */
export const SEALED: [table: string, column: string, owner: string][] = [
  ["ModelKey", "sealedKey", 'coalesce("teamId", "projectId", "userId")'],
  ["ModelKey", "sealedHeaders", 'coalesce("teamId", "projectId", "userId")'],
  ["DeployKey", "sealedPrivateKey", '"teamId"'],
  ["Project", "sealedOriginToken", '"teamId"'],
  ["ForgeLink", "sealedToken", '"teamId"'],
  ["ForgeLink", "sealedWebhookSecret", '"teamId"'],
  ["SigningKey", "sealedPrivateKey", '"projectId"'],
  ["Variable", "sealedValue", '"projectId"'],
  ["McpCredential", "sealedValue", '"projectId"'],
  ["Webhook", "sealedUrl", '"projectId"'],
  ["Webhook", "sealedSecret", '"projectId"'],
  ["SignOnIdentity", "sealedRefreshToken", '"userId"'],
  ["GithubApp", "sealedClientSecret", '"appId"'],
  ["GithubApp", "sealedPrivateKey", '"appId"'],
  ["GithubApp", "sealedWebhookSecret", '"appId"'],
];
