// Stands in for every subclass of LangChain's `Embeddings`.
import { AsyncLocalStorage } from "node:async_hooks";
import { classIn, type Exports } from "../../core/copies.ts";
import { intercept } from "../../core/wrap.ts";
import { loadSettings } from "../../process/settings.ts";
import { dimensionsOf, vectorOf } from "./vector.ts";

const DIMENSION_SETTINGS = ["dimensions", "outputDimensionality", "outputDimension", "vectorSize"];

/** A call that is left to its own client, to learn whether the host that it asks is an allowed one. */
export const realEmbedding = new AsyncLocalStorage<{ standIn(): void }>();

function vectorsFor(client: object, input: unknown): number[] | number[][] {
  const asked = DIMENSION_SETTINGS.map((name) => Reflect.get(client, name)).find(Boolean);
  const dimensions = dimensionsOf(Reflect.get(client, "model") ?? Reflect.get(client, "modelName"), asked);
  return Array.isArray(input) ? input.map((text) => vectorOf(text, dimensions)) : vectorOf(input, dimensions);
}

function standInForClient(client: object): void {
  for (const name of ["embedQuery", "embedDocuments"]) {
    intercept(client, name, async (embed, input, ...rest) => {
      const { realModels, allowedHosts } = loadSettings();
      if (!realModels || allowedHosts.length === 0) return vectorsFor(client, input);
      return new Promise((resolve, reject) => {
        const standIn = (): void => resolve(vectorsFor(client, input));
        realEmbedding.run({ standIn }, async () => embed.call(client, input, ...rest)).then(resolve, reject);
      });
    });
  }
}

/** The class has no parent through which its instances could be reported, so the export is replaced. */
export function standInForEmbeddings(exports: Exports): Exports {
  const Embeddings = new Proxy(classIn({ exports }, "Embeddings"), {
    construct(...args) {
      const client: object = Reflect.construct(...args);
      standInForClient(client);
      return client;
    },
  });
  return { Embeddings };
}
