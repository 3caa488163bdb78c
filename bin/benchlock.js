#!/usr/bin/env node
import { cli } from "../dist/benchlock/index.js";

await cli();
