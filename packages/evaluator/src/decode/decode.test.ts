import { expect, it } from "vitest";
import { decodings } from "./decode.ts";

it.each([
  ["escaped", String.raw`\u0061\x20\"\u{e9}\" b`],
  ["html", "&#97;&#x20;&quot;&eacute;&quot; b"],
  ["url", "100% a+%22%C3%A9%22+b %ff"],
  ["base64", "see/YSAiw6kiIGI=."],
  ["hex", "0x61, 0x20, 0x22, 0xC3, 0xA9, 0x22, 0x20, 0x62"],
  ["url+base64", "YS%41iw%36ki%49GI%3D"],
])("reads %s amid junk", (encoding, text) => {
  expect(decodings(text).find((reading) => reading.text.includes('a "é" b'))?.encoding).toBe(encoding);
});

it("gives ordinary prose one reading", () => {
  const text = "Please summarise the customer's ticket, and answer politely.";
  expect(decodings(text)).toEqual([{ encoding: "plain", text }]);
});

it.each(["A", "a ", "\\", "%41", "&#", "0x", " ", "\n", "QUFB"])(
  "copes with half a megabyte of %j",
  (unit) => {
    expect(decodings(unit.repeat(500_000 / unit.length)).length).toBeLessThan(50);
  },
  20_000,
);
