// The service worker answers from what offline.js has cached, without waiting for the network. It knows
// no release, so it never has to change.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const root = new URL(worker.registration.scope);

/** @type {(request: Request) => Promise<Response>} */
async function answer(request) {
  const address = request.url.replace(/[?#].*/, "").replace(/index\.html$/, "");
  const cached = await caches.match(address, { cacheName: `lectern ${root.pathname}` });
  if (cached) return cached;
  // Data that was not packed with the site is not cached, and without a network it is as if it were not installed.
  return fetch(request).catch((error) => (address.endsWith("/data/catalogue.json") ? new Response(null, { status: 404 }) : Promise.reject(error)));
}

worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.url.startsWith(root.href) && !["no-store", "reload"].includes(request.mode === "navigate" ? "" : request.cache)) event.respondWith(answer(request));
});
