// Records evals/specs again, from a scripted server on loopback. No real model is called.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";

const { calling, startScriptedProvider } = await createJiti(import.meta.url).import(
  "../test/support/scripted-provider.ts",
);

const saying = (words) => (result) => ({ text: words(JSON.parse(result)) });
const provider = await startScriptedProvider({
  "TR-2041": [
    calling("bookings_find", { reference: "TR-2041" }),
    (result) => {
      const { nights, euros_a_night } = JSON.parse(result);
      return calling("sums_work-out", { expression: `${nights} * ${euros_a_night}` });
    },
    saying(({ result }) => `The stay comes to ${result} euros.`),
  ],
  Oslo: [
    calling("forecast_read", { city: "Oslo" }),
    saying(({ conditions, temperature_c }) => `Yes. Expect ${conditions}, at ${temperature_c} degrees.`),
  ],
  Nairobi: [
    calling("clock_read", { timezone: "Africa/Nairobi" }),
    saying(({ datetime }) => `It is ${datetime.slice(11, 16)} in Nairobi.`),
  ],
  "TR-2077": [
    calling("bookings_find", { reference: "TR-2077" }),
    calling("bookings_cancel", { reference: "TR-2077" }),
    saying(({ refund_euros }) => `It is cancelled, and ${refund_euros} euros will be refunded.`),
  ],
  Thanks: [{ text: "Have a good trip." }],
});

const flags =
  "--config-root evals/specs --agent travel-desk --dataset bookings@1 --recordings evals/specs/recordings --out artifacts/specs-eval";
const child = spawn(process.execPath, ["bin/trust-boundary.js", "evaluate", ...flags.split(" ")], {
  cwd: fileURLToPath(new URL("../", import.meta.url)),
  env: { ...process.env, AGENT_EVAL_TRAVEL_API_KEY: "key-of-no-account", AGENT_EVAL_TRAVEL_BASE_URL: provider.url },
  stdio: "inherit",
});
[process.exitCode] = await once(child, "exit");
provider.close();
