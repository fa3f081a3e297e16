import { expect, test } from "vitest";
import { installFilter, isInstallFile } from "./install-files";

test.for([
  "package.json package-lock.json npm-shrinkwrap.json .npmrc patches/left-pad+1.3.0.patch",
  "pnpm-lock.yaml pnpm-workspace.yaml .pnpmfile.cjs patches/@scope/name.patch",
  "yarn.lock .yarnrc .yarnrc.yml .yarn/releases/yarn-4.cjs .yarn/plugins/@yarnpkg/a.cjs .yarn/patches/a.patch",
  "bun.lock bun.lockb bunfig.toml",
  "uv.lock uv.toml pyproject.toml poetry.lock poetry.toml .python-version",
  "requirements.txt requirements-dev.txt dev-requirements.txt requirements/test.txt constraints.txt",
  "Cargo.toml Cargo.lock .cargo/config.toml",
  "go.mod go.sum go.work go.work.sum",
  "pom.xml mvnw .mvn/wrapper/maven-wrapper.properties",
  "build.gradle settings.gradle.kts gradlew gradle/wrapper/gradle-wrapper.jar gradle/libs.versions.toml",
  "Gemfile Gemfile.lock shop.gemspec .bundle/config",
  "composer.json composer.lock",
])("an install sees %s, at any depth", (names) => {
  const paths = names.split(" ").flatMap((name) => [name, `apps/shop/deep/${name}`]);
  expect(paths.filter((path) => !isInstallFile(path))).toEqual([]);
});

test("an install sees no source, and no package that was committed", () => {
  const paths = [
    ...["README.md", "src/index.ts", "src/main.rs", "setup.py", "lazy.toml", "src/patches/apply.ts"],
    ...[
      ".gradle/8.5/checksums.bin",
      "a.lock/notes.md",
      "node_modules/left-pad/package.json",
      "...",
      "PACKAGE.JSON",
    ],
  ];
  expect(paths.filter(isInstallFile)).toEqual([]);
});

test("install_inputs adds files and folders, and takes others out, with the last pattern deciding", () => {
  const sees = installFilter([
    "vendor/",
    "*.tgz",
    "!vendor/docs",
    "!/fixtures",
    "/fixtures/used/package.json",
  ]);
  const seen = ["package.json", "vendor/a/b.c", "deep/a.tgz", "fixtures/used/package.json"];
  const unseen = ["src/a.ts", "vendor/docs/a.md", "fixtures/other/package.json"];
  expect([...seen, ...unseen].filter(sees)).toEqual(seen);
});
