import benchlock from "../../build/frontends/main.cjs";

await benchlock.cli();
