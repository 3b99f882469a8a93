// Stock burn modules, which scripts/bench builds from the lectern-stock crate.

import { answer } from "../answer.js";

answer(async (workload, device) => {
  const { default: init, Stock } = await import(new URL("/stock/stock.js", location.href).href);
  await init();
  const peer = await Stock.open(workload, device);
  return async () => {
    const start = performance.now();
    await peer.step();
    return performance.now() - start;
  };
});
