export { assertReportWritable, writeEvaluation } from "./evaluation.ts";
export { withSpecProject } from "./project/make-project.ts";
export { validateSpecs } from "./validation.ts";
