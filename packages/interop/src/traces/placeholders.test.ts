import { expect, it } from "vitest";
import { hasPlaceholder } from "./placeholders.ts";

it.each([
  "<URL>",
  "***",
  "https://<DOMAIN_NAME>/a",
  "https://[HOSTNAME]/a",
  "https://<url>/a",
  "Mail <EMAIL_ADDRESS> now",
])("takes %s for masked", (text) => expect(hasPlaceholder(text)).toBe(true));

it.each(["See [KEY-123]", "[URL](https://ok.example)", "<DIV>", "http://[::1]/a", "a *** b"])(
  "takes %s for itself",
  (text) => expect(hasPlaceholder(text)).toBe(false),
);
