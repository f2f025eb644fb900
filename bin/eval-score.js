#!/usr/bin/env node
import { main } from "../dist/standalone/eval-score.js";

process.exitCode = await main(process.argv.slice(2));
