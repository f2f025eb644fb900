#!/usr/bin/env node
import { main } from "../dist/standalone/validate-fixtures.js";

process.exitCode = await main(process.argv.slice(2));
