export { type ScoreOptions, type ScoreWatcher, scoreTraces } from "./score.ts";
