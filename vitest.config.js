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
    // Counts only what tests run in their own process. Much of the rest runs in the CLI, which they start as a child.
    coverage: {
      enabled: Boolean(process.env.BENCHLOCK_TEST_COVERAGE),
      include: ["src/**/*.ts"],
      exclude: ["src/frontends/**"],
      reporter: ["text-summary"],
      reportOnFailure: true,
      thresholds: { lines: 92 },
    },
    expect: { requireAssertions: true },
  },
});
