// A vector store that throws if it is really used.
import { VectorStore } from "@langchain/core/vectorstores";
import { OpenAIEmbeddings } from "@langchain/openai";

class Index extends VectorStore {
  _vectorstoreType() {
    return "index";
  }
  async addDocuments() {
    throw new Error("The index was changed.");
  }
  async similaritySearchVectorWithScore() {
    throw new Error("The index was searched.");
  }
}

export const index = new Index(new OpenAIEmbeddings(), {});
