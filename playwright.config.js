import { defineConfig } from "@playwright/test";
import { launchOptions } from "./bench/site.js";

export default defineConfig({
  testDir: "tests/journeys",
  workers: 2,
  reporter: "list",
  // Generous, since a software adapter is slow. Speed is measured in bench/.
  timeout: 300_000,
  expect: { timeout: 120_000 },
  projects: [
    { name: "no-webgpu", testIgnore: "adapter.spec.js", use: { launchOptions: launchOptions(false) } },
    { name: "software-webgpu", testMatch: ["main.spec.js", "adapter.spec.js"], use: { launchOptions: launchOptions(true) } },
  ],
});
