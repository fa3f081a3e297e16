import type { Ecosystem, Folder, Proposal } from "./folder";

// Maven and Gradle download as they build, so neither has an install or a setup.

const GRADLE_FILES = ["build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"];
const GRADLE_WRAPPER = "gradle/wrapper/gradle-wrapper.properties";
const LONG_TERM = [17, 21, 25];

/** A long-term JDK that can compile for this language level. New JDKs drop the oldest levels. */
function jdkFor(level: number): number {
  if (level < 7) return 8;
  return LONG_TERM.find((release) => release >= level) ?? level;
}

function tested(folder: Folder, command: string, from: string): Pick<Proposal, "check" | "notes"> {
  return folder.paths.some((path) => /(^|\/)src\/\w*[tT]est\/.*\.(java|kt|groovy|scala)$/.test(path))
    ? { check: { command, from } }
    : { notes: [`No tests were found under src/test beside ${from}.`] };
}

function maven(folder: Folder): Proposal {
  const from = folder.name("pom.xml");
  const level = /<(?:java\.version|(?:maven\.compiler\.)?(?:release|source|target))>(?:1\.)?(\d{1,2})</.exec(
    folder.text("pom.xml") ?? "",
  )?.[1];
  const hasWrapper = folder.has("mvnw") && folder.has(".mvn/wrapper/maven-wrapper.properties");
  return {
    tools: [
      { name: "java", version: `temurin-${jdkFor(Number(level ?? 17))}`, from },
      ...(hasWrapper ? [] : [{ name: "maven", version: "3", from }]),
    ],
    ...tested(folder, `${hasWrapper ? "./mvnw" : "mvn"} --batch-mode test`, from),
  };
}

/** The newest JDK that this release of Gradle runs on. */
function newestJdkOf(gradle: string): number {
  const [major = 0, minor = 0] = gradle.split(".").map(Number);
  const release = major * 100 + minor;
  return release < 500 ? 8 : release < 703 ? 11 : release < 805 ? 17 : release < 901 ? 21 : Infinity;
}

function gradle(folder: Folder): Proposal {
  const file = GRADLE_FILES.find(folder.has) ?? "";
  const from = folder.name(file);
  const script = folder.text(file) ?? "";
  const wrapped = /^distributionUrl.*gradle-(\d[\d.]{0,20})-/m.exec(folder.text(GRADLE_WRAPPER) ?? "")?.[1];
  const toolchain = /(?:JavaLanguageVersion\.of|jvmToolchain)\((\d{1,2})\)/.exec(script)?.[1];
  const level = /sourceCompatibility ?= ?(?:JavaVersion\.VERSION_|["'])?(?:1[._])?(\d{1,2})/.exec(
    script,
  )?.[1];
  const jdk = toolchain ?? Math.min(jdkFor(Number(level ?? 17)), wrapped ? newestJdkOf(wrapped) : Infinity);
  const wrapper = folder.name(GRADLE_WRAPPER);
  const { check, notes = [] } = tested(folder, "gradle --no-daemon test", from);
  if (wrapped)
    notes.push(
      `gradlew downloads from GitHub, which tasks cannot reach, so the Gradle of ${wrapper} is a tool.`,
    );
  return {
    tools: [
      { name: "java", version: `temurin-${jdk}`, from },
      { name: "gradle", version: wrapped ?? "latest", from: wrapped ? wrapper : from },
    ],
    check,
    notes,
  };
}

export const jvm: Ecosystem = {
  manifests: ["pom.xml", ...GRADLE_FILES],
  reads: /(^|\/)gradle-wrapper\.properties$/,
  propose: (folder) => (folder.has("pom.xml") ? maven(folder) : gradle(folder)),
};
