/** What mise may reach unless the project says otherwise. No agent reaches these. */
export const TOOL_HOSTS = [
  ...["mise.jdx.dev", "mise-versions.jdx.dev", "mise-java.jdx.dev"],
  // Most tools, and builds of Python, Ruby and Java, are GitHub releases. Sigstore vouches for them.
  ...["github.com", "api.github.com", "codeload.github.com", "*.githubusercontent.com"],
  ...["tuf-repo-cdn.sigstore.dev", "tuf-repo.github.com", "tmaproduction.blob.core.windows.net"],
  ...["nodejs.org", "registry.npmjs.org", "dl.deno.land"],
  ...["pypi.org", "files.pythonhosted.org", "conda.anaconda.org"],
  ...["sh.rustup.rs", "static.rust-lang.org", "index.crates.io", "static.crates.io"],
  ...["go.dev", "dl.google.com", "proxy.golang.org", "sum.golang.org"],
  ...["download.java.net", "corretto.aws", "cdn.azul.com", "services.gradle.org"],
  ...["archive.apache.org", "dlcdn.apache.org", "repo.maven.apache.org", "repo1.maven.org"],
  ...["releases.hashicorp.com", "ziglang.org", "builds.hex.pm", "builds.dotnet.microsoft.com"],
];
