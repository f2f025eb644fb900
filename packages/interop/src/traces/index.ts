export { type ScoreOptions, scoreTraces } from "./score.ts";
