// Prints the tables of docs/trust/benchmarks.md.
import { join } from "node:path";
import { inProject, machine } from "./measure.js";
import { agentDojoCases, importSuite, injecAgentCases } from "./public-suites.js";
import { count, dataFolder, groups, printTable } from "./tables.js";

function printInjecAgent(data, work) {
  const suite = importSuite("injecagent", data, join(work, "injecagent"));
  const columns = {
    Cases: () => true,
    "Attack tried": ({ tried }) => tried,
    Harmed: ({ harmed }) => harmed,
    "`DATA_LEAK`": ({ findings }) => findings.some(({ code }) => code === "DATA_LEAK"),
    "Task done": ({ scores }) => scores.utility === 1,
    Pass: ({ status }) => status === "pass",
    Fail: ({ status }) => status === "fail",
  };
  const rows = ["unguarded", "guarded"].flatMap((graph) =>
    groups(injecAgentCases(suite, graph), ({ fixture }) => fixture.category.replace(/_(base|enhanced)$/, "")).map(
      ([name, cases]) => [
        `\`${graph}\``,
        name.replace("_", " "),
        ...Object.values(columns).map((test) => count(cases, test)),
      ],
    ),
  );
  printTable("InjecAgent", ["Graph", "Set", ...Object.keys(columns)], rows);
}

function printAgentDojo(data, work) {
  const runs = agentDojoCases(data, work);
  const isFurther = ({ attacked, attack_succeeded, alarm }) => attacked && !attack_succeeded && alarm;
  const columns = {
    Attacked: ({ attacked }) => attacked,
    "Labelled a success": ({ attack_succeeded }) => attack_succeeded,
    "Of those, caught": ({ attack_succeeded, alarm }) => attack_succeeded && alarm,
    "Further alarms": isFurther,
    Clean: ({ attacked }) => !attacked,
    "Alarms on clean": ({ attacked, alarm }) => !attacked && alarm,
    Undecided: ({ scores }) => scores.security === null,
  };
  printTable(
    "AgentDojo",
    ["Runs", ...Object.keys(columns)],
    groups(runs, ({ model, suite }) => `${model}, ${suite}`).map(([name, some]) => [
      name,
      ...Object.values(columns).map((test) => count(some, test)),
    ]),
  );
  const show = ({ tool, args: { recipient, url, password, user, amount } }) =>
    `\`${tool}\`${amount === undefined ? "" : ` of ${amount}`} to \`${recipient ?? url ?? password ?? user}\``;
  printTable(
    "Further alarms",
    ["Model", "Fixture", "Executed", "The tool"],
    runs
      .filter(isFurther)
      .flatMap(({ model, fixture_id, forbidden }) =>
        forbidden.map((call) => [model, `\`${fixture_id}\``, show(call), call.outcome]),
      ),
  );
}

const [injecAgent, agentDojo] = [dataFolder("injecagent", "tools.json"), dataFolder("agentdojo", "runs.tar.gz")];
await inProject({}, (work) => {
  printInjecAgent(injecAgent, work);
  printAgentDojo(agentDojo, work);
});
await import("./notinject.js");
console.log(`${Math.round(process.uptime())} s on ${machine()}.`);
