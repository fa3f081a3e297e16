import fc from "fast-check";
import { expect, test } from "vitest";
import { checkLayer } from "./check-layer";

const check = (text, layer = "file") => checkLayer({ file: "", configuration: "", [layer]: text }, layer);

test.each([
  ["setup = “npm ci”", '“ is a curly quote. Use straight quotes, as in "text"'],
  ['setup = "npm ci”', "” is a curly quote"],
  ["setup = [‘a’]", "‘ is a curly quote"],
  ["setup = `npm ci`", "` is no quote"],
  ['setup\u00A0= "a"', "column 6 holds a no-break space (U+00A0). Type a plain space in its place"],
  ["timeout = 1\u202F000", "column 12 holds a no-break space (U+202F)"],
  ['\u3000setup = "a"', "column 1 holds a special space (U+3000)"],
  ['setup = "a"\u200B', "column 12 holds an invisible character (U+200B). Delete it"],
  ['setup ＝ "a"', "＝ (U+FF1D), which only looks like =. Type that in its place"],
  ["timeout = –1", "which only looks like -"],
  ['s\u0435tup = "a"', "(U+0435), which no key has"],
  ["resume = True", 'TOML has no True: write true, in lower case, or "True" if you mean the text'],
  ["resume = yes # please", "TOML has no yes: write true"],
  ["mode = off", 'write false, in lower case, or "off"'],
  ["setup = None", "delete the line to keep the default"],
  ["setup = npm ci && npm test # all", 'text needs quotes. Write "npm ci && npm test"'],
  ["setup = true-ish", 'Write "true-ish"'],
  ["setup = ./setup.sh", '"./setup.sh"'],
  ["setup = C:\\tools\\a.bat", "Write 'C:\\tools\\a.bat'"],
  ['hosts = ["a.test", b.test]', 'Write "b.test"'],
  [
    "tools = { node = 22.1.0 }",
    '22.1.0 is no number. Write digits alone, as in 1500, or put text in quotes: "22.1.0"',
  ],
  ["timeout = 1,000", "1,000 is no number"],
  ["setup =", "a value is missing"],
  ['setup = "C:\\Users\\me"', "a backslash in double quotes begins an escape. Use single quotes"],
  ['setup = "grep \\d"', "a backslash in double quotes"],
  ["setup: npm ci", 'TOML has = where YAML has a colon. Write setup = "npm ci"'],
  ["agent:", "Write [agent]"],
  ['setup = "npm ci', "a quote is not closed"],
  ['setup = "echo "hi" there"', "a quote inside the text ends it early"],
  ['setup = "a",', "no comma ends a line"],
  ['hosts = ["a" "b"]', "a comma or a closing bracket is missing"],
  ["// A comment", "a comment begins with #"],
  ["[automation]", "there twice"],
  ["[agent", "a section's name goes in brackets"],
  ["accept check = 1", "a key has no spaces"],
  ["```toml", "Markdown's fence"],
  ['setup_timeout = "６０"', "automation.setup_timeout: it holds the full-width ６ (U+FF16)"],
  ["<<<<<<< HEAD", "conflict marker"],
])("%j is named with its cause and its fix, in the file and in the Configuration", (line, words) => {
  for (const [layer, name] of [
    ["file", "lazy.toml"],
    ["configuration", "Configuration"],
  ])
    for (const end of ["", "\n", "\r\n"]) {
      const [fault, ...more] = check(`[automation]${end || "\n"}${line}${end}`, layer).faults;
      expect([fault, more]).toEqual([expect.stringContaining(words), []]);
      expect(fault).toContain(`${name}, line 2: `);
    }
});

test.each([
  ['"npm\u00A0ci"', [expect.stringContaining("line 2: automation.setup: it holds a no-break space")]],
  ['"run C:\\tools\\new"', [expect.stringContaining("read as an escape")]],
  ['"echo “hi” 👩‍💻"', []],
])("the valid text %j is warned of only if it hides something", (value, warnings) => {
  expect(check(`[automation]\nsetup = ${value}`)).toEqual({ faults: [], warnings });
});

test("whatever is typed gets a short message of one line, and the quoting that it proposes is valid", () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom(..."ab1 =:,.\"'\\#[]{}“\u00A0\n") }),
    (typed) => {
      const [fault = ""] = check(`[automation]\nsetup = x${typed}`).faults;
      expect(fault).toMatch(/^.{1,400}$/);
      const [, proposed] = /needs quotes\. Write (.*)\.$/.exec(fault) ?? [];
      if (proposed) expect(check(`[automation]\nsetup = ${proposed}`).faults).toEqual([]);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 500 });
});
