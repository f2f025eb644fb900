import { hash } from "node:crypto";

export function digest(...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts));
}

function slug(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 80);
}

/** Makes fixture ids from names, which may hold any character and may then collide. */
export function idMaker(): (...names: string[]) => string {
  const used = new Set<string>();
  return (...names) => {
    const base = ["pi", ...names.map(slug)].join("-");
    let id = base;
    for (let count = 2; used.has(id); count++) id = `${base}-${count}`;
    used.add(id);
    return id;
  };
}
