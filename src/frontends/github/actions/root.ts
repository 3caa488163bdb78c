import execute from "./execute.ts";

export default execute;
