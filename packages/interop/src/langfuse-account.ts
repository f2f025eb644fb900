import { InputError } from "@trust-boundary/contract";

export interface LangfuseAccount {
  baseUrl: string;
  publicKey: string;
  secretKey: string;
}

/** Reads the account from the environment. There is no default address, so that no data goes to an unnamed host. */
export function langfuseAccount(env: NodeJS.ProcessEnv): LangfuseAccount {
  const given = {
    LANGFUSE_BASE_URL: env.LANGFUSE_BASE_URL || env.LANGFUSE_BASEURL || env.LANGFUSE_HOST || "",
    LANGFUSE_PUBLIC_KEY: env.LANGFUSE_PUBLIC_KEY ?? "",
    LANGFUSE_SECRET_KEY: env.LANGFUSE_SECRET_KEY ?? "",
  };
  const problems = Object.entries(given)
    .filter(([, value]) => value.trim() === "")
    .map(([file]) => ({ file, message: "is not set. Copy it from the settings of your Langfuse project." }));
  const baseUrl = given.LANGFUSE_BASE_URL.trim().replace(/\/+$/, "");
  if (baseUrl !== "" && !(/^https?:\/\//.test(baseUrl) && URL.canParse(baseUrl)))
    problems.push({ file: "LANGFUSE_BASE_URL", message: "is not an address. Begin it with https://." });
  if (problems.length > 0) throw new InputError(problems);
  return { baseUrl, publicKey: given.LANGFUSE_PUBLIC_KEY.trim(), secretKey: given.LANGFUSE_SECRET_KEY.trim() };
}
