import { defineConfig } from "vitest/config";

const results = process.env.BENCHLOCK_TEST_RESULTS;

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/compile.ts"],
    // Most tests wait for a child process, so there are more workers than cores.
    maxWorkers: 3,
    // Tests use the engine of scripts/test-engines.sh, and never the machine's own.
    env: process.env.BENCHLOCK_TEST_IMAGE_CALLERS ? {} : { DOCKER_HOST: "unix:///nonexistent/docker.sock" },
    testTimeout: 120_000,
    hookTimeout: 300_000,
    reporters: results ? ["default", ["json", { outputFile: results }]] : ["default"],
    expect: { requireAssertions: true },
  },
});
