#!/usr/bin/env node
import { main } from "../dist/standalone/validate-eval-results.js";

process.exitCode = await main(process.argv.slice(2));
