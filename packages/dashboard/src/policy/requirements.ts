// A tool's test requirements. Those that the dashboard adds are noted in its folder, so that Reset can tell them from
// the user's own.
import { relative } from "node:path";
import { inputError, type Json, type ToolPolicy } from "@trust-boundary/contract";
import { asText } from "@trust-boundary/evaluator";
import * as z from "zod";
import type { DataFolder } from "../store/data-folder.ts";
import type { ConfigFile } from "./config-file.ts";
import { toolNamed } from "./lookup.ts";

const FILE = "requirements.json";

const note = z.object({
  /** The config's path from the dashboard's folder, which several configs may share. */
  config: z.string(),
  tool: z.string(),
  text: z.string(),
  /** What the tool's `test_requirements` was before the dashboard first added to it. */
  was: z.enum(["absent", "one value", "list"]),
});
const notesFile = z.object({ version: z.literal(1), added: z.array(note) });

type Note = z.infer<typeof note>;

/** The config allows any value, so one that is no list counts as a list of one. */
function listOf({ test_requirements: given }: ToolPolicy): Json[] {
  if (given === undefined || given === null) return [];
  return Array.isArray(given) ? given : [given];
}

export function requirementsOf(tool: ToolPolicy): string[] {
  return listOf(tool).map((each) => asText(each));
}

function formOf({ test_requirements: given }: ToolPolicy): Note["was"] {
  if (given === undefined) return "absent";
  return Array.isArray(given) || given === null ? "list" : "one value";
}

/** Takes one requirement out, and gives the key back its earlier form if it can. */
function takeOut(tool: ToolPolicy, text: string, was: Note["was"] = "list"): void {
  const index = requirementsOf(tool).lastIndexOf(text);
  if (index < 0) return;
  const left = listOf(tool).toSpliced(index, 1);
  if (was === "absent" && left.length === 0) delete tool.test_requirements;
  else tool.test_requirements = was === "one value" && left.length === 1 ? left[0] : left;
}

export class Requirements {
  readonly #data: DataFolder;
  readonly #file: ConfigFile;
  readonly #config: string;

  constructor(data: DataFolder, file: ConfigFile) {
    this.#data = data;
    this.#file = file;
    this.#config = relative(data.dir, file.path);
  }

  /** The note is written last, so that a failure can leave a requirement behind, but never claims one of the user's. */
  add(revision: string, name: string, text: string): void {
    const notes = this.#read();
    const was = this.#about(notes, name)[0]?.was ?? formOf(toolNamed(this.#file.require().config, name));
    this.#file.edit(revision, (config) => {
      const tool = toolNamed(config, name);
      if (requirementsOf(tool).includes(text)) throw inputError(name, "has that test requirement already.");
      tool.test_requirements = [...listOf(tool), text];
    });
    this.#write([...notes, { config: this.#config, tool: name, text, was }]);
  }

  remove(revision: string, name: string, text: string): void {
    const notes = this.#read();
    const own = this.#about(notes, name).filter((each) => each.text === text);
    this.#file.edit(revision, (config) => takeOut(toolNamed(config, name), text, own[0]?.was));
    this.#write(notes.filter((each) => !own.includes(each)));
  }

  /** Returns how many the dashboard had added. */
  removeAdded(): number {
    const notes = this.#read();
    const own = notes.filter(({ config }) => config === this.#config);
    if (own.length > 0 && this.#file.read().state !== "missing")
      this.#file.edit(this.#file.require().revision, ({ tools = [] }) => {
        for (const tool of tools) for (const { text, was } of this.#about(own, tool.name)) takeOut(tool, text, was);
      });
    this.#write(notes.filter((each) => !own.includes(each)));
    return own.length;
  }

  #about(notes: Note[], name: string): Note[] {
    return notes.filter(({ config, tool }) => config === this.#config && tool === name);
  }

  #read(): Note[] {
    return this.#data.read([FILE], notesFile)?.added ?? [];
  }

  #write(added: Note[]): void {
    if (added.length > 0) this.#data.write([FILE], { version: 1, added });
    else this.#data.remove([], FILE);
  }
}
