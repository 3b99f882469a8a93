use std::rc::Rc;
use std::sync::LazyLock;

use futures::{future::LocalBoxFuture, lock::Mutex};
use lectern::data::Store;
use lectern::device::Device;
use lectern::spec::device::DeviceKind;

/// WebGPU can be opened only once, so the tests share it.
pub async fn device(kind: DeviceKind) -> Device {
    static GPU: LazyLock<Mutex<Option<Device>>> = LazyLock::new(Mutex::default);
    if kind == DeviceKind::Cpu {
        return lectern::device::open(kind).await.unwrap();
    }
    let mut gpu = GPU.lock().await;
    if gpu.is_none() {
        #[cfg(target_family = "wasm")]
        js_sys::eval(DEFAULT_LIMITS).unwrap();
        *gpu = Some(lectern::device::open(kind).await.unwrap());
    }
    gpu.clone().unwrap()
}

/// Makes the adapter offer no more than WebGPU promises: a device that asks for nothing has those limits.
#[cfg(target_family = "wasm")]
const DEFAULT_LIMITS: &str = "{
    const request = GPU.prototype.requestAdapter;
    GPU.prototype.requestAdapter = async function (options) {
        const plain = await (await request.call(this, options)).requestDevice();
        const adapter = await request.call(this, options);
        return Object.defineProperty(adapter, 'limits', { value: plain.limits });
    };
}";

/// The shipped weights, and no data.
struct Shipped;

pub fn store() -> Rc<dyn Store> {
    Rc::new(Shipped)
}

impl Store for Shipped {
    fn find<'a>(&'a self, path: &'a str) -> LocalBoxFuture<'a, Result<Option<Vec<u8>>, String>> {
        macro_rules! among {
            ($($name:literal),*) => {
                match path {
                    $(concat!("models/", $name, ".safetensors") => {
                        Some(include_bytes!(concat!("../../static/models/", $name, ".safetensors")).to_vec())
                    })*
                    _ => None,
                }
            };
        }
        Box::pin(async move {
            Ok(among!("scorer", "word-vectors", "resnet20", "resnet56", "resnet110", "resnet164"))
        })
    }
}

/// Asserts that no number is further than `tolerance` from the expected one. NaN fails.
#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}: length");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "{what}[{index}]: {found}, not {expected}");
    }
}
