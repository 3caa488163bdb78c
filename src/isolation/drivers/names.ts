/** What can be said of each driver before it is opened, in the order that `auto` tries them. */
const TRAITS = {
  docker: { confines: true, runsImages: true },
  podman: { confines: true, runsImages: true },
  bubblewrap: { confines: true, runsImages: false },
  apptainer: { confines: true, runsImages: true },
  none: { confines: false, runsImages: false },
};

export type DriverName = keyof typeof TRAITS;
export type Isolation = DriverName | "auto";
export const DRIVERS = Object.keys(TRAITS) as [DriverName, ...DriverName[]];

/** The drivers that work through a container engine. */
export const ENGINES = ["docker", "podman"] as const;
export type EngineName = (typeof ENGINES)[number];

export const confines = (isolation: Isolation): boolean => isolation === "auto" || TRAITS[isolation].confines;
export const runsImages = (isolation: Isolation): boolean => isolation === "auto" || TRAITS[isolation].runsImages;

/** `auto` never falls to a driver that does not confine. */
export const candidatesFor = (isolation: Isolation): DriverName[] =>
  isolation === "auto" ? DRIVERS.filter(confines) : [isolation];
