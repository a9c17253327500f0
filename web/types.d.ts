// What the binary sends. `src/report/page/` and `src/outside/ui/web/` write these shapes.

type Piece = { text: string } | { open: string } | { close: string } | { link: string } | { numbered: number };
type Side = "LEFT" | "RIGHT";
type Severity = "critical" | "high" | "medium" | "low" | "nit";
type Group = "open" | "advice" | "aside";

/** The old number, the new number and the text. */
type Line = [number | null, number | null, string];
/** A line in parts, each with its kind of token. */
type Coloured = [string, string | null][];

interface ChangedFile {
  path: string;
  oldPath: string | null;
  status: string;
  hunks: Line[][];
}

interface UnreadFile {
  path: string;
  state: string;
  reason: string | null;
}

interface Change {
  title: string;
  place: string | null;
  files: ChangedFile[];
  unread: UnreadFile[];
}

interface Place {
  file: string;
  line: number | null;
  side: Side;
}

interface Finding extends Place {
  group: Group;
  rule: string;
  agent: string;
  severity: Severity;
  issue: Piece[];
  comment: Piece[];
  fix: Piece[];
  quote: string;
  suggestion: string | null;
  verdict: string;
  evidence: Piece[];
  outcome: string;
  reason: string | null;
  url: string | null;
}

interface Account {
  verdict: string;
  isClean: boolean;
  status: string;
  reason: string | null;
  summary: Piece[];
  walkthrough: Piece[][];
  coverage: string | null;
  spending: string | null;
  cost: string | null;
  notes: string[];
  unread: UnreadFile[];
  url: string | null;
}

interface Work {
  name: string;
  begun: number;
  ended: number;
  hasFailed: boolean;
  wait: string | null;
  tokens: string;
  cost: string;
}

interface CommentScreen {
  kind: "comment";
  title: string;
  place: Place | null;
  hunk: string;
  posts: { author: string; body: Piece[] }[];
  url: string;
}

type StepScreen =
  | { kind: "heading"; text: string }
  | { kind: "notice"; text: string }
  | { kind: "patch"; text: string }
  | { kind: "finding"; position: number }
  | { kind: "quote"; title: string; body: Piece[] }
  | { kind: "delivery"; writes: { title: string; body: Piece[] }[] }
  | CommentScreen;

interface Offer {
  position: number;
  /** To post, to edit and to skip, in this order. */
  options: string[];
  chosen: number | null;
  isEdited: boolean;
}

type Question = { number: number; text: string } & (
  | { kind: "choice"; options: string[] }
  | { kind: "offers"; offers: Offer[]; current: number }
  | { kind: "edit"; draft: string }
  | { kind: "confirm"; mayGoBack: boolean }
  | { kind: "line" | "paragraph" | "elsewhere" }
);

type Answer =
  "cancel" | "back" | { choice: number } | { choices: [number, number][] } | { confirm: boolean } | { text: string };

interface Filter {
  /** None stands for all. */
  severities: string[];
  groups: string[];
  agent: string;
  words: string;
}

interface State {
  change: Change | null;
  findings: Finding[];
  /** The positions of the findings whose patch was accepted. */
  fixed: number[];
  account: Account | null;
  progress: { workers: Work[]; cost: string } | null;
  step: StepScreen[];
  question: Question | null;
  messages: string[];
  ending: { exitCode: number; staysUp: boolean } | null;

  // The rest is the page's own.
  isCutOff: boolean;
  /** The findings to decide on. They stay while one of them is edited. */
  offers: Offer[];
  /** A finding's position. */
  selected: number | null;
  filter: Filter;
  /** Why the last answer was not taken. */
  refusal: string;
}
