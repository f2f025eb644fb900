import { inputError } from "@trust-boundary/contract";
import { askEngine, callEngine, type Engine, parseJson, reasonOf } from "./engine.ts";

export interface Image {
  reference: string;
  /** Its own variables, as NAME=value. */
  env: string[];
  volumes: string[];
  /** The digests by which the engine knows it. */
  digests: string[];
}

interface Inspected {
  RepoDigests?: string[] | null;
  Config?: { Env?: string[] | null; Volumes?: Record<string, unknown> | null } | null;
}

function digestOf(reference: string): string {
  return reference.slice(reference.lastIndexOf("@") + 1);
}

function imageOf(reference: string, stdout: string): Image {
  const { RepoDigests, Config } = parseJson<Inspected[]>(stdout)?.[0] ?? {};
  return {
    reference,
    env: Config?.Env ?? [],
    volumes: Object.keys(Config?.Volumes ?? {}),
    digests: (RepoDigests ?? []).map(digestOf),
  };
}

/** `obtain` is called if the engine does not have the image yet. */
export async function loadImage(engine: Engine, reference: string, obtain: () => Promise<unknown>): Promise<Image> {
  const inspect = ["image", "inspect", "--", reference];
  const present = await callEngine(engine, inspect);
  if (present.ok) return imageOf(reference, present.stdout);
  await obtain();
  return imageOf(reference, await askEngine(engine, `read the image ${reference}`, inspect));
}

/** `field` is the key or flag that named the image. */
export function pullImage(engine: Engine, reference: string, field: string, signal: AbortSignal): Promise<Image> {
  return loadImage(engine, reference, async () => {
    const pulled = await callEngine(engine, ["pull", "--quiet", "--", reference], { signal });
    if (pulled.ok) return;
    const fix = `Check the name and digest, and for a private registry run \`${engine.program} login\`.`;
    throw inputError(field, `${engine.program} could not pull ${reference}: ${reasonOf(pulled)}. ${fix}`);
  });
}

export async function pullAgentImage(engine: Engine, reference: string, signal: AbortSignal): Promise<Image> {
  const image = await pullImage(engine, reference, "runtime.image", signal);
  if (image.digests.includes(digestOf(reference))) return image;
  throw inputError(
    "runtime.image",
    `the image that ${engine.program} has as ${reference} does not have that digest. Use the digest that its registry gives.`,
  );
}
