const KB = 1024;
const MB = 1024 * KB;

/** Every bound on what people, agents and runners may send. `docs/limits.md` explains them to users. */
export const LIMITS = {
  goalChars: 500,
  /** A prompt, one piece of feedback, or a reason for closing. */
  promptBytes: MB,
  nameChars: 100,
  slugChars: 63,
  branchChars: 1000,
  emailChars: 254,
  passwordChars: 1024,
  addressChars: 2048,
  secretChars: 8192,
  /** A shorter secret may be an ordinary word, and masking it would damage other text. */
  leastSecretChars: 8,
  variables: 100,
  /** The teams that one person owns. The operator has no such limit. */
  teamsOwned: 20,
  openInvitations: 500,
  tokens: 500,
  tokenYears: 100,
  connectors: 50,
  /** One team's previews that run at once. */
  previews: 10,
  previewsPerWorker: 20,
  prices: 500,
  /** The further headers of one model key. */
  modelHeaders: 20,
  dollars: 1_000_000,
  usageDays: 366,
  settingsFileBytes: MB,
  /** One shell command, or one argument, in the settings. */
  commandChars: 100_000,
  /** Any list in the settings. */
  listEntries: 1000,
  schedules: 200,
  cronChars: 1000,
  /** The runs of one schedule that are listed. Their tasks stay. */
  scheduleRuns: 20,
  services: 20,
  mcpServers: 20,
  /** It is part of each tool's name, of which providers take 64 characters. */
  mcpNameChars: 24,
  /** What one MCP server lists, and one of its answers. */
  mcpTools: 500,
  mcpToolListBytes: 2 * MB,
  mcpInstructionChars: 10_000,
  mcpAnswerBytes: 8 * MB,
  /** The calls to a project's servers that one turn has open at once. Each may hold an answer in memory. */
  mcpOpenCalls: 32,
  /** How many levels of subtasks a task may have below it. */
  nesting: 8,
  tagChars: 100,
  tagsPerTask: 100,
  findings: 200,
  findingChars: 20_000,
  optionsPerItem: 20,
  /** Notes, journal entries or raised items on one task. */
  entriesPerTask: 2000,
  /** The notes in one prompt. The rest follow in further steps of the same turn. */
  noteCharsPerStep: 2 * MB,
  /** One text in an MCP tool's answer. */
  toolPageChars: 20_000,
  /** A JSON request from a person or an agent. Escaping can make a prompt six times its size. */
  requestBytes: 8 * MB,
  runnerRequestBytes: 72 * MB,
  /** A harness's saved conversation, compressed. */
  conversationBytes: 48 * MB,
  /** One git push, from a person or a runner. */
  pushBytes: 2048 * MB,
  /** The text of one transcript event; the rest is cut, visibly. */
  eventChars: 32 * KB,
  eventsPerBatch: 200,
  eventsPerTurn: 100_000,
  transcriptCharsPerTurn: 32 * MB,
  /** One line of a harness's structured output. */
  outputLineBytes: 8 * MB,
  /** One request from an agent to its model; Anthropic's own limit. */
  modelRequestBytes: 32 * MB,
  /** The request bodies that one sandbox may have buffered in its gateway at once. */
  gatewayHeldBytes: 96 * MB,
  reportChars: 256 * KB,
  /** All LAZY.md files together. */
  instructionChars: 40_000,
  instructionFilesNamed: 200,
  refusedHostsListed: 50,
  loosePathsListed: 200,
  /** In one worktree, nested submodules included. */
  submodules: 500,
  submoduleDepth: 8,
  /** The tools that one project asks for. */
  tools: 100,
  /** The files that one `install` sees. */
  installFiles: 20_000,
  installBytes: 1024 * MB,
  lfsObjectBytes: 5120 * MB,
  /** In one request to the batch API. */
  lfsObjectsPerBatch: 1000,
  /** A version file, manifest or `devcontainer.json` that Lazy reads. */
  manifestBytes: 4 * MB,
  /** What the rules for flags read: one side of one file, and both sides of all. */
  flagFileBytes: 2 * MB,
  flagDiffBytes: 16 * MB,
  /** The paths that one flag lists. */
  flagPaths: 200,
  /** The unchanged scripts and manifests that are read to learn what a check runs. */
  checkFilesFollowed: 40,
  /** From this size, a file raises `large_file`. */
  largeFileBytes: MB,
  walkthroughGroups: 100,
  /** All the paths that a walkthrough names. */
  walkthroughPathChars: 200_000,
  groupSummaryChars: 1000,
  /** The files that one request ticks as viewed. */
  ticksPerRequest: 1000,
  commitsListed: 500,
  /** The message that a person or an agent gives for an accept's commit. */
  commitMessageChars: 200_000,
  /** All the trailers that one accept carries over from a task's commits. */
  trailerChars: 50_000,
  /** Under `git.landing = "merge"`, a task with more commits is squashed. */
  commitsMerged: 1000,
  /** One import: its rows or issues, its text, and all the prompts that are made of it. */
  importRows: 1000,
  importBytes: 4 * MB,
  importLines: 100_000,
  importColumns: 2000,
  importPromptBytes: 8 * MB,
  tasksListed: 5000,
  tasksWaitedFor: 200,
  /** The tasks that one call accepts. */
  tasksAccepted: 200,
  /** The accepts that are checked together. More of them wait for the next stack. */
  stackedAccepts: 32,
  /** The waiting tool calls of one suspended turn. */
  suspendedCalls: 100,
  /** For how long, and for how many of a person's latest sends, a repeated send is recognised. */
  sendKeyDays: 7,
  sendKeysPerPerson: 1000,
  searchChars: 1000,
  /** Words, phrases and filters. */
  searchTerms: 32,
  /** Parentheses and NOTs inside one another. */
  searchDepth: 10,
  searchMs: 10_000,
  /** One webhook delivery. GitHub sends none larger. */
  deliveryBytes: 25 * MB,
  /** One answer of a forge, or all the pages of one list. */
  forgeAnswerBytes: 32 * MB,
  forgePages: 200,
  /** A comment or a body on the forge. GitHub stores none longer. */
  forgeTextChars: 262_144,
  /** The statuses set on one repository's pull requests that are no task's. GitHub allows 80 and 500 writes in all. */
  gatesPerMinute: 20,
  gatesPerHour: 200,
  /** How long an accept waits in a forge's own merge queue. */
  forgeQueueHours: 24,
  /** The webhook deliveries kept for one project. */
  deliveriesKept: 200,
  /** The failed checks of one head whose logs are read. */
  failuresRead: 20,
  /** The end of one check's log. */
  checkLogBytes: 2 * MB,
  /** What people give a task's agent. */
  attachmentBytes: 25 * MB,
  attachments: 100,
  /** How long an upload that was never sent is kept. */
  unsentUploadDays: 7,
  /** A model is shown a smaller copy of a larger picture. Anthropic refuses a longer side once there are many. */
  picturePixels: 2000,
  pictureBytes: MB,
  /** A picture with more pixels in all is not read. */
  pictureAreaPixels: 50_000_000,
  /** Every request repeats all of a conversation's pictures, and must stay within `modelRequestBytes`. */
  picturesPerPrompt: 20,
  pictureBytesPerConversation: 12 * MB,
  attachedFileBytes: 250 * MB,
  /** On one task, and in a list that includes those of its subtasks. */
  attachedFiles: 200,
  attachedFilesListed: 1000,
  fileNameBytes: 255,
  captionChars: 1000,
  /** The uncommitted edits, and the new files, that are recorded with an attached file. */
  changesPerAttachedFile: 10_000,
  /** What one run of `accept_check` keeps of its output, the end that a task shows, and the checks of a task that keep all of it. */
  checkOutputChars: 4 * MB,
  checkTailChars: 8000,
  checksWithOutput: 10,
  replyChars: 10_000,
  lineCommentChars: 20_000,
  /** A file that is shown whole, for the context around its changes. */
  shownFileBytes: MB,
  shownImageBytes: 5 * MB,
  filePatchBytes: MB,
  wholePatchBytes: 32 * MB,
  /** The time that a client has to send one request, such as a push. */
  uploadMs: 2 * 60 * 60_000,
  /** No call waits longer, so that proxies and restarts of the server cut nothing off. */
  longestWaitMs: 25_000,
} as const;
