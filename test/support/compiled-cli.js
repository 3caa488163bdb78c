import { cli } from "../../build/frontends/main.js";

await cli();
