import ignore from "ignore";

// These patterns match files at any depth.

/** Files that pin versions. `setup` runs again when one changes. */
export const LOCK_FILES = [
  // yarn, bun, deno, uv, Poetry, Pipenv, PDM, Cargo, Bundler, Composer, Mix, pub, pixi, Nix and others.
  ...["*.lock", "*.lockb", "*.lockfile", "pylock*.toml"],
  ...["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "conda-lock.yml"],
  ...["requirements*.txt", "requirements/*.txt", "go.mod", "go.sum", "Package.resolved"],
];

/** Each package manager's manifests, settings and patches. */
const OTHER_FILES = {
  npm: ["package.json", ".npmrc", "patches/**/*.patch", "patches/**/*.diff"],
  pnpm: ["pnpm-workspace.yaml", "package.yaml", "package.json5", ".pnpmfile.cjs", ".pnpmfile.mjs"],
  yarn: [".yarnrc", ".yarnrc.yml", ".yarnclean", ".yarn/releases/**", ".yarn/plugins/**", ".yarn/patches/**"],
  bun: ["bunfig.toml"],
  deno: ["deno.json", "deno.jsonc"],
  python: ["pyproject.toml", "setup.cfg", "uv.toml", "poetry.toml", "pdm.toml", "Pipfile", ".python-version"],
  pip: ["*-requirements.txt", "*_requirements.txt", "requirements/**/*.txt", "constraints*.txt", "pip.conf"],
  cargo: ["Cargo.toml", ".cargo/config", ".cargo/config.toml", "rust-toolchain", "rust-toolchain.toml"],
  go: ["go.work", "go.work.sum"],
  maven: ["pom.xml", "mvnw", ".mvn/**"],
  gradle: [
    ...["*.gradle", "*.gradle.kts", "gradle.properties", "gradlew", "gradle/wrapper/**"],
    ...["gradle/*.versions.toml", "gradle/verification-metadata.xml"],
  ],
  bundler: ["Gemfile", "gems.rb", "gems.locked", "*.gemspec", ".bundle/config", ".ruby-version"],
  composer: ["composer.json", "composer.patches.json"],
};

/** Packages that were committed are what an install makes, not what it reads. */
const INSTALLED = /(^|\/)node_modules\//;

const WILDCARDS: Record<string, string> = { "**/": "(.*/)?", "**": ".+", "*": "[^/]*", ".": "\\." };

/** One expression, because every path of a worktree is tested before every run. */
const BUILT_IN = new RegExp(
  `(^|/)(${[...LOCK_FILES, ...Object.values(OTHER_FILES).flat()]
    .map((pattern) => pattern.replace(/\*\*\/?|[*.]/g, (wildcard) => WILDCARDS[wildcard] ?? wildcard))
    .join("|")})$`,
);

/** Whether `install` sees this file of a repository in any project: a lock file, a manifest, settings or a patch. */
export function isInstallFile(path: string): boolean {
  return BUILT_IN.test(path) && !INSTALLED.test(path);
}

/** The files that a project's `install` sees. A pattern of `install_inputs` that begins with `!` takes files out. */
export function installFilter(inputs: string[]): (path: string) => boolean {
  const groups: { adds: boolean; rules: ignore.Ignore }[] = [];
  for (const pattern of inputs) {
    const adds = !pattern.startsWith("!");
    if (groups.at(-1)?.adds !== adds)
      groups.push({ adds, rules: ignore({ ignorecase: false, allowRelativePaths: true }) });
    groups.at(-1)?.rules.add(adds ? pattern : pattern.slice(1));
  }
  return (path) => groups.findLast(({ rules }) => rules.ignores(path))?.adds ?? isInstallFile(path);
}
