const entry = process.env.BENCHLOCK_TEST_BUNDLE ? "../../dist/benchlock/index.js" : "../../build/frontends/main.js";
const { action, post } = await import(entry);

await (process.argv[2] ? action(process.argv[2]) : post());
