// Tells keys from settings. A key that is taken for a setting reaches the agent, and a setting that is taken for a key
// gets a dummy value and may turn a guard on. So both the words of the name and the look of the value count.

const KEY_WORD = /(KEYS?|TOKEN|SECRETS?|PASSW(OR)?DS?|CREDENTIALS?)\d*$|^(PASS|PWD?|PASSPHRASE|PASSCODE|CREDS)$/;
/** These words name a key only at the end of a name. */
const LAST_KEY_WORD = /^(AUTH|AUTHORIZATION|BEARER|DSN|PAT|PIN|SALT|PEPPER|JWT|HMAC|COOKIE|MNEMONIC|TOKENS|SK)$/;
const SETTING_WORD =
  /^(URL|URI|ENDPOINT|HOST|PORT|PATH|FILE|DIR|NAME|MODE|TYPE|KIND|METHOD|POLICY|STRATEGY|PROVIDER|HEADER|PREFIX|FIELD|FORMAT|ALGORITHM|REGION|VERSION|LIMIT|BUDGET|LENGTH|SIZE|COUNT|TTL|TIMEOUT|EXPIRY|IN|DAYS|HOURS|MINUTES|SECONDS|MS|APPROVAL|SCOPES?|ISSUER|AUDIENCE)$/;
const FLAG_NAME =
  /^(USE|ENABLE|DISABLE|SKIP|REQUIRE|ALLOW|IS|HAS|SHOULD|FORCE|AUTO|BYPASS|NO)_|_(ENABLED?|DISABLED?|REQUIRED|ONLY)$|^(DEBUG|VERBOSE|DRY_RUN)$/;
const DATA_KEY = /(^|_)(SORT|PARTITION|PRIMARY_SORT|CACHE|TEXT|STATE|INPUT|OUTPUT|MEMORY|JIRA_PROJECT)_KEYS?$/;
const FLAG_VALUE = /^(true|false|yes|no|on|off|none|always|never|enabled|disabled|required|optional|[01])$/i;
const CREDENTIAL_IN_TEXT = /\b(Bearer|Basic) [\w+/=.~-]*[\d=][\w+/=.~-]*|-----BEGIN [A-Z ]*PRIVATE KEY/;

/** The prefixes that vendors publish, which say nothing about one key. */
export const VENDOR_PREFIX =
  /^(sk-(ant-(api\d\d-)?|proj-|svcacct-|or-v1-|lf-)?|pk-lf-|[spr]k_(live_|test_)?|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|AKIA|ASIA|AIza|ya29\.|GOCSPX-|SG\.|tvly-(dev-|prod-)?|lsv2_(pt|sk)_|hf_|gsk_|xai-|pplx-|pcsk_|fc-|re_|r8_|npm_|ntn_|secret_|lin_api_|shpat_|sb_secret_|sbp_|dop_v1_|Bearer |Basic )/;
export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
export const URL_PARTS = /^([a-z][a-z\d+.:-]*:\/\/)(?:(\S*)@(?=[^@]*$))?([^/?#\s]*)([^?#\s]*)(\S*)$/i;
/** A pair in a query, a connection string or a list of headers. */
const PAIR = /([\w.-]+)(=)([^&;,\s]+)/g;

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toUpperCase()
    .split(/[^A-Z\d]+/);
}

export function isFlagName(name: string): boolean {
  return FLAG_NAME.test(name) && !KEY_WORD.test(wordsOf(name).at(-1) ?? "");
}

export function isKeyName(name: string): boolean {
  const words = wordsOf(name);
  const last = words.at(-1) ?? "";
  if (isFlagName(name) || SETTING_WORD.test(last) || DATA_KEY.test(name) || /(^|_)(MAX|MIN|NUM)_.*TOKENS?$/.test(name))
    return false;
  return words.some((word) => KEY_WORD.test(word)) || LAST_KEY_WORD.test(last);
}

function piecesOf(text: string): string[] {
  return text.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
}

/** Whether a text holds a run of characters that nobody would type, unlike `gpt-4o-2024-08-06` or `OrdersTable2024`. */
export function looksRandom(text: string): boolean {
  // Base64 and generated passwords have punctuation among their letters.
  const joined = /^(?=.*[a-z])(?=.*[A-Z])\S{16,}$/.test(text) ? text.replace(/[^A-Za-z\d]/g, "") : "";
  if (joined.length >= 14 && joined.length / piecesOf(joined).length < 2.7) return true;
  return (text.match(/[A-Za-z\d]{12,}/g) ?? []).some((run) => {
    if (/^[\da-f]{20,}$/i.test(run) && /[a-f]/i.test(run)) return true;
    const pieces = piecesOf(run);
    return pieces.length >= 5 && run.length / pieces.length < (run.length >= 20 && /\d/.test(run) ? 4.5 : 3);
  });
}

export function isKeyParameter(name: string, value: string): boolean {
  return /^(sig|signature|code)$/i.test(name) || isKey(name, value);
}

/** Whether a part of an address is the kind that grants access, as the end of a webhook's does. */
export function isKeySegment(segment: string): boolean {
  return UUID.test(segment) || looksRandom(segment) || (VENDOR_PREFIX.test(segment) && segment.length >= 16);
}

export function parseStructure(value: string): object | undefined {
  try {
    return /^[[{]/.test(value) ? JSON.parse(value) : undefined;
  } catch {
    return undefined;
  }
}

function holdsKey(name: string, data: unknown): boolean {
  if (typeof data === "string") return data !== "" && isKey(name, data);
  if (typeof data !== "object" || data === null) return false;
  return Object.entries(data).some(([key, value]) => holdsKey(Array.isArray(data) ? name : key, value));
}

export function isKey(name: string, value: string): boolean {
  if (FLAG_VALUE.test(value)) return false;
  if (/^\d{1,7}$/.test(value)) return /(^|_)(PASS(WORD|WD|CODE)?|PWD|PIN|SECRET)$/i.test(name);
  if (isKeyName(name)) return true;
  const structure = parseStructure(value);
  if (structure) return holdsKey(name, structure);
  // A name with no password is a token in a web address, and only a user's name in a database's.
  if (/:\/\/[^/\s]*:\S*@|\b(https?|wss?):\/\/[^/\s]+@/.test(value) || CREDENTIAL_IN_TEXT.test(value)) return true;
  if ([...value.matchAll(PAIR)].some(([, key = "", , part = ""]) => isKeyParameter(key, part))) return true;
  const url = URL_PARTS.exec(value);
  if (url) return `${url[4]}${url[5]}`.split(/[/?#&=]/).some(isKeySegment);
  if (/HOOK|PRIVATE|SIGNING/.test(name) && /^[\w+/=-]{16,}$/.test(value) && /\d/.test(value)) return true;
  if (VENDOR_PREFIX.test(value) && /^\S{16,}$/.test(value) && /\d|^[spr]k[_-]/.test(value)) return true;
  // Code compares an id, a host or a path with other values, so it has to stay as it is.
  if (/(^|_)(IDS?|HOST(NAME)?|DIR|PATH|FILE|MODEL|BUCKET)$/i.test(name)) return false;
  return UUID.test(value) || looksRandom(value);
}
