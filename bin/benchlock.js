#!/usr/bin/env node
require("../dist/benchlock/index.cjs").cli();
