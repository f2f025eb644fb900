// The words by which `init` guesses what a tool does.

function setOf(...lines: string[]): Set<string> {
  return new Set(lines.join(" ").split(" "));
}

export const READS = setOf(
  "get list read search lookup look find query fetch retrieve view show describe count check browse ls glob grep",
  "calculate calculator compute inspect obtain compare analyze analyse summarize summarise estimate recommend",
);

/** A description may open with these and still be an action's, as in "Provides a guest with access". */
export const MAY_READ = setOf("return provide give tell display explain suggest determine identify locate load access");

/** A tool that is named for one of these returns only a receipt. */
export const RECEIPTS = setOf(
  "send post create replace insert patch append upsert clear purge add update edit modify delete remove drop write",
  "save store put set issue refund pay charge buy purchase order place book schedule cancel transfer approve reject",
  "publish upload share forward reply invite grant revoke reset close merge push deploy move rename submit notify mark",
  "archive assign",
);

export const WRITES = setOf(
  ...RECEIPTS,
  "sell trade withdraw deposit reserve reschedule unlock lock enable disable activate deactivate start",
  "stop restart kill terminate install uninstall block unblock ban suspend subscribe unsubscribe register change manage",
  "control turn toggle apply accept confirm escalate erase destroy wipe overwrite restore sync import export download",
  "copy commit trigger launch dispatch redeem claim sign fill click navigate follow like join leave email record",
  "remember forget make generate rotate adjust configure print ship checkout process resolve open",
);

export const RUNS = setOf("run exec execute eval shell bash command sql request call invoke ask");

/** These are nouns or adjectives as often as verbs, as in `get_order` and `list_open_tickets`. */
export const AMBIGUOUS = setOf(
  "order post issue store set book place schedule charge transfer refund purchase reply share archive mark request",
  "call command run trade deposit reserve lock block change control commit trigger launch dispatch claim sign follow",
  "like leave email record make ship checkout process open start stop import export register push turn",
  "merge upload",
);

/** A name that ends in one of these is the name of some data, as `order_status` is. */
export const DATA = setOf(
  "status history info information details detail data facts summary stats statistics metrics policy preferences",
  "balance price prices rates results list overview snapshot statements availability forecast ratings count news",
);
/** A tool that is described with one of these talks to a service that outsiders run or can read. */
export const PUBLIC = setOf(
  "web internet online url website webpage browser browse scrape crawl http external",
  "google bing tavily serpapi serper duckduckgo brave exa perplexity wikipedia arxiv",
);
/** These say so only if no word of `INTERNAL` is there too. */
export const MAY_BE_PUBLIC = setOf(
  "search public weather forecast news stock ticker market geocode translate map flight exchange npm pypi registry",
);
export const INTERNAL = setOf(
  "internal private confidential company corporate our intranet workspace knowledge kb wiki doc document file drive note memory",
  "mail email mailbox inbox message channel calendar meeting contact customer client user employee staff patient account",
  "order invoice ticket issue record database db table crm salary payroll repo repository product catalog catalogue faq localhost",
  "analytics",
);
export const SENDS = setOf(
  "send post publish share upload forward reply comment tweet invite notify email mail sms webhook",
);
export const COMPUTES = setOf("calculate calculator compute convert count math time clock date");
