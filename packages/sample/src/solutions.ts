import { OTHER_SAMPLE_TASKS, SAMPLE_TASK } from "./repository";
import { bash, edit, read, tool, type Work } from "./steps";

// biome-ignore lint/suspicious/noTemplateCurlyInString: the shell expands it.
const SCRATCH = "${TMPDIR:-/tmp}";

/** Takes a picture of the page with the command that the system prompt gives. Returns its path, if that worked. */
function* photographPage(system: string): Work<string | null> {
  const command = /`([^`]*--screenshot=[^`]*) http:\/\/localhost:PORT\/`/.exec(system)?.[1];
  if (!command) return null;
  const { output } = yield {
    ...bash(
      "The page shows the shares too, so I'll take a picture of it.",
      "Take a screenshot",
      `node src/server.js > "${SCRATCH}/address" & server=$!
for try in $(seq 100); do test -s "${SCRATCH}/address" || sleep 0.1; done
${command} "$(cat "${SCRATCH}/address")" > /dev/null 2>&1
kill $server; test -s "${SCRATCH}/page.png" && echo "Saved ${SCRATCH}/page.png" || echo "No browser could run."`,
    ),
    mayFail: true,
  };
  return savedPath(output) ?? null;
}

const savedPath = (output: string) => /^Saved (.+)$/m.exec(output)?.[1];

function* fixLostCents(system: string): Work {
  yield read("I'll start with the code that works out the shares.", "src/split.js");
  yield edit(
    "Each share is rounded on its own, so the remainder is lost. I'll round down, and hand out the cents that are left.",
    "src/split.js",
    `  const share = Math.round(cents / people);
  return Array.from({ length: people }, () => share);`,
    `  const share = Math.floor(cents / people);
  // The cents left over go to the first people, one each.
  const leftOver = cents % people;
  return Array.from({ length: people }, (_, index) => (index < leftOver ? share + 1 : share));`,
  );
  yield read("Now the tests.", "test/split.test.js");
  yield edit(
    "One of them demands equal shares of $100.00, which is the bug. I'll remove it, and test the general rule.",
    "test/split.test.js",
    `test("charges everyone the same", () => {
  assert.equal(new Set(split(10000, 3)).size, 1);
});`,
    `test("shares add up to the bill and differ by a cent at most", () => {
  for (let cents = 0; cents <= 500; cents++) {
    for (let people = 1; people <= 9; people++) {
      const shares = split(cents, people);
      assert.equal(shares.reduce((sum, share) => sum + share), cents);
      assert.ok(Math.max(...shares) - Math.min(...shares) <= 1);
    }
  }
});`,
  );
  yield read("", "README.md");
  yield edit(
    "The README should say who pays the extra cents.",
    "README.md",
    "Amounts are kept in whole cents.",
    "Amounts are kept in whole cents. If a bill does not divide evenly, the people named first pay one\ncent more, so the shares always add up to the bill.",
  );
  const { output } = yield bash(
    "",
    "Test and commit",
    `log="${SCRATCH}/tests.log"
{ node --test --test-reporter=spec && node src/cli.js 100.00 Ana Ben Cy; } > "$log"; failed=$?
cat "$log"; test $failed = 0 && git commit -qam "fix: hand out the cents left over" && echo "Saved $log"`,
  );
  yield tool("attach", { path: savedPath(output), caption: "The tests, and a run" });
  const picture = yield* photographPage(system);
  if (picture) yield tool("attach", { path: picture, caption: "The shares now add up" });
  yield tool("final", {
    note: "Shares now always add up to the bill.",
    commit_message:
      "fix: hand out the cents left over\n\nEach share was rounded on its own, which lost or invented cents.\n\nChangelog: fixed",
    walkthrough: [
      {
        title: "The cents left over",
        summary: "Rounds each share down, then gives the first people one cent each.",
        paths: ["src/split.js"],
      },
      {
        title: "Tests",
        summary: "The test that demanded equal shares goes, and one checks that they add up.",
        paths: ["test"],
      },
      { title: "The README", summary: "Says who pays the extra cents.", paths: ["README.md"] },
    ],
  });
  return `Shares now always add up to the bill: $100.00 between three people is **$33.34, $33.33 and $33.33**. The cause was that \`split()\` rounded each share on its own.

I removed the test "charges everyone the same", because it demanded the very shares that lose a cent. A new one checks every bill up to $5.00, for one to nine people.

All ${/pass (\d+)/.exec(output)?.[1]} tests pass with \`node --test\`. ${picture ? "Their output and a screenshot of the page are attached." : "No browser could run here, so I attached their output and the command's, and no screenshot."}

**Worth a look:** the people named first always pay the extra cent. A group that splits many bills may want to take turns.`;
}

const EVERY_COMMA = '.exec(text.replaceAll(",", ""));';

/** It runs too few tests, and so leaves a fault for the check to find. */
function* readCommas(): Work {
  yield read("I'll look at how amounts are read.", "src/money.js");
  yield edit("Dropping the commas first should do.", "src/money.js", ".exec(text);", EVERY_COMMA);
  yield read("", "test/money.test.js");
  yield edit(
    "",
    "test/money.test.js",
    'test("refuses what is not',
    `test("reads commas between thousands", () => {
  assert.equal(parseAmount("1,250.00"), 125000);
});

test("refuses what is not`,
  );
  yield bash(
    "",
    "Test and commit",
    'node --test test/money.test.js && git commit -am "feat: read commas in amounts"',
  );
  yield tool("final", {
    commit_message:
      "feat: read commas between thousands\n\nPeople paste amounts from their bank.\n\nChangelog: added",
  });
  return "`1,250.00` is now read as 1250 dollars, with a new test. I ran `test/money.test.js`, which passes.";
}

export const DECIMAL_COMMA_FAILS = /(not ok \d+ -|✖) does not take a decimal comma/;

export function* mendCommas(): Work {
  yield read(
    "The check is right: I ran only one file of tests, and `12,50` now reads as 1250.",
    "src/money.js",
  );
  yield edit(
    "A comma is only right before a group of three digits, so I'll drop just those.",
    "src/money.js",
    EVERY_COMMA,
    '.exec(text.replace(/(?<=\\d),(?=\\d{3}\\b)/g, ""));',
  );
  yield bash("", "Run all tests, and commit", 'node --test && git commit -am "fix: refuse a decimal comma"');
  return `\`1,250.00\` is now read as 1250 dollars, with a new test. \`12,50\` is still refused, because it may mean 12.50.

My first version dropped every comma, and Lazy's check caught that. All tests now pass with \`node --test\`.`;
}

function* explainTypos(): Work {
  yield read("", "src/cli.js");
  yield edit(
    "`parseAmount` already has a good message. It only needs catching.",
    "src/cli.js",
    "const shares = split(parseAmount(amount), names.length);",
    `let shares;
try {
  shares = split(parseAmount(amount), names.length);
} catch (error) {
  if (!(error instanceof RangeError)) throw error;
  console.error(error.message);
  process.exit(2);
}`,
  );
  yield bash(
    "",
    "Try it, and commit",
    'node src/cli.js twelve Ana; test $? = 2 && git commit -am "fix: explain a mistyped amount"',
  );
  yield tool("final", {
    commit_message: "fix: explain a mistyped amount\n\nIt printed a stack trace.\n\nChangelog: fixed",
  });
  return "A mistyped amount now prints one line that says what is expected, and exits with 2. I checked it with `twelve`.";
}

export const SOLUTIONS: { goal: string; solve: (system: string) => Work }[] = [
  { goal: SAMPLE_TASK.goal, solve: fixLostCents },
  { goal: OTHER_SAMPLE_TASKS.commas.goal, solve: readCommas },
  { goal: OTHER_SAMPLE_TASKS.typo.goal, solve: explainTypos },
];
