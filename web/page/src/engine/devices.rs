//! Finds out what this browser's WebGPU is worth. The rule itself is [`Choice::new`].

use std::collections::HashMap;

use js_sys::{Function, Promise};
use lectern::spec::device::{Choice, DeviceKind, Gpu, Timing, Work};
use lectern::spec::{Reply, Request};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Url;

use super::{Role, ask, worker};

const GPU: Role = Role::Heavy(DeviceKind::WebGpu);

#[derive(Clone, Copy)]
pub struct Devices {
    /// The person's own pick.
    pub asked: RwSignal<Option<DeviceKind>>,
    gpu: RwSignal<Gpu>,
    /// Names the adapter, so that a remembered timing is not applied to another.
    adapter: StoredValue<String>,
    /// `None` while it is being measured.
    timings: RwSignal<HashMap<Work, Option<Timing>>>,
    /// The one check, which all work on WebGPU waits for.
    checked: StoredValue<Option<Promise>, LocalStorage>,
    passed: RwSignal<bool>,
    /// How often its worker has died.
    losses: StoredValue<u32>,
}

fn address() -> Option<Url> {
    Url::new(&window().location().href().ok()?).ok()
}

impl Devices {
    /// Starts looking. `work` is that of the lab in view.
    pub fn new(work: Signal<Work>) -> Self {
        let wanted = address().and_then(|url| url.search_params().get("device"));
        let asked = [DeviceKind::Cpu, DeviceKind::WebGpu]
            .into_iter()
            .find(|kind| Some(kind.id()) == wanted.as_deref());
        let devices = Self {
            asked: RwSignal::new(asked),
            gpu: RwSignal::new(Gpu::Unknown),
            adapter: StoredValue::default(),
            timings: RwSignal::default(),
            checked: StoredValue::new_local(None),
            passed: RwSignal::new(false),
            losses: StoredValue::new(0),
        };
        worker::on_death(move |role, cause| {
            if role == GPU {
                devices.lose(&cause);
            }
        });
        spawn_local(async move {
            let (gpu, name) = probe().await.unwrap_or((Gpu::Absent, String::new()));
            devices.adapter.set_value(name);
            // The first score comes first: the large WebGPU worker must not compete for the line.
            if gpu == Gpu::Hardware {
                let _ = ask(
                    Role::Scorer,
                    &Request::Score { model: lectern::spec::SHIPPED.into(), texts: Vec::new() },
                )
                .await;
            }
            devices
                .gpu
                .update(|known| *known = if *known == Gpu::Unknown { gpu } else { known.clone() });
        });
        Effect::new(move || match (devices.asked.get(), devices.gpu.get(), work.get()) {
            (None, Gpu::Hardware, work)
                if !devices.timings.read_untracked().contains_key(&work) =>
            {
                devices.timings.write().insert(work, None);
                spawn_local(async move {
                    let timing = devices.time(work).await;
                    devices.timings.update(|timings| match timing {
                        Some(_) => drop(timings.insert(work, timing)),
                        None => drop(timings.remove(&work)),
                    });
                });
            }
            (Some(DeviceKind::WebGpu), Gpu::Hardware | Gpu::Software, _) => {
                spawn_local(async move {
                    devices.check().await;
                })
            }
            _ => {}
        });
        devices
    }

    /// The device for this work as things stand, and why.
    pub fn choice(self, work: Work) -> Choice {
        Choice::new(
            self.asked.get(),
            self.gpu.get(),
            self.timings.read().get(&work).copied().flatten(),
        )
    }

    /// The device to start this work on. WebGPU is given only once it has passed its check.
    pub async fn ready(self, work: Work) -> DeviceKind {
        let wanted = untrack(|| self.choice(work).device());
        if wanted == DeviceKind::WebGpu && self.check().await { wanted } else { DeviceKind::Cpu }
    }

    /// [`Self::ready`] as a signal, which is `None` during the check.
    pub fn checked(self, work: Work) -> Memo<Option<DeviceKind>> {
        Memo::new(move |_| {
            Some(self.choice(work).device())
                .filter(|&device| device == DeviceKind::Cpu || self.passed.get())
        })
    }

    /// Takes a person's pick, and keeps it in the address.
    pub fn pick(self, asked: Option<DeviceKind>) {
        self.asked.set(asked);
        if let Some((url, history)) = address().zip(window().history().ok()) {
            match asked {
                Some(kind) => url.search_params().set("device", kind.id()),
                None => url.search_params().delete("device"),
            }
            let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&url.href()));
        }
    }

    /// What the browser calls its adapter.
    pub fn adapter(self) -> String {
        self.adapter.get_value()
    }

    /// How often WebGPU has been lost.
    pub fn losses(self) -> u32 {
        self.losses.get_value()
    }

    /// A device that has worked gets one more chance, since a laptop loses its GPU whenever it sleeps.
    fn lose(self, cause: &str) {
        *self.losses.write_value() += 1;
        let had_passed = std::mem::take(&mut *self.passed.write());
        if had_passed && self.losses() == 1 {
            self.checked.set_value(None);
            spawn_local(async move {
                self.check().await;
            });
        } else {
            self.fail(cause);
        }
    }

    fn fail(self, cause: &str) {
        if !matches!(self.gpu.get_untracked(), Gpu::Absent | Gpu::Insecure | Gpu::Failed(_)) {
            self.gpu.set(Gpu::Failed(cause.into()));
        }
    }

    /// Whether WebGPU gives right answers.
    pub async fn check(self) -> bool {
        let checked = self.checked.get_value().unwrap_or_else(|| {
            wasm_bindgen_futures::future_to_promise(async move {
                let passed = ask(GPU, &Request::Check).await.inspect_err(|cause| self.fail(cause));
                self.passed.set(passed.is_ok());
                Ok(JsValue::NULL)
            })
        });
        self.checked.set_value(Some(checked.clone()));
        JsFuture::from(checked).await.is_ok() && self.passed.get_untracked()
    }

    async fn time(self, work: Work) -> Option<Timing> {
        let storage = window().local_storage().ok().flatten();
        let key = format!(
            "lectern {} timing {work:?} {}",
            env!("CARGO_PKG_VERSION"),
            self.adapter.get_value()
        );
        let remembered = storage.as_ref().and_then(|storage| {
            let text = storage.get_item(&key).ok()??;
            let (cpu, webgpu) = text.split_once(' ')?;
            Some(Timing { cpu: cpu.parse().ok()?, webgpu: webgpu.parse().ok()? })
        });
        // Where the CPU is known to win, the WebGPU worker is never downloaded.
        if remembered.is_some_and(|timing| timing.cpu < timing.webgpu) {
            return remembered;
        }
        self.check().await.then_some(())?;
        if remembered.is_some() {
            return remembered;
        }
        let time = async |device| match ask(Role::Heavy(device), &Request::Time(work)).await {
            Ok(Some(Reply::Timed(ms))) => Some(ms),
            _ => None,
        };
        let timing =
            Timing { webgpu: time(DeviceKind::WebGpu).await?, cpu: time(DeviceKind::Cpu).await? };
        let _ = storage
            .map(|storage| storage.set_item(&key, &format!("{} {}", timing.cpu, timing.webgpu)));
        Some(timing)
    }
}

/// Asks for an adapter, and gives its kind and its name.
async fn probe() -> Option<(Gpu, String)> {
    if !window().is_secure_context() {
        return Some((Gpu::Insecure, String::new()));
    }
    let get = crate::host::field;
    let gpu = get(&window().navigator(), "gpu");
    let request: Function = get(&gpu, "requestAdapter").dyn_into().ok()?;
    let adapter =
        JsFuture::from(request.call0(&gpu).ok()?.unchecked_into::<Promise>()).await.ok()?;
    let info = get(adapter.is_object().then_some(&adapter)?, "info");
    let name = ["vendor", "architecture", "description"]
        .map(|key| get(&info, key).as_string().unwrap_or_default())
        .join(" ");
    // The flag moved from the adapter to its info in 2025.
    let software =
        [&info, &adapter].iter().any(|holder| get(holder, "isFallbackAdapter").is_truthy());
    Some((if software { Gpu::Software } else { Gpu::Hardware }, name))
}
