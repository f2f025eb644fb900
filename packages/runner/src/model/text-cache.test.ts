import { expect, it } from "vitest";
import { cachedByText } from "./text-cache.ts";

it("forgets the text that was used longest ago once it is full", () => {
  const computed: string[] = [];
  const lookUp = cachedByText(25_000, (text) => computed.push(text.charAt(0)));
  for (const letter of "abacab") lookUp(letter.repeat(10_000));
  expect(computed).toEqual(["a", "b", "c", "b"]);
});
