#!/usr/bin/env node
import { reportFailure } from "./output.js";
import { program } from "./program.js";

await program.parseAsync().catch(reportFailure);
