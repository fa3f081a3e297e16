import ignore from "ignore";

// All patterns are written as in .gitignore, and match at any depth.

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

function matcher(patterns: string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path) => rules.ignores(path);
}

const PATTERNS = [...LOCK_FILES, ...Object.values(OTHER_FILES).flat()];

/** The last rule keeps `*.gradle` from matching a folder such as `.gradle`, and with it all that lies there. */
const isBuiltIn = matcher([...PATTERNS.map((pattern) => `**/${pattern}`), "!*/"]);

/** Whether `install` sees this file of a repository in any project: a lock file, a manifest, settings or a patch. */
export function isInstallFile(path: string): boolean {
  return !INSTALLED.test(path) && isBuiltIn(path);
}

/** The files that a project's `install` sees. A pattern of `install_inputs` that begins with `!` takes files out. */
export function installFilter(inputs: string[]): (path: string) => boolean {
  const rules = inputs.map((line) => ({
    adds: !line.startsWith("!"),
    matches: matcher([line.replace(/^!/, "")]),
  }));
  return (path) => rules.findLast(({ matches }) => matches(path))?.adds ?? isInstallFile(path);
}
