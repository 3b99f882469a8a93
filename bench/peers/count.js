// Served in front of every worker's script, to count what it asks of WebGPU. The block keeps these names to itself.
{
  const nothing = () => ({ dispatches: 0, read_backs: 0, submissions: 0, uploaded_bytes: 0 });
  let counts = nothing();

  /** @type {(prototype: any, method: string, note: (this: any, ...args: any[]) => unknown) => void} */
  const watch = (prototype, method, note) => {
    const original = prototype[method];
    prototype[method] = function (/** @type {unknown[]} */ ...args) {
      note.apply(this, args);
      return original.apply(this, args);
    };
  };

  if (location.search === "?webgpu" && "gpu" in navigator) {
    watch(GPUComputePassEncoder.prototype, "dispatchWorkgroups", () => counts.dispatches++);
    watch(GPUComputePassEncoder.prototype, "dispatchWorkgroupsIndirect", () => counts.dispatches++);
    watch(GPUQueue.prototype, "submit", () => counts.submissions++);
    watch(GPUQueue.prototype, "writeBuffer", (_buffer, _at, data, offset = 0, size) => {
      const unit = data.BYTES_PER_ELEMENT ?? 1;
      counts.uploaded_bytes += size === undefined ? data.byteLength - offset * unit : size * unit;
    });
    watch(GPUBuffer.prototype, "mapAsync", function (mode, offset = 0, size) {
      if (mode === GPUMapMode.READ) counts.read_backs++;
      else counts.uploaded_bytes += size ?? this.size - offset;
    });

    // WebGPU skips invalid work without throwing, which would pass for speed.
    const watched = new WeakSet();
    watch(GPUDevice.prototype, "createBuffer", function ({ size, mappedAtCreation }) {
      if (mappedAtCreation) counts.uploaded_bytes += size;
      if (!watched.has(this)) this.addEventListener("uncapturederror", (/** @type {GPUUncapturedErrorEvent} */ { error }) => reportError(new Error(error.message)));
      watched.add(this);
    });
  }

  // This listener comes first, so the worker's own never sees the question.
  addEventListener("message", (event) => {
    if (event.data[1] !== "Count") return;
    event.stopImmediatePropagation();
    postMessage([event.data[0], { Counted: counts }]);
    postMessage([event.data[0], "Done"]);
    counts = nothing();
  });
}
