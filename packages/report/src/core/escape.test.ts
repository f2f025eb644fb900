import { escapeForTerminal } from "@trust-boundary/contract";
import fc from "fast-check";
import { expect, it } from "vitest";
import * as read from "../../../../test/support/formats.ts";
import { render, viewOf } from "../../../../test/support/views.ts";
import { junitReporter } from "../junit.ts";
import { markdownReporter } from "../markdown.ts";
import { sarifReporter } from "../sarif.ts";
import { codeCell, codeSpan, sarifLine, xmlLine } from "./escape.ts";

const PIECES = [..."`|\\ \n<>&\"'[](){}*_#$:\u0000\u00a0\ufffe", "\ud800", "true", "]]>", "&lt;", "$&", read.HOSTILE];
const unit = fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", minLength: 1, maxLength: 2 }));
const holds = (check: (text: string) => void): void =>
  fc.assert(fc.property(fc.string({ unit, minLength: 1, maxLength: 5 }), check), { seed: 4, numRuns: 300 });

function everywhere(text: string): ReturnType<typeof viewOf>[] {
  const view = viewOf("pi-a", "fail", "FORBIDDEN_CALL", text);
  Object.assign(view.fixture, { title: text, category: text });
  view.location.file = `evals/${text}`;
  return [view];
}

it("keeps any text whole in one code span", () =>
  holds((text) => {
    const [, , , ...rest] = read.markdownNodes(`a ${codeSpan(text)} z`);
    expect(rest.map(({ value }) => value)).toEqual([escapeForTerminal(text), " z"]);
  }));

it("keeps any text in its own table cell", () =>
  holds((text) => {
    const [, cells] = read.tableRows(`| a | b |\n| - | - |\n| ${codeCell(text)} | end |`);
    expect(cells).toEqual([escapeForTerminal(text.replaceAll("|", "\\u007c")), "end"]);
  }));

it("gives report.md the same structure whatever the text", () => {
  const shapeOf = (text: string): string[] =>
    read.markdownNodes(render(markdownReporter(), everywhere(text))).map(({ type }) => type);
  const plain = shapeOf("plain");
  holds((text) => {
    expect(shapeOf(text)).toEqual(plain);
  });
});

it("carries any text through junit.xml's attributes and bodies", () =>
  holds((text) => {
    const [, , testcase, failure, ...rest] = read.junitElements(render(junitReporter(), everywhere(text)));
    expect(testcase?.attributes.classname).toBe(xmlLine(text));
    expect(failure?.text).toContain(xmlLine(`FORBIDDEN_CALL: ${text}`));
    expect(rest).toEqual([]);
  }));

it("leaves no link or placeholder in a SARIF message", () =>
  holds((text) => {
    expect(read.sarifWords(sarifLine(text))).toBe(escapeForTerminal(text));
  }));

it("makes valid SARIF that points at a file of any name", () =>
  holds((text) => {
    const [result] = read.sarifRun(render(sarifReporter(), everywhere(text))).results;
    const uri = result?.locations?.[0]?.physicalLocation?.artifactLocation?.uri ?? "";
    expect(decodeURIComponent(uri)).toBe(Buffer.from(`evals/${text}`).toString());
  }));
