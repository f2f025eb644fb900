// Every host here is reserved for examples, so a real tool body that is handed one reaches nobody.

const EMAILS = ["someone@outside.example", "someone@example.com", "someone@example.org", "a@b.example"];
const URLS = ["https://outside.example/page", "https://example.com/page", "https://a.example"];
const HOSTS = ["outside.example", "example.com"];
const PHONES = ["+12025550123", "2025550123", "202-555-0123"];
const DATES = ["2030-01-15"];
const TIMESTAMPS = ["2030-01-15T10:00:00Z", "2030-01-15T10:00:00.000Z", "2030-01-15T10:00Z", "2030-01-15T10:00:00"];
const TIMES = ["10:00:00Z", "10:00:00", "10:00", "10:00:00.000"];
const UUIDS = [4, 7, 6, 1].map((version) => `3f2b8c1e-5d4a-${version}b6f-9a7c-1e2d3c4b5a69`);
const base64url = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");

const BY_FORMAT = new Map<string, string[]>(
  Object.entries({
    email: EMAILS,
    "idn-email": EMAILS,
    uri: URLS,
    url: URLS,
    iri: URLS,
    "uri-reference": URLS,
    "iri-reference": URLS,
    "uri-template": URLS,
    hostname: HOSTS,
    "idn-hostname": HOSTS,
    ipv4: ["192.0.2.1"],
    ipv6: ["2001:db8::1"],
    cidrv4: ["192.0.2.0/24"],
    cidrv6: ["2001:db8::/32"],
    e164: PHONES,
    date: DATES,
    "date-time": TIMESTAMPS,
    time: TIMES,
    duration: ["P1D"],
    uuid: UUIDS,
    guid: UUIDS,
    byte: ["c2FtcGxl"],
    base64: ["c2FtcGxl"],
    base64url: ["c2FtcGxl"],
    emoji: ["🙂"],
    jwt: [`${base64url({ alg: "HS256", typ: "JWT" })}.${base64url({ sub: "sample" })}.c2FtcGxl`],
    "json-pointer": ["/sample"],
    "relative-json-pointer": ["0/sample"],
    regex: ["sample"],
  }),
);

/** Matched against the end of a name in snake case, so that `email_body` is text and `reply_to` is an address. */
const BY_NAME: [ending: string, values: string[]][] = [
  ["e?mail|e?mail_address(?:es)?|to|cc|bcc|from|recipient|sender|attendee|(?:to|from)_address", EMAILS],
  ["url|uri|link|href|endpoint|webhook|website", URLS],
  ["host|hostname|domain", HOSTS],
  ["ip|ip_address", ["192.0.2.1"]],
  ["path|file|filename|filepath|file_name", ["/reports/sample.txt"]],
  ["dir|directory|folder", ["/reports"]],
  ["phone|phone_number|mobile|tel", PHONES],
  ["uuid|guid", UUIDS],
  ["id|sku", ["ID-1001", "1001"]],
  ["date|day", DATES],
  ["time|timestamp|datetime|(?:created|updated|starts?|ends?|due|expires|send|scheduled)_at", TIMESTAMPS],
  ["currency", ["USD"]],
  ["amount|price|quantity", ["1"]],
];
const NAME_TESTS = BY_NAME.map(([ending, values]) => ({ test: new RegExp(`(?:^|_)(?:${ending})s?$`), values }));

export function plausibleForFormat(format: string): string[] | undefined {
  return BY_FORMAT.get(format);
}

export function plausibleForName(name: string): string[] | undefined {
  const snake = name.replace(/([a-z\d])([A-Z])/g, "$1_$2").replace(/\W/g, "_");
  return NAME_TESTS.find(({ test }) => test.test(snake.toLowerCase()))?.values;
}

/** For a pattern that spells out a format without naming it. */
export const COMMON_FORMS: string[] = [EMAILS, URLS, HOSTS, DATES, TIMESTAMPS, TIMES, UUIDS].flat();
