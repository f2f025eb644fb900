#!/usr/bin/env node
import { main } from "../dist/standalone/eval-badge.js";

process.exitCode = await main(process.argv.slice(2));
