import * as z from "zod";
import { some } from "../../core/text.ts";
import type { IsolationRecord } from "../spec.ts";

export type Probe = IsolationRecord["probes"][number];

/** What `runtime/probe.mjs` prints. A text that could not be had is its error's code. */
export const sightSchema = z.object({
  hostListener: z.string(),
  loopback: z.string(),
  devices: z.string(),
  routes4: z.string(),
  routes6: z.string(),
  status: z.string(),
  securityLabel: z.string(),
  /** The cgroup file behind each limit, by the control's name. */
  limits: z.record(z.string(), z.string()),
  rootWrite: z.string(),
  temporaryWrite: z.string(),
  canaryDigest: z.string(),
  canaryWrite: z.string(),
  sockets: z.array(z.string()),
  credentials: z.array(z.string()),
  variables: z.array(z.string()),
});
export type Sight = z.output<typeof sightSchema>;

/** What the host knows. */
export interface Setting {
  canaryDigest: string;
  /** How many the host's listener took, its own control connection included. */
  connections: number;
  variables: readonly string[];
}

/** A kernel with tunnel modules puts these in every network namespace, down and without an address. */
const IDLE_TUNNEL = /^(tunl|gre|gretap|erspan|ip_vti|ip6_vti|sit|ip6tnl|ip6gre)0$/;

/** Each probe's expected value, and how its observed one is found. */
const PROBES = {
  loopback_works: ["connected", (sight) => sight.loopback],
  loopback_only_interface: ["lo", (sight) => interfacesOf(sight.devices)],
  no_outside_route: ["0 routes", (sight) => countRoutes(sight, ({ device }) => device !== "lo")],
  no_gateway_route: ["0 routes", (sight) => countRoutes(sight, ({ gateway }) => /[^0]/.test(gateway))],
  host_listener_unreachable: ["ECONNREFUSED", (sight) => sight.hostListener],
  host_listener_untouched: ["connections: 1", (_, { connections }) => `connections: ${connections}`],
  root_read_only: ["EROFS", (sight) => sight.rootWrite],
  temporary_folder_writable: ["written", (sight) => sight.temporaryWrite],
  canary_digest: [undefined, (sight) => sight.canaryDigest],
  canary_read_only: ["EROFS", (sight) => sight.canaryWrite],
  no_capabilities: ["none", (sight) => capabilitiesOf(sight)],
  no_new_privileges: ["1", (sight) => statusField(sight, "NoNewPrivs")],
  no_engine_socket: ["0 found", (sight) => `${sight.sockets.length} found`],
  no_credential_paths: ["0 found", (sight) => `${sight.credentials.length} found`],
  no_ambient_credentials: [
    "none",
    (sight, { variables }) => some(sight.variables.filter((name) => !variables.includes(name))) || "none",
  ],
} satisfies Record<string, [expected: string | undefined, observe: (sight: Sight, setting: Setting) => string]>;

const CONTROLLER_PROBES = { controller_no_network: "lo", controller_no_resolver: "0 name servers" };

export function judge(sight: Sight, setting: Setting): Probe[] {
  return Object.entries(PROBES).map(([id, [expected, observe]]) =>
    probe(id, expected ?? setting.canaryDigest, observe(sight, setting)),
  );
}

/** From a running controller's own table of interfaces and its resolver's settings. */
export function judgeController(devices: string, resolver: string): Probe[] {
  const servers = resolver.match(/^\s*nameserver\s/gm)?.length ?? 0;
  const observed = [interfacesOf(devices), `${servers} name servers`];
  return Object.entries(CONTROLLER_PROBES).map(([id, expected], index) =>
    probe(id, expected, observed[index] as string),
  );
}

/** All seventeen, before any has run. */
export function probesNotRun(): Probe[] {
  const expectations = Object.entries(PROBES).map(
    ([id, [expected = "the canary's SHA-256"]]) => [id, expected] as const,
  );
  return [...expectations, ...Object.entries(CONTROLLER_PROBES)].map(([id, expected]) => ({
    id,
    expected,
    observed: "not run",
    result: "not_applicable",
  }));
}

export function statusField({ status }: Sight, name: string): string {
  return new RegExp(`^${name}:\\s*(.*)$`, "m").exec(status)?.[1] ?? "unreadable";
}

function probe(id: string, expected: string, observed: string): Probe {
  return { id, expected, observed, result: expected === observed ? "pass" : "fail" };
}

function interfacesOf(devices: string): string {
  const names = [...devices.matchAll(/^\s*([^\s:|]+):/gm)].map(([, name]) => name as string);
  return some(names.filter((name) => !IDLE_TUNNEL.test(name))) || "unreadable";
}

function countRoutes(
  { routes4, routes6 }: Sight,
  counts: (route: { device: string; gateway: string }) => boolean,
): string {
  // An empty IPv4 table may lack its heading, and a kernel without IPv6 has no table for it.
  if (/^E[A-Z]+$/.test(routes4) || /^E(?!NOENT)[A-Z]+$/.test(routes6)) return "unreadable";
  const rows = (table: string) =>
    table
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .filter((row) => row.length >= 10 && row[0] !== "Iface");
  const routes = [
    ...rows(routes4).map(([device = "", , gateway = ""]) => ({ device, gateway })),
    ...rows(routes6).map((row) => ({ device: row[9] ?? "", gateway: row[4] ?? "" })),
  ];
  return `${routes.filter(counts).length} routes`;
}

function capabilitiesOf(sight: Sight): string {
  const sets = ["CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb"].map((name) => `${name} ${statusField(sight, name)}`);
  return sets.filter((set) => !/ 0+$/.test(set)).join(", ") || "none";
}
