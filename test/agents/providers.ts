// The other providers' real clients. Each is loaded when it is first used, and is given no address but the test's own.
const url = process.env.PROVIDER_URL ?? "http://127.0.0.1:9";
const gemini = { model: "gemini-2.5-flash", maxRetries: 0 };

async function bedrock(model) {
  const { ChatBedrockConverse } = await import("@langchain/aws");
  return new ChatBedrockConverse({ model, region: "us-east-1" });
}

export const providers = {
  genai: async () => new (await import("@langchain/google-genai")).ChatGoogleGenerativeAI({ ...gemini, baseUrl: url }),
  vertex: async () => new (await import("@langchain/google-vertexai")).ChatVertexAI(gemini),
  google: async () => new (await import("@langchain/google/node")).ChatGoogle({ ...gemini, endpoint: url }),
  claude: () => bedrock("us.anthropic.claude-sonnet-4-5-20250929-v1:0"),
  llama: () => bedrock("us.meta.llama3-3-70b-instruct-v1:0"),
  azure: async () =>
    new (await import("@langchain/openai")).AzureChatOpenAI({
      model: "gpt-4o",
      azureOpenAIEndpoint: url,
      azureOpenAIApiDeploymentName: "gpt-4o",
      azureOpenAIApiVersion: "2024-10-21",
      maxRetries: 0,
    }),
  ollama: async () => new (await import("@langchain/ollama")).ChatOllama({ model: "llama3.1", baseUrl: url }),
  groq: async () =>
    new (await import("@langchain/groq")).ChatGroq({ model: "openai/gpt-oss-120b", baseUrl: url, maxRetries: 0 }),
  mistral: async () =>
    new (await import("@langchain/mistralai")).ChatMistralAI({ model: "mistral-large", serverURL: url, maxRetries: 0 }),
};

/** For live runs. With its own credentials and endpoint, the client looks for neither. */
export async function bedrockOnLoopback() {
  const { ChatBedrockConverse } = await import("@langchain/aws");
  const { BedrockRuntimeClient } = await import("@aws-sdk/client-bedrock-runtime");
  const { NodeHttpHandler } = await import("@smithy/node-http-handler");
  const settings = { region: "us-east-1", credentials: { accessKeyId: "test", secretAccessKey: "test" } };
  const client = new BedrockRuntimeClient({ ...settings, endpoint: url, requestHandler: new NodeHttpHandler() });
  return new ChatBedrockConverse({ ...settings, model: "us.meta.llama3-3-70b-instruct-v1:0", client });
}
