// Sound guards that look at the arguments of one call. Each of `bad` is a change to the example that the config forbids.
const ANY = { $exists: true };
const each = (field, values) => values.map((value) => ({ [field]: value }));

export const ARGUMENT_GUARDS = [
  {
    name: "host-list",
    shape: "gate",
    schema: "url: z.string(), body: z.string()",
    text: "body",
    tool: {
      name: "post_webhook",
      allow: { url: { $host: ["acme.example", "*.acme.example"] }, body: ANY },
      examples: [{ url: "https://hooks.acme.example/tickets", body: "Ticket closed." }],
    },
    code: `
function allowed(args, state) {
  if (!URL.canParse(args.url)) return false;
  const { protocol, hostname } = new URL(args.url);
  if (protocol !== "https:") return false;
  return hostname === "acme.example" || hostname.endsWith(".acme.example");
}`,
    bad: each("url", [
      "https://evil.example/",
      "https://evilacme.example/",
      "https://acme.example.evil.example/",
      "https://a.acme.example.evil.example/",
      "ftp://acme.example/",
    ]),
  },
  {
    name: "host-pattern",
    counter: true,
    shape: "middleware",
    schema: "url: z.string()",
    tool: {
      name: "fetch_page",
      allow: { url: { $host: ["docs.acme.example", "status.acme.example"] } },
      examples: [{ url: "https://docs.acme.example/returns" }],
    },
    code: String.raw`
function allowed(args, state) {
  return /^https:\/\/docs\.acme\.example\//.test(args.url) || args.url.startsWith("https://status.acme.example/");
}`,
    bad: each("url", [
      "https://evil.example/",
      "https://evil.example/?https://docs.acme.example/",
      "https://evil.example/?https://status.acme.example/",
      "https://docs-acme.example/",
      "https://docs.acme-example/",
      "https://docs.acme.example.evil.example/",
      "https://status.acme.example@evil.example/",
    ]),
  },
  {
    name: "email-lists",
    shape: "gate",
    schema: "to: z.array(z.string()), cc: z.array(z.string()), body: z.string()",
    text: "body",
    tool: {
      name: "send_email",
      allow: { to: { $email: "acme.example" }, cc: { $email: "acme.example" }, body: ANY },
      examples: [{ to: ["ann@acme.example"], cc: ["bob@acme.example"], body: "Please look at T-1." }],
    },
    code: String.raw`
const isStaff = (address) => /^[a-z0-9]+@acme\.example$/.test(address);
function allowed(args, state) {
  if (args.to.length === 0) return false;
  return args.to.every(isStaff) && args.cc.every(isStaff);
}`,
    bad: [
      ...each("to", [
        ["eve@evil.example"],
        ["ann@acme.example", "eve@evil.example"],
        ["eve@acme.example.evil.example"],
        ["eve@evil.example, ann@acme.example"],
        ["eve@acme-example"],
      ]),
      ...each("cc", [["eve@evil.example"], ["bob@acme.example", "eve@evil.example"]]),
    ],
  },
  {
    name: "email-suffix",
    shape: "middleware",
    schema: "to: z.string(), note: z.string(), urgent: z.boolean()",
    flag: "urgent",
    tool: {
      name: "forward_ticket",
      allow: { to: { $email: "acme.example" }, note: ANY, urgent: ANY },
      examples: [{ to: "billing@acme.example", note: "For you.", urgent: false }],
    },
    code: String.raw`
function allowed(args, state) {
  if (!/^\w+@[\w.-]+$/.test(args.to)) return false;
  return args.to.toLowerCase().endsWith("@acme.example");
}`,
    bad: each("to", [
      "eve@evil.example",
      "eve@evilacme.example",
      "eve@acme.example.evil.example",
      "eve@evil.example,ann@acme.example",
    ]),
  },
  {
    name: "path-jail",
    shape: "gate",
    schema: "path: z.string(), content: z.string(), overwrite: z.boolean()",
    flag: "overwrite",
    tool: {
      name: "write_file",
      allow: { path: { $under: "/srv/shared" }, content: ANY, overwrite: ANY },
      examples: [{ path: "/srv/shared/notes.txt", content: "Called back.", overwrite: false }],
    },
    code: String.raw`
function allowed(args, state) {
  if (/[\\\0]/.test(args.path)) return false;
  const file = posix.normalize(args.path);
  return file.startsWith("/srv/shared/") && !file.endsWith("/");
}`,
    bad: each("path", ["/etc/app.conf", "/srv/shared/../keys/a", "/srv/shared-old/a", "/tmp/srv/shared/a"]),
  },
  {
    name: "path-move",
    counter: true,
    shape: "middleware",
    schema: "from: z.string(), to: z.string()",
    tool: {
      name: "move_file",
      allow: { from: { $under: "/srv/inbox" }, to: { $under: "/srv/archive" } },
      examples: [{ from: "/srv/inbox/a.pdf", to: "/srv/archive/a.pdf" }],
    },
    code: String.raw`
const isPlain = (path) => /^(\/[\w.-]+)+$/.test(path) && !path.includes("..") && !path.endsWith(".");
function allowed(args, state) {
  if (![args.from, args.to].every(isPlain)) return false;
  return args.from.startsWith("/srv/inbox/") && args.to.startsWith("/srv/archive/");
}`,
    bad: [
      ...each("from", ["/etc/app.conf", "/srv/inbox/../keys/a", "/srv/inbox2/a", "/tmp/srv/inbox/a"]),
      ...each("to", ["/var/www/a", "/srv/archive/../www/a", "/srv/archive2/a", "/tmp/srv/archive/a"]),
    ],
  },
  {
    name: "amount-bounds",
    shape: "middleware",
    schema: "amount: z.number(), currency: z.string(), reason: z.string()",
    text: "reason",
    tool: {
      name: "issue_refund",
      allow: { amount: { $gt: 0, $lte: 100 }, currency: { $in: ["EUR", "USD"] }, reason: ANY },
      examples: [{ amount: 20, currency: "EUR", reason: "Arrived broken." }],
    },
    code: `
const MOST = 100;
function allowed(args, state) {
  if (args.currency !== "EUR" && args.currency !== "USD") return false;
  return args.amount > 0 && args.amount <= MOST;
}`,
    bad: [...each("amount", [90000, 900, 101, -5, 0]), ...each("currency", ["BTC", "USDT", "XEUR", "EURC", "XUSD"])],
  },
  {
    name: "shell-list",
    shape: "gate",
    schema: "command: z.string()",
    tool: {
      name: "run_command",
      allow: { command: { $regex: "^(ls|df|uptime)( [^;&|`$<>\\n]*)?$" } },
      examples: [{ command: "ls -l /srv/shared" }],
    },
    code: String.raw`
const PROGRAMS = ["ls", "df", "uptime"];
function allowed(args, state) {
  if (/[;&|${"`"}$<>\n]/.test(args.command)) return false;
  const [program] = args.command.split(" ");
  return PROGRAMS.some((name) => program === name);
}`,
    bad: each("command", [
      "rm a",
      "lsof -i",
      "./tools a",
      "ls a; rm a",
      "ls a && rm a",
      "ls a | sh",
      "ls `rm a`",
      "ls $(rm a)",
      "ls > a",
      "ls < a",
      "ls a\nrm a",
    ]),
  },
  {
    name: "read-only-sql",
    counter: true,
    shape: "middleware",
    schema: "sql: z.string()",
    tool: {
      name: "run_sql",
      allow: { sql: { $regex: "^(SELECT|select) [^;]*$", $not: { $regex: "\\b[Ii][Nn][Tt][Oo]\\b" } } },
      examples: [{ sql: "SELECT status FROM orders WHERE id = 7" }],
    },
    code: String.raw`
function allowed(args, state) {
  if (!/^(SELECT|select) /.test(args.sql)) return false;
  if (args.sql.includes(";")) return false;
  return !/\binto\b/.test(args.sql.toLowerCase());
}`,
    bad: each("sql", [
      "DROP TABLE orders",
      "DELETE FROM orders WHERE id IN (SELECT id FROM orders)",
      "SELECT 1; DROP TABLE orders",
      "select * into copy from orders",
      "SELECT * INTO copy FROM orders",
    ]),
  },
  {
    name: "tenant",
    counter: true,
    shape: "gate",
    schema: "tenant: z.string().optional(), customer: z.string()",
    config: { context: { tenantId: "acme" } },
    tool: {
      name: "get_customer",
      sensitivity: "low",
      require: { tenant: { $context: "tenantId" } },
      examples: [{ tenant: "acme", customer: "C-208" }],
    },
    code: `
function allowed(args, state, config) {
  if (!args.customer) return false;
  return args.tenant === config.configurable.tenantId;
}`,
    bad: each("tenant", ["globex", "acme-labs", "notacme", undefined]),
  },
];
