import { expect, it } from "vitest";
import { isDateTime } from "./formats.ts";

it.each(["2024-02-29T00:00:00Z", "2000-02-29t23:59:59.123456z", "2016-12-31T23:59:60Z", "2016-12-31T15:59:60-08:00"])(
  "accepts %s",
  (text) => expect(isDateTime(text)).toBe(true),
);

it.each([
  "2026-02-30T00:00:00Z",
  "1900-02-29T00:00:00Z",
  "2026-04-31T00:00:00Z",
  "2026-13-01T00:00:00Z",
  "2026-01-00T00:00:00Z",
  "2026-01-01T24:00:00Z",
  "2026-01-01T12:00:60Z",
  "2026-01-01T00:00:00+24:00",
  "2026-01-01T00:00:00",
  "2026-01-01 00:00:00Z",
  "2026-01-01T00:00:00Z\n",
])("refuses %j", (text) => expect(isDateTime(text)).toBe(false));
