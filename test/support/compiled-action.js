const entry = process.env.BENCHLOCK_TEST_BUNDLE ? "../../dist/benchlock/index.cjs" : "../../build/frontends/main.cjs";
const { action, post } = (await import(entry)).default;

await (process.argv[2] ? action(process.argv[2]) : post());
