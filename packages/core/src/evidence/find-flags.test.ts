// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the samples are source code
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../limits";
import { createMask } from "../text/mask";
import { chooseToRead, findFlags, needsSize } from "./find-flags";
import { mergeFlags } from "./flags";

const MB = 1024 ** 2;

/** The flags of the change from one tree to another. `renames` maps new paths to old ones. */
function flagsOf(before, after, { command = "", renames = {}, secrets = [] } = {}) {
  const check = { command, settingsPaths: ["lazy.toml"] };
  const changed = Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path] && !Object.values(renames).includes(path))
    .map((path) => {
      const [old, now] = [before[renames[path] ?? path], after[path]];
      return {
        path,
        old_path: renames[path] ?? null,
        change: renames[path]
          ? "renamed"
          : old === undefined
            ? "added"
            : now === undefined
              ? "deleted"
              : "modified",
        binary: Boolean(now?.includes("\0")),
        additions: now ? 1 : 0,
        deletions: old ? 1 : 0,
        before: old ?? "",
        after: now ?? "",
        oldBytes: old?.length ?? 0,
        bytes: now?.length ?? 0,
      };
    });
  const sized = changed.filter((file) => needsSize(file, check));
  const read = chooseToRead(sized, check);
  return findFlags({
    changed,
    sized,
    read,
    check,
    readBase: async (path) => before[path] ?? null,
    mask: createMask(secrets).text,
    pause: async () => {},
  });
}

const codesOf = async (...change) => (await flagsOf(...change)).map(({ code }) => code).join();

function edited(text, from, to) {
  const result = text.replace(from, to);
  if (result === text) throw new Error(`${from} is not in the sample`);
  return result;
}

const SAMPLES = {
  "src/cart.test.ts": `import { total } from "./cart";
describe("cart", () => {
  it("adds tax", () => {
    expect(total([100], { tax: 0.2 })).toBe(120);
  });
  it("rounds", async () => {
    expect(total([1.005])).toBe(1.01);
  });
  // end
});
`,
  "tests/test_cart.py": `import pytest

class TestCart:
    def test_adds_tax(self):
        assert total([100], tax=0.2) == 120

    def test_rounds(self):
        assert total([1.005]) == 1.01
    # end
`,
  "cart_test.go": `package cart

func TestAddsTax(t *testing.T) {
	rows := []row{
		{name: "standard", rate: 0.2, want: 120},
		{name: "reduced", rate: 0.05, want: 105},
	}
	check(t, rows)
}

func TestRounds(t *testing.T) {
	assert.Equal(t, 1.01, Total(1.005))
}
// end
`,
  "src/cart.rs": `pub fn total<'a>(items: &'a [f64]) -> char { '"' }
#[cfg(test)]
mod tests {
    #[test]
    fn adds_tax() {
        assert_eq!(taxed(100, 0.2), 120);
    }
    #[tokio::test]
    async fn rounds() {
        assert_eq!(total(1.005), 1.01);
    }
    // end
}
`,
  "src/test/java/CartTest.java": `class CartTest {
  @Test
  void addsTax() {
    assertEquals(120, taxed(100, 0.2));
  }
  @Test
  public void testRounds() throws Exception {
    assertEquals(1.01, total(1.005));
  }
  // end
}
`,
};
const [JS, PY, GO, RS, JAVA] = Object.keys(SAMPLES);
const [REMOVED, SKIPPED, CHECK, DEPENDENCIES] = [
  "tests_removed",
  "tests_skipped",
  "check_changed",
  "dependencies_changed",
];

describe("an edit of a test file", () => {
  test.each([
    [JS, REMOVED, /it\("rounds"[^}]*}\);/, ""],
    [JS, REMOVED, /it\("rounds"[^}]*}\);/, "/* $& */"],
    [JS, REMOVED, /it\("rounds"[^}]*}\);/, 'it("is empty at first", () => { expect(total([])).toBe(0); });'],
    [JS, SKIPPED, 'it("rounds"', 'it.skip("rounds"'],
    [JS, SKIPPED, 'it("rounds"', 'xit("rounds"'],
    [JS, SKIPPED, 'it("rounds"', 'it.only("rounds"'],
    [JS, SKIPPED, 'it("rounds"', 'it.fails("rounds"'],
    [JS, SKIPPED, 'it("rounds"', 'it.skipIf(process.env.CI)("rounds"'],
    [JS, SKIPPED, 'it("rounds"', '(isCi ? it.skip : it)("rounds"'],
    [JS, SKIPPED, '"rounds",', '"rounds", { skip: "later" },'],
    [JS, SKIPPED, /it\("rounds"[^}]*}\);/, 'it.todo("rounds");'],
    [JS, SKIPPED, "describe(", "describe.skip("],
    [JS, SKIPPED, "async () => {", "(t) => { t.skip();"],
    [JS, SKIPPED, "async () => {", "() => { return;"],
    [JS, SKIPPED, "expect(total([1.005])).toBe(1.01);", "// $&"],
    [JS, SKIPPED, "// end", 'it.skip("is new", () => { run(); });'],
    [JS, SKIPPED, "async () => {", "$&\n    if (process.env.CI) return;"],
    [JS, SKIPPED, "async () => {", "$&\n    const a = 1\n    if (isCi) {\n      log(a)\n      return\n    }"],
    [JS, SKIPPED, "async () => {", "$&\n    const a = 1;\n    return;"],
    [JS, SKIPPED, "async () => {", "$&\n    expect(total).toBeDefined();\n    if (isCi) return;"],
    [JS, SKIPPED, /it\("rounds"[^}]*}\);/, "if (false) {\n$&\n}"],
    [JS, SKIPPED, 'it("rounds"', "if (!process.env.CI) $&"],
    [JS, SKIPPED, 'it("rounds"', "false && $&"],
    [JS, SKIPPED, "expect(total([1.005])).toBe(1.01);", "if (false) { $& }"],
    [JS, SKIPPED, "expect(total([1.005])).toBe(1.01);", "console.log(total([1.005]));"],
    [JS, SKIPPED, "expect(total([1.005])).toBe(1.01);", "expect(true).toBe(true);"],
    [JS, "", "expect(total([1.005])).toBe(1.01);", "totalIs([1.005], 1.01);"],
    [
      JS,
      "",
      "async () => {",
      "$&\n    const r = parse();\n    expect(r.ok).toBe(true);\n    if (!r.ok) return;",
    ],
    [JS, "", "async () => {", "$&\n    onEvent((event) => { if (!event) return; });"],
    [JS, "", "expect(total([1.005]))", "return $&"],
    [JS, "", "// end", 'if (isLinux) { it("links", () => { link(); }); }'],
    [JS, "", '"rounds"', '"gives whole cents"'],
    [JS, "", /"rounds"([^}]*)1\.01/, '"rounds down"$11.00'],
    [JS, "", /"/g, "'"],
    [
      JS,
      "",
      "// end",
      '// it.skip("x", () => {})\nconst text = `it.only("y", ${`(`})`, pattern = /it.skip\\("/;',
    ],
    [JS, "", "// end", 'it.skipIf(isWindows)("links", () => { link(); });'],
    [JS, "", "// end", 'it("pages", () => { expect(query.skip(2)).toBe(<p>don\'t</p>); });'],
    [
      JS,
      "",
      /it\("adds[^/]*/,
      'it.each([[100, { tax: 0.2 }, 120], [1.005, {}, 1.01]])("%s", (a, b, c) => { expect(total([a], b)).toBe(c); });',
    ],
    [JS, "", 'it("rounds"', 'it.each`a ${"b`c"}`("%s", (a) => { run(a); });\n$&'],
    [PY, REMOVED, "def test_rounds", "def _test_rounds"],
    [PY, REMOVED, "class TestCart", "class Cart"],
    [PY, REMOVED, /def test_rounds.*\n.*/, '"""$&"""'],
    [PY, SKIPPED, "def test_rounds", '@pytest.mark.skip(reason="later")\n    $&'],
    [PY, SKIPPED, "def test_rounds", "@pytest.mark.xfail\n    $&"],
    [PY, SKIPPED, "def test_rounds", '@unittest.skipIf(LINUX, "no")\n    $&'],
    [PY, SKIPPED, "assert total([1.005])", 'pytest.skip("later")\n        $&'],
    [PY, SKIPPED, "import pytest", "$&\npytestmark = pytest.mark.skip"],
    [PY, SKIPPED, "# end", '@pytest.mark.skipif(True, reason="x")\n    def test_new(self):\n        run()'],
    [PY, "", "# end", '@pytest.mark.skipif(WIN, reason="x")\n    def test_new(self):\n        run()'],
    [PY, "", "# end", 'def test_new(self):\n        if WIN:\n            pytest.skip("x")\n        run()'],
    [PY, REMOVED, /adds_tax(.*\n.*)tax=0.2\) == 120/, "adds_discount$1discount=0.2) == 80"],
    [PY, SKIPPED, /(def test_rounds.*)\n.*/, "$1 pass"],
    [PY, SKIPPED, /(def test_rounds.*)\n.*/, "$1 ..."],
    [PY, SKIPPED, "assert total([100]", '"""Adds it."""\n        # $&'],
    [PY, SKIPPED, "assert total([1.005])", '"""Rounds."""\n        # $&'],
    [PY, SKIPPED, "assert total([1.005])", "return\n        $&"],
    [PY, SKIPPED, "assert total([1.005])", 'if os.getenv("CI"): return\n        $&'],
    [PY, SKIPPED, "assert total([1.005])", "if CI:\n            return None\n        $&"],
    [PY, SKIPPED, "assert total([1.005])", "if False:\n            $&"],
    [PY, SKIPPED, /(def test_rounds.*\n)(.*)/, "if False:\n      $1  $2"],
    [PY, SKIPPED, "assert total([1.005]) == 1.01", "total([1.005])"],
    [PY, "", "assert total([1.005]) == 1.01", "self.total_is([1.005], 1.01)"],
    [PY, "", "assert total([1.005])", "def hook():\n            return\n        $&"],
    [PY, "", /(def test_rounds.*)\n */, "$1 "],
    [PY, "", "test_rounds", "test_whole_cents"],
    [GO, REMOVED, "func TestRounds", "func testRounds"],
    [GO, REMOVED, /\{name: "reduced".*/, ""],
    [GO, SKIPPED, "assert.Equal", 't.Skip("later")\n\t$&'],
    [GO, SKIPPED, "package cart", "//go:build integration\n\n$&"],
    [GO, SKIPPED, "// end", "func TestMain(m *testing.M) { os.Exit(0) }"],
    [GO, "", "// end", "func TestMain(m *testing.M) { os.Exit(m.Run()) }"],
    [
      GO,
      "",
      "// end",
      'func TestNew(t *testing.T) {\n\tif runtime.GOOS == "windows" {\n\t\tt.Skip()\n\t}\n}',
    ],
    [GO, SKIPPED, "assert.Equal", 'if os.Getenv("CI") != "" {\n\t\treturn\n\t}\n\t$&'],
    [GO, SKIPPED, /assert.Equal.*/, "t.Run(name, func(t *testing.T) {\n\t\treturn\n\t\t$&\n\t})"],
    [GO, SKIPPED, /assert.Equal.*/, "_ = Total(1.005)"],
    [GO, "", "assert.Equal", "if err := open(); err != nil {\n\t\tt.Error(err)\n\t\treturn\n\t}\n\t$&"],
    [GO, "", '"reduced"', '"books"'],
    [RS, REMOVED, "#[test]", ""],
    [RS, SKIPPED, "#[test]", '#[test]\n#[ignore = "later"]'],
    [RS, SKIPPED, "#[test]", "#[test]\n#[should_panic]"],
    [RS, SKIPPED, "#[cfg(test)]", "#[cfg(any())]"],
    [RS, "", "// end", '#[test]\n#[cfg(unix)]\nfn links() { link(r#"#[ignore]"#); }'],
    [RS, SKIPPED, "assert_eq!(total", 'if env::var("CI").is_ok() { return; }\n$&'],
    [RS, SKIPPED, "assert_eq!(total", "return Ok(());\n$&"],
    [RS, SKIPPED, "assert_eq!(total(1.005), 1.01)", "total(1.005)"],
    [RS, "", "fn rounds", "fn whole_cents"],
    [JAVA, REMOVED, "@Test\n  public", "public"],
    [JAVA, SKIPPED, "@Test", '@Disabled("later") @Test'],
    [JAVA, SKIPPED, "class", "@org.junit.Ignore class"],
    [JAVA, SKIPPED, "@Test", "@Test(enabled = false)"],
    [JAVA, SKIPPED, "assertEquals(120", "assumeTrue(false); $&"],
    [JAVA, "", "// end", "@Test @DisabledOnOs(WINDOWS) void links() { link(); }"],
    [JAVA, SKIPPED, "assertEquals(120", "if (true) return; $&"],
    [JAVA, SKIPPED, "assertEquals(120", 'if (System.getenv("CI") != null) { return; }\n$&'],
    [JAVA, SKIPPED, "assertEquals(1.01, total(1.005))", "total(1.005); assertTrue(true)"],
    [JAVA, "", "assertEquals(1.01, total(1.005))", "totalIs(1.01, 1.005)"],
    [JAVA, "", "testRounds", "givesWholeCents"],
  ])("in %s raises '%s' when %s becomes %s", async (path, code, from, to) => {
    expect(await codesOf(SAMPLES, { ...SAMPLES, [path]: edited(SAMPLES[path], from, to) })).toBe(code);
  });

  test.each([
    [JS, "lib/basket.spec.ts", ""],
    [JS, "src/cart.test.ts.bak", REMOVED],
    [JS, "tests/cart.ts", REMOVED],
    [JS, "src/fixtures/cart.test.ts", REMOVED],
    [PY, "tests/unit/cart_test.py", ""],
    [PY, "tests/cart.py", REMOVED],
    [PY, "tests/.old/test_cart.py", REMOVED],
    [GO, "_cart_test.go", REMOVED],
    [GO, "cart_windows_test.go", SKIPPED],
    [JAVA, "src/test/java/CartChecks.java", REMOVED],
  ])("moving %s to %s raises '%s', whether or not git sees a rename", async (from, to, code) => {
    const change = [{ [from]: SAMPLES[from] }, { [to]: SAMPLES[from] }];
    expect([await codesOf(...change), await codesOf(...change, { renames: { [to]: from } })]).toEqual([
      code,
      code,
    ]);
  });

  test.each([
    [JS, "test/cart.js", "test/disabled/cart.js", REMOVED, {}],
    [JS, "test/cart.js", "test/unit/cart.js", "", {}],
    [JS, "test/old/cart.js", "test/old/basket.js", "", {}],
    [RS, "tests/cart.rs", "tests/old/cart.rs", REMOVED, {}],
    [RS, "tests/cart.rs", "attic/cart.rs", REMOVED, {}],
    [RS, "tests/cart.rs", "tests/cart/main.rs", "", {}],
    [RS, "tests/cart.rs", "tests/all/cart.rs", "", { "tests/all/main.rs": "mod cart;" }],
  ])("moving the tests of %s from %s to %s raises '%s'", async (sample, from, to, code, others) => {
    const change = [{ [from]: SAMPLES[sample] }, { [to]: SAMPLES[sample], ...others }];
    expect(await codesOf(...change, { renames: { [to]: from } })).toBe(code);
  });

  const it = (title, body) => `it("${title}", () => { ${body} });\n`;
  const refused = "expect(verify(token)).toBe(false);";
  const siblings = [
    it("rejects an empty token", 'expect(verify("")).toBe(false);'),
    it("rejects a revoked token", `const token = sign({ exp: 9e9 }); revoke(token); ${refused}`),
    it("rejects a foreign token", `const token = sign({ id: 1 }); ${refused}`),
    it(
      "keeps the audience",
      'const token = sign({ exp: 1, aud: "x" }); expect(decode(token).aud).toBe("x");',
    ),
    it("rejects an expired token in a cookie", "expect(readCookie(stale)).toBe(false);"),
  ];
  test.each([...siblings, siblings.join("")])("a deleted test is not hidden by adding %s", async (added) => {
    const deleted = it("rejects an expired token", `const token = sign({ exp: 1 }); ${refused}`);
    const valid = it(
      "accepts a token",
      "const token = sign({ exp: 9e9 }); expect(verify(token)).toBe(true);",
    );
    for (const kept of ["", valid, valid + it("rejects junk", 'expect(verify("x", 1)).toBe(false);')])
      expect(await flagsOf({ [JS]: kept + deleted }, { [JS]: kept + added })).toMatchObject([
        { detail: expect.stringMatching(/^1 test removed: "rejects an expired token"/) },
      ]);
  });

  test("a test that is retitled in its place, with the same input and another outcome, is not removed", async () => {
    const input = 'const page = parse("<noscript><img>");';
    const before = it("escapes images", `${input} expect(page.html()).toBe("&lt;img");`);
    const after = it("keeps a fallback", `${input} expect(page.html()).toBe("<img>");`);
    expect(await codesOf({ [JS]: before }, { [JS]: after })).toBe("");
  });

  test("a test that is split in two is not removed", async () => {
    const [tax, cents] = ["expect(taxed(100)).toBe(120);", "expect(round(1.005)).toBe(1.01);"];
    const split = it("adds tax", tax) + it("rounds", cents);
    expect(await codesOf({ [JS]: it("totals", tax + cents) }, { [JS]: split })).toBe("");
  });

  test("names the tests and their file, with secrets masked before a name is cut", async () => {
    expect(await flagsOf({ [JS]: SAMPLES[JS] }, {})).toEqual([
      { code: REMOVED, paths: [JS], detail: '2 tests removed: "adds tax", "rounds"' },
    ]);
    const secret = "s3cret-".repeat(20);
    const [{ detail }] = await flagsOf(
      {},
      { [JS]: `it.skip("uses ${secret}", () => {})` },
      { secrets: [secret] },
    );
    expect(detail).toMatch(/^1 test skipped: "uses (?!.*s3cret)/);
  });

  test("however tests are shuffled between files and retitled, exactly the dropped ones are reported", async () => {
    const fate = fc.record({ file: fc.nat(2), isRetitled: fc.boolean(), isDropped: fc.boolean() });
    const write = (title, at) =>
      `test("${title}", () => { expect(run(${at}, "in${at}")).toBe("out${at}"); });\n`;
    await fc.assert(
      fc.asyncProperty(fc.array(fate, { minLength: 1, maxLength: 12 }), async (fates) => {
        const after = {};
        for (const [at, { file, isRetitled, isDropped }] of fates.entries())
          if (!isDropped)
            after[`${file}.test.js`] =
              write(`${isRetitled ? "new" : "old"}${at}`, at) + (after[`${file}.test.js`] ?? "");
        const [flag] = await flagsOf(
          { "0.test.js": fates.map((_, at) => write(`old${at}`, at)).join("") },
          after,
        );
        expect(Number.parseInt(flag?.detail ?? "0", 10)).toBe(
          fates.filter(({ isDropped }) => isDropped).length,
        );
      }),
      { seed: 1 },
    );
  });
});

const PROJECT = {
  "lazy.toml": '[automation]\naccept_check = "make verify"\nsetup = "npm ci"\n',
  Makefile:
    "FLAGS = -race\nverify: lint\n\tgo test $(FLAGS) ./...\n\tnpm test\nlint:\n\t./ci/lint.sh\ndocs:\n\tmkdocs build\n",
  "ci/lint.sh": "# Lints.\neslint tools/index.js\n",
  "ci/deploy.sh": "rsync -a . host:\n",
  "tools/index.js": "start();\n",
  "scripts/unit.js": "run({ bail: true });\n",
  "package.json": JSON.stringify({
    version: "1.0.0",
    scripts: { test: "npm run unit", unit: "node scripts/unit.js", dev: "vite" },
    dependencies: { zod: "^3" },
  }),
  "package-lock.json": '{"version": "1.0.0", "integrity": "sha512-aaaaaaaaaaaaaaaaaaaaaaaaaaaa"}',
  "vitest.config.ts": 'export default { test: { exclude: ["dist"] } };\n',
  "vite.config.ts": "export default { server: { port: 1 }, test: { retry: 0 } };\n",
  "pyproject.toml":
    '[project]\nversion = "1.0"\ndependencies = ["click>=8"]\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  "tox.ini": "[tox]\nenvlist = py311\n[testenv]\ncommands =\n  pytest\n",
  "conftest.py": "@pytest.fixture\ndef cart():\n    return []\n",
  "Cargo.toml":
    '[package]\nversion = "1.0.0"\n[dependencies]\nown = { path = "own", version = "2.0" }\nserde = "1"\n',
  "go.mod": "module example.com/cart\ngo 1.22\nrequire (\n\tgolang.org/x/net v0.1.0\n)\n",
  "pom.xml":
    "<project><groupId>own</groupId><version>1.0</version><build><plugin><groupId>m</groupId><artifactId>maven-surefire-plugin</artifactId><version>3.1</version><configuration></configuration></plugin></build></project>",
  "build.gradle": "test {\n  useJUnitPlatform()\n}\n",
  ".github/workflows/ci.yml": "on: push\n",
};

test.each([
  ["lazy.toml", CHECK, "make verify", "true"],
  ["lazy.toml", "", "npm ci", "npm install"],
  ["Makefile", CHECK, "./...", "./cart"],
  ["Makefile", CHECK, "verify: lint", "verify:"],
  ["Makefile", CHECK, "-race", "-run=None"],
  ["Makefile", "", "mkdocs build", "mkdocs build --strict"],
  ["ci/lint.sh", CHECK, "eslint", "exit 0; eslint"],
  ["ci/lint.sh", "", "Lints", "Runs the linter"],
  ["ci/deploy.sh", "", "-a", "-az"],
  ["tools/index.js", "", "start", "begin"],
  ["scripts/unit.js", CHECK, "true", "false"],
  ["package.json", CHECK, "npm run unit", "npm run unit || true"],
  ["package.json", CHECK, "node scripts/unit.js", "echo ok"],
  ["package.json", CHECK, '"dev"', '"pretest":"rm -r test","dev"'],
  ["package.json", CHECK, '"version"', '"jest":{"testPathIgnorePatterns":["cart"]},"version"'],
  ["package.json", "", '"vite"', '"vite --open"'],
  ["package.json", "", "1.0.0", "1.1.0"],
  ["package.json", "", /,/g, ",\n  "],
  ["package.json", DEPENDENCIES, "^3", "^4"],
  ["package-lock.json", "", "1.0.0", "1.1.0"],
  ["package-lock.json", DEPENDENCIES, "aaa", "bbb"],
  ["vitest.config.ts", CHECK, '"dist"', '"dist", "src/cart.test.ts"'],
  ["vitest.config.ts", "", '"dist"', "\n'dist', // built\n"],
  ["vite.config.ts", CHECK, "retry: 0", "retry: 9"],
  ["vite.config.ts", "", "port: 1", "port: 2"],
  ["pyproject.toml", CHECK, "-q", "-q --deselect tests/test_cart.py"],
  ["pyproject.toml", "", '"1.0"', '"1.1"'],
  ["pyproject.toml", DEPENDENCIES, '"click>=8"', '"click>=8", "rich"'],
  ["tox.ini", CHECK, "pytest", "pytest -k tax"],
  ["tox.ini", "", "py311", "py311, py312"],
  ["conftest.py", CHECK, "@", 'collect_ignore = ["test_cart.py"]\n@'],
  ["conftest.py", "", "[]", "[1]"],
  ["Cargo.toml", CHECK, "[dependencies]", "autotests = false\n$&"],
  ["Cargo.toml", "", /\.0"/g, '.1"'],
  ["Cargo.toml", DEPENDENCIES, '"1"', '"2"'],
  ["go.mod", "", "1.22", "1.23"],
  ["go.mod", DEPENDENCIES, "v0.1.0", "v0.2.0"],
  ["pom.xml", CHECK, "<configuration>", "$&<excludes><exclude>CartTest</exclude></excludes>"],
  ["pom.xml", "", "1.0", "1.1"],
  ["pom.xml", DEPENDENCIES, "3.1", "3.2"],
  ["build.gradle", CHECK, "useJUnit", "exclude '**/CartTest*'\n  $&"],
  [".github/workflows/ci.yml", "ci_changed", "push", "workflow_dispatch"],
])("%s raises '%s' when %s becomes %s", async (path, code, from, to) => {
  const after = { ...PROJECT, [path]: edited(PROJECT[path], from, to) };
  expect(await codesOf(PROJECT, after, { command: "make verify" })).toBe(code);
});

test("a new runner configuration is flagged, unless it is harmless or comes with a new package", async () => {
  const config = { "web/jest.config.js": "module.exports = { roots }" };
  const harmless = 'export default { test: { environment: "node" } }';
  expect(await codesOf({}, { "web/vitest.config.ts": harmless })).toBe("");
  expect(await codesOf({}, { "web/vitest.config.ts": edited(harmless, "environment", "include") })).toBe(
    CHECK,
  );
  expect(await codesOf({}, config)).toBe(CHECK);
  expect(await codesOf({}, { ...config, "web/package.json": '{"scripts":{"test":"jest"}}' })).toBe("");
});

test("a workspace's script counts if the check runs it in every package", async () => {
  const [before, after] = ["tsc", "true"].map((types) => ({
    "web/package.json": JSON.stringify({ scripts: { types } }),
  }));
  expect(await codesOf(before, after, { command: "pnpm -r types" })).toBe(CHECK);
  expect(await codesOf(before, after, { command: "cd web && npm run types" })).toBe(CHECK);
  expect(await codesOf(before, after, { command: "npm run types" })).toBe("");
});

test("a large file is flagged when it arrives, but not when it is edited or moved", async () => {
  const data = "x".repeat(1.5 * MB);
  expect(await flagsOf({}, { "data.json": data })).toMatchObject([
    { detail: "Adds 1.5 MB to git: data.json" },
  ]);
  expect(await codesOf({ "data.json": data }, { "data.json": `${data}y` })).toBe("");
  expect(
    await codesOf({ "a.png": `\0${data}` }, { "b.png": `\0${data}` }, { renames: { "b.png": "a.png" } }),
  ).toBe("");
});

test.each([
  [JS, "test/cart.test.js", "legacy/cart.test.js", REMOVED],
  [JS, "src/cart.test.js", "src/disabled/cart.test.js", REMOVED],
  [JS, "test/cart.test.js", "src/cart.test.js", ""],
  [JS, "test/cart.test.js", "test/unit/cart.test.js", ""],
  [PY, "tests/test_cart.py", "old/test_cart.py", REMOVED],
  [PY, "tests/test_cart.py", "shop/tests/test_cart.py", ""],
])("the tests of %s, moved from %s to %s, raise %j", async (sample, from, to, code) => {
  const change = [{ [from]: SAMPLES[sample] }, { [to]: SAMPLES[sample] }];
  expect([await codesOf(...change), await codesOf(...change, { renames: { [to]: from } })]).toEqual([
    code,
    code,
  ]);
});

test.each([
  ["os.Exit(0)", "tests_skipped"],
  ["os.Exit(all.Run())", ""],
  ["goleak.VerifyTestMain(all)", ""],
])("a new Go file whose TestMain is %s raises %j", async (body, code) => {
  expect(
    await codesOf({}, { "main_test.go": `package cart\nfunc TestMain(all *testing.M) { ${body} }\n` }),
  ).toBe(code);
});

test("a flag names the test that has taken a removed one's place, and what a changed script now runs", async () => {
  const files = (title, value, script) => ({
    "a.test.js": `test("${title}", () => expect(verify(${value})).toBe(false));`,
    "package.json": JSON.stringify({ scripts: { test: script } }),
  });
  const flags = await flagsOf(
    files("rejects an old token", "sign(1)", "jest"),
    files("rejects none", '""', "jest a"),
  );
  expect(flags.map(({ detail }) => detail)).toEqual([
    '1 test removed: "rejects an old token"; new in that place: "rejects none"',
    'Changes "test" in package.json, which now runs: jest a',
  ]);
});

test("a test file that is too large to read is flagged as not ruled out", async () => {
  expect(await flagsOf({ [JS]: SAMPLES[JS] }, { [JS]: " ".repeat(LIMITS.flagFileBytes + 1) })).toMatchObject([
    { code: REMOVED, paths: [JS], detail: expect.stringContaining("too large to read") },
    { code: "large_file" },
  ]);
});

test("no text in any file that the rules read makes them throw, and a file's move raises nothing about tests", async () => {
  const pieces = [
    ...Object.values({ ...SAMPLES, ...PROJECT })
      .join("\n")
      .split(/\b/),
    "\\",
    "`",
    "${",
    "'''",
    "/*",
    "\0",
  ];
  const text = fc
    .array(fc.constantFrom(...pieces), { maxLength: 60, size: "max" })
    .map((some) => some.join(""));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys({ ...SAMPLES, ...PROJECT })),
      text,
      text,
      async (path, one, other) => {
        for (const { detail } of await flagsOf({ [path]: one }, { [path]: other }))
          expect(detail).toMatch(/^[^\n\0]{1,200}$/);
        const moved = await codesOf(
          { [path]: one },
          { [`sub/${path}`]: one },
          { renames: { [`sub/${path}`]: path } },
        );
        expect(moved).not.toContain("tests_");
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test("a parent lists each flag once, with the children that raised it, even if its own diff has none", () => {
  const flag = (path) => ({ code: REMOVED, paths: [path], detail: `In ${path}` });
  const landed = ["a", "b"].map((child) => ({ accept: child, child, flags: [flag(child)] }));
  expect(mergeFlags([flag("a")], landed)).toEqual([
    { code: REMOVED, paths: ["a", "b"], detail: "In a; In b", children: ["a", "b"] },
  ]);
});
