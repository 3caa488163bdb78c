// The one entry of the bundle. It is CommonJS, which Node starts sooner, and lies two folders below the package's root
// whether it is compiled or bundled.
const installation = { entry: __filename, root: require("node:path").join(__dirname, "..", "..") };

module.exports = {
  cli: async (): Promise<void> => (await import("./cli/main.ts")).main(installation),
  action: async (name: string): Promise<void> => (await import("./github/main.ts")).main(installation, name),
  post: async (): Promise<void> => (await import("./github/main.ts")).post(installation),
  call: async (name: string, input: unknown, signal?: AbortSignal): Promise<object> =>
    (await import("./library.ts")).call(installation, name, input, signal),
  job: async (folder: string): Promise<void> => (await import("./job.ts")).main(installation, folder),
  worker: async (): Promise<void> => (await import("./worker/main.ts")).main(),
};
