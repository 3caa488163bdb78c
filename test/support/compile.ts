import { execa } from "execa";

export default async function compile() {
  await execa({ preferLocal: true, stdio: "inherit" })`tsc --noCheck`;
}
