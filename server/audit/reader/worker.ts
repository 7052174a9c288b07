import { serve } from "../../concurrency/pool/serve.js";
import { READER_JOBS } from "./jobs.js";

await serve(() => Promise.resolve([READER_JOBS, undefined]));
